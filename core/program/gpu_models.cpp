#include "core/program/gpu_models.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/architecture.h"
#include "core/device/launch_limits.h"

namespace kp {
namespace {

constexpr std::array<GpuModel, 8> allModels{{{"h100", "H100", 90, 132, 81'079, 50, 1980, 2619, 5120},
                                             {"h200", "H200", 90, 132, 143'156, 60, 1980, 3201, 6016},
                                             {"a100", "A100", 80, 108, 40'338, 40, 1410, 1215, 5120},
                                             {"t4", "T4", 75, 40, 15'095, 4, 1590, 5001, 256},
                                             {"l4", "L4", 89, 58, 22'574, 48, 2040, 6251, 192},
                                             {"rtx3060", "RTX 3060", 86, 28, 12'044, 3, 1777, 7501, 192},
                                             {"rtx3090", "RTX 3090", 86, 82, 24'260, 6, 1695, 9751, 384},
                                             {"rtx4090", "RTX 4090", 89, 128, 24'217, 72, 2520, 10'501, 384}}};

GpuModel modelFor(const Target& target) {
    if (const auto* same = std::ranges::find(allModels, target.capability, &GpuModel::capability);
        same != allModels.end())
        return *same;
    GpuModel model = allModels.front();
    if (target.capability > model.capability || findArchitecture(target.capability) != nullptr) {
        model.capability = target.capability;
        model.name = architectureOf(target.capability).example;
    }
    return model;
}

PresentedGpu simulated(const DeviceId& id, const GpuModel& model) {
    DeviceInfo device = simulatorFor(model.capability, model.multiprocessors);
    device.id = id;
    device.name = model.name;
    device.memoryBytes = model.memoryMiB << 20U;
    device.l2Bytes = model.l2MiB << 20U;
    device.boostClockMHz = model.clockMHz;
    return {std::move(device), model.memoryClockMHz, model.busBits};
}

} // namespace

std::span<const GpuModel> gpuModels() {
    return allModels;
}

const GpuModel& gpuModelNamed(std::string_view id) {
    const std::string wanted = toLower(withoutSpaces(id));
    std::vector<std::string> ids;
    for (const GpuModel& model : allModels) {
        if (wanted.empty() || model.id == wanted)
            return model;
        ids.emplace_back(model.id);
    }
    throw badInput("{} is no GPU model that the simulator knows. It has {}.", quote(id), join(ids, ", "));
}

PresentedGpu presentedGpu(const DeviceInfo& device, std::string_view model, const std::optional<Target>& target) {
    if (!device.obstacle.empty())
        throw missing("{}", device.obstacle);
    PresentedGpu gpu{device};
    if (device.can.interpretPtx) {
        gpu = simulated(device.id, model.empty() && target ? modelFor(*target) : gpuModelNamed(model));
    } else {
        for (const GpuModel& known : allModels) {
            if (hasWord(device.name, known.name) && device.multiprocessors == known.multiprocessors)
                gpu = {device, known.memoryClockMHz, known.busBits};
        }
    }
    // A program carries PTX beside its machine code.
    if (target && !Target{target->capability, true, target->variant}.runsOn(gpu.info.capability)) {
        throw badInput("A build for {} cannot run on the {}, which is {}.", target->name(), gpu.info.name,
                       Target{gpu.info.capability}.name());
    }
    return gpu;
}

} // namespace kp
