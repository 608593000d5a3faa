#pragma once

#include "core/device/device.h"

namespace kp {

/// A GPU whose limits and properties the simulator shows to a program.
struct GpuModel {
    std::string_view id;   ///< As --gpu takes it.
    std::string_view name; ///< "H100".
    int capability = 0;
    std::uint32_t multiprocessors = 0;
    std::uint64_t memoryMiB = 0;
    std::uint32_t l2MiB = 0;
    int clockMHz = 0;
    int memoryClockMHz = 0;
    int busBits = 0;
};

/// The default comes first.
std::span<const GpuModel> gpuModels();

/// In any case and with any spaces; the default for an empty text. Throws Error, listing the models, for any other.
const GpuModel& gpuModelNamed(std::string_view id);

/// The device as a program is to see it. A GPU is itself. A simulator stands for the named model, or else for one that
/// suits `target`. Throws Error where that GPU could not run a build for `target`.
struct PresentedGpu {
    DeviceInfo info;
    int memoryClockMHz = 0; ///< 0 where that is not known.
    int busBits = 0;        ///< Likewise.
};
PresentedGpu presentedGpu(const DeviceInfo& device, std::string_view model, const std::optional<Target>& target);

} // namespace kp
