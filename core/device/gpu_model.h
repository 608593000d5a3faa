#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace kp {

struct DeviceInfo;

/// A GPU that the simulator can stand for, and whose times can be predicted.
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

/// Null for a GPU that is none of them.
const GpuModel* findModelOf(const DeviceInfo& device);

} // namespace kp
