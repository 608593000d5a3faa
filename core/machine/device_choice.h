#pragma once

#include "core/machine/run_flow.h"

namespace kp {

/// A device as the user names it: "auto", "cpu", "gpu", "gpu:1", part of a GPU's name, or a remote device's name, which
/// may be followed by ":1", ":cpu" or ":all".
struct DeviceChoice {
    std::string host;  ///< Empty for this machine.
    std::string local; ///< As chooseDevice() takes it, or "gpu:all".

    /// Reads the user's list of remote devices only for a text that could name one.
    static DeviceChoice parse(const Environment& environment, std::string_view text);
    bool isSimulator() const { return local == nameOf(DeviceKind::Simulator); }
};

/// The devices of a list with commas, each once. It connects to the remote ones, which may mean a wait.
/// Throws Error where one is absent, and where they are not alike.
std::vector<DeviceInfo> findDevices(RunFlow& flow, std::string_view choices, const std::stop_token& stop = {});

/// For finding a device by DeviceId::text().
inline std::string choiceTextOf(const DeviceInfo& device) {
    return device.id.text();
}

} // namespace kp
