#pragma once

#include "core/base/files.h"
#include "core/base/members.h"
#include "core/device/device.h"
#include "core/device/gpu_model.h"

namespace kp {

/// The properties of a GPU from which a time is predicted. Latencies and costs are in cycles of its multiprocessors.
/// resources/probes/probes.cu measures each; none is fitted to a kernel.
struct GpuProfile {
    std::string name;
    int capability = 0;
    std::uint32_t multiprocessors = 0;
    std::uint64_t l2Bytes = 0;
    double clockMHz = 0;

    double launchUs = 0;          ///< Of a kernel that does nothing.
    double blockStartCycles = 0;  ///< Between two blocks, anywhere on the GPU.
    double blockChangeCycles = 0; ///< From a block's end until the next starts in its place.
    double warpStartCycles = 0;   ///< Between two warps on one multiprocessor.

    double doubleCycles = 0; ///< For which a warp's instruction takes its scheduler's share of that unit.
    double tensorCycles = 0; ///< Likewise, for a 16 × 8 × 16 product of halves.

    double sharedLatency = 0;
    double l1Latency = 0;
    double l2Latency = 0;
    double memoryLatency = 0;

    double portReadBytes = 0; ///< In a cycle, between one multiprocessor and L2.
    double portWriteBytes = 0;
    double l2ReadBytes = 0; ///< In a cycle, in whole lines.
    double l2WriteBytes = 0;
    double memoryBytes = 0;          ///< In a cycle, while reading.
    double scatteredSectorBytes = 0; ///< What one sector at a random place in memory costs, as bytes of that.
    double atomicCycles = 0;         ///< Between two on one word.
    double floatAtomicCycles = 0;

    bool operator==(const GpuProfile&) const = default;
};
KP_MEMBERS(GpuProfile, name, capability, multiprocessors, l2Bytes, clockMHz, launchUs, blockStartCycles,
           blockChangeCycles, warpStartCycles, doubleCycles, tensorCycles, sharedLatency, l1Latency, l2Latency,
           memoryLatency, portReadBytes, portWriteBytes, l2ReadBytes, l2WriteBytes, memoryBytes, scatteredSectorBytes,
           atomicCycles, floatAtomicCycles)

/// How far predictions for a GPU have been held against real times.
enum class Validation {
    Validated, ///< Its profile is measured, and so are the errors of the predictions.
    Measured,  ///< Only its profile is.
    Published, ///< Its profile comes from published figures.
};

struct PredictedGpu {
    GpuProfile profile;
    Validation validation = Validation::Published;
    std::optional<std::uint64_t> memoryBytes; ///< A profile does not record it.
};

/// Takes a model, as gpuModelNamed() does, or the path of a profile that ends in .json. Throws Error.
PredictedGpu gpuToPredict(std::string_view name);

/// The model of that name, or else published figures for one of its architecture, with this GPU's own sizes.
PredictedGpu gpuToPredict(const DeviceInfo& device);

/// Whether gpuToPredict() takes this for a file.
bool namesGpuProfile(std::string_view name);

/// What the profile's rates come to.
Ceilings ceilingsOf(const GpuProfile& gpu);

std::string formatGpuProfile(const GpuProfile& profile);
/// Throws Error for a later format, and for a property that is missing or not positive.
GpuProfile parseGpuProfile(std::string_view text);

} // namespace kp
