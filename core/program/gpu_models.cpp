#include "core/program/gpu_models.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/architecture.h"
#include "core/device/launch_limits.h"

namespace kp {
namespace {

GpuModel modelFor(const Target& target) {
    const std::span<const GpuModel> models = gpuModels();
    if (const auto same = std::ranges::find(models, target.capability, &GpuModel::capability); same != models.end())
        return *same;
    GpuModel model = models.front();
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
    return {device, model.memoryClockMHz, model.busBits, gpuToPredict(device)};
}

/// What the profile does not say is that of a model of its architecture.
PresentedGpu simulated(const DeviceId& id, const PredictedGpu& measured) {
    const GpuProfile& profile = measured.profile;
    GpuModel model = modelFor(Target{profile.capability});
    model.name = profile.name;
    model.multiprocessors = profile.multiprocessors;
    model.l2MiB = static_cast<std::uint32_t>(profile.l2Bytes >> 20U);
    model.clockMHz = static_cast<int>(profile.clockMHz);
    PresentedGpu gpu = simulated(id, model);
    gpu.predicted = measured;
    return gpu;
}

} // namespace

PresentedGpu presentedGpu(const DeviceInfo& device, std::string_view model, const std::optional<Target>& target) {
    if (!device.obstacle.empty())
        throw missing("{}", device.obstacle);
    PresentedGpu gpu{device};
    if (device.can.interpretPtx && namesGpuProfile(model))
        gpu = simulated(device.id, gpuToPredict(model));
    else if (device.can.interpretPtx)
        gpu = simulated(device.id, model.empty() && target ? modelFor(*target) : gpuModelNamed(model));
    else if (const GpuModel* known = findModelOf(device))
        gpu = {device, known->memoryClockMHz, known->busBits};
    // A program carries PTX beside its machine code.
    if (target && !Target{target->capability, true, target->variant}.runsOn(gpu.info.capability)) {
        throw badInput("A build for {} cannot run on the {}, which is {}.", target->name(), gpu.info.name,
                       Target{gpu.info.capability}.name());
    }
    return gpu;
}

} // namespace kp
