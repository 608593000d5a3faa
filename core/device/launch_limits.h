#pragma once

#include "core/base/error.h"
#include "core/device/device.h"

namespace kp {

enum class LaunchPart { Grid, Block, Cluster, SharedBytes };

constexpr auto enumNames(LaunchPart /*tag*/) {
    using enum LaunchPart;
    return EnumNames<LaunchPart, 4>{{{Grid, "grid"}, {Block, "block"}, {Cluster, "cluster"}, {SharedBytes, "shared"}}};
}

/// What kind of limit a launch is past. CUDA's runtime has an error for each.
enum class LaunchLimit { Size, Registers, Cluster, Residency };

constexpr auto enumNames(LaunchLimit /*tag*/) {
    using enum LaunchLimit;
    return EnumNames<LaunchLimit, 4>{
        {{Size, "size"}, {Registers, "registers"}, {Cluster, "cluster"}, {Residency, "residency"}}};
}

struct RefusedPart {
    LaunchPart part = LaunchPart::Grid;
    LaunchLimit limit = LaunchLimit::Size;
    std::size_t step = 0; ///< As in KernelCall.
};
KP_MEMBERS(RefusedPart, part, limit, step)

/// A launch that is past one of the device's limits, which the message names.
class LaunchRefused : public Error {
public:
    LaunchRefused(RefusedPart where, const std::string& problem)
        : Error(ErrorKind::BadInput, problem), m_where(where) {}

    const RefusedPart& where() const { return m_where; }

private:
    RefusedPart m_where;
};

template <typename... Args>
LaunchRefused refusal(RefusedPart where, fmt::format_string<Args...> format, Args&&... args) {
    return {where, fmt::format(format, std::forward<Args>(args)...)};
}

/// Runs `action`, and adds the call's step to a refusal from it.
template <typename Action>
void checkingCall(const KernelCall& call, const Action& action) {
    try {
        action();
    } catch (const LaunchRefused& refused) {
        throw LaunchRefused({refused.where().part, refused.where().limit, call.step}, refused.what());
    }
}

/// What the loaded kernel allows, which depends on how it was compiled.
struct KernelLimits {
    std::uint32_t maxThreadsPerBlock = 0;
    std::uint32_t registers = 0;
    std::uint32_t staticSharedBytes = 0;
};

/// Throws Error where the device cannot run it.
void checkTarget(const Target& target, const DeviceInfo& device);

// These throw LaunchRefused.
void checkLaunchLimits(const KernelLaunch& launch, const DeviceInfo& device, const KernelLimits& kernel);
void checkClusterSize(const Dim3& cluster, const DeviceInfo& device, std::uint32_t mostBlocks);
/// For a cooperative launch, all of whose blocks must be on the device at once.
void checkGridIsResident(const KernelLaunch& launch, const DeviceInfo& device, std::uint32_t blocksPerMultiprocessor);
/// All three, where there is no driver to ask: by what the device's architecture holds.
void checkLaunchByArchitecture(const KernelLaunch& launch, const DeviceInfo& device, const KernelResources& kernel,
                               bool isCooperative);

/// The simulator with the launch limits of this compute capability. Throws Error where those are not known.
DeviceInfo simulatorFor(int capability, std::uint32_t multiprocessors);

} // namespace kp
