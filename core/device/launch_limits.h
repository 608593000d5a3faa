#pragma once

#include "core/base/error.h"
#include "core/device/device.h"

namespace kp {

enum class LaunchPart { Grid, Block, Cluster, SharedBytes };

constexpr auto enumNames(LaunchPart /*tag*/) {
    using enum LaunchPart;
    return EnumNames<LaunchPart, 4>{{{Grid, "grid"}, {Block, "block"}, {Cluster, "cluster"}, {SharedBytes, "shared"}}};
}

struct RefusedPart {
    LaunchPart part = LaunchPart::Grid;
    std::size_t step = 0; ///< As in KernelCall.
};
KP_MEMBERS(RefusedPart, part, step)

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
LaunchRefused refusal(LaunchPart part, fmt::format_string<Args...> format, Args&&... args) {
    return {{part}, fmt::format(format, std::forward<Args>(args)...)};
}

/// Runs `action`, and adds the call's step to a refusal from it.
template <typename Action>
void checkingCall(const KernelCall& call, const Action& action) {
    try {
        action();
    } catch (const LaunchRefused& refused) {
        throw LaunchRefused({refused.where().part, call.step}, refused.what());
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
/// Throws LaunchRefused.
void checkLaunchLimits(const KernelLaunch& launch, const DeviceInfo& device, const KernelLimits& kernel);

} // namespace kp
