#include "core/machine/gpu_support.h"

#include "core/device/architecture.h"
#include "core/toolkit/toolkit.h"

#include <fmt/format.h>

#include <ranges>

namespace kp {
namespace {

constexpr int oldestCapability = 50;
constexpr CudaVersion lastCuda12{12, 9};
constexpr CudaVersion firstCuda13{13, 0};

/// Machine code runs on later GPUs of its generation, and PTX on all later ones. A GPU that is older than every target
/// gets the oldest, so that the source still compiles for the simulator.
Target substituteFor(int capability, CudaVersion compiler, CudaVersion driver) {
    int oldest = 0;
    for (const Architecture& each : knownArchitectures() | std::views::reverse) {
        if (!compilerHasTarget(compiler, each.capability, driver))
            continue;
        if (each.capability < capability && each.capability % 10 == 0)
            return {each.capability, each.capability / 10 != capability / 10};
        oldest = each.capability;
    }
    return {oldest};
}

std::string obstacleOf(const DeviceInfo& gpu, CudaVersion compiler, CudaVersion driver) {
    const std::string name = gpu.description();
    if (gpu.capability < oldestCapability) {
        return fmt::format("The {} is {}, and CUDA {} needs sm_{} or later. Use the simulator, the device cpu.", name,
                           Target{gpu.capability}.name(), oldestNvrtc.toString(), oldestCapability);
    }
    if (driver.major < oldestNvrtc.major) {
        return fmt::format("The driver of the {} is for CUDA {}, which is too old. Update it to version 525 or later, "
                           "or use the simulator, the device cpu.",
                           name, driver.toString());
    }
    const std::string advice = howToFetch(versionThatSuits(gpu.capability, driver));
    if (!gpu.runs(gpu.defaultTarget())) {
        return fmt::format("NVRTC {} cannot build for the {}, which is {}. {}", compiler.toString(), name,
                           Target{gpu.capability}.name(), advice);
    }
    if (driver.major < compiler.major) {
        return fmt::format("The driver of the {} is for CUDA {}, and cannot load what NVRTC {} builds. Update the "
                           "driver, or compile with an older CUDA. {}",
                           name, driver.toString(), compiler.toString(), advice);
    }
    return {};
}

} // namespace

bool compilerHasTarget(CudaVersion compiler, int capability, CudaVersion driver) {
    if (findArchitecture(capability) == nullptr) // A driver comes with the toolkit of its own time.
        return capability > oldestCapability && compiler >= driver;
    if (capability < 75 || capability == 101)
        return compiler < firstCuda13;
    if (capability == 103 || capability == 121)
        return compiler >= lastCuda12;
    if (capability == 88 || capability == 110)
        return compiler >= firstCuda13;
    return capability != 107 || compiler >= CudaVersion{13, 4};
}

CudaVersion versionThatSuits(int capability, CudaVersion driver) {
    // A driver refuses PTX from a compiler that is newer than itself.
    for (const CudaVersion version : {firstCuda13, lastCuda12}) {
        if (version <= driver && compilerHasTarget(version, capability, driver))
            return version;
    }
    return std::max(driver, oldestNvrtc);
}

void fitToCompiler(DeviceList& devices, CudaVersion compiler) {
    for (DeviceInfo& gpu : devices.gpus) {
        if (!compilerHasTarget(compiler, gpu.capability, devices.driverVersion))
            gpu.substituteTarget = substituteFor(gpu.capability, compiler, devices.driverVersion);
        gpu.obstacle = obstacleOf(gpu, compiler, devices.driverVersion);
    }
}

} // namespace kp
