#pragma once

#include "core/machine/build_flow.h"

namespace kp {

enum class Health { Good, Limited, Missing };

constexpr auto enumNames(Health /*tag*/) {
    return EnumNames<Health, 3>{{{Health::Good, "ok"}, {Health::Limited, "limited"}, {Health::Missing, "missing"}}};
}

struct MachineCheck {
    std::string subject; ///< "Compiler", "Includes", "Headers", "GPU", "Simulator", "Timer", "nvcc", "Cache".
    Health health = Health::Good;
    std::string found;  ///< A short phrase: "NVRTC 13.0".
    std::string detail; ///< Where it is, or what is wrong.
    std::string advice; ///< What to do about it; empty when all is well.
};

/// What this machine has and lacks. `targets` are the compiler's, or empty when it did not load.
std::vector<MachineCheck> checkMachine(const Environment& environment, BuildFlow& flow, std::span<const Target> targets,
                                       const DeviceList& devices);

} // namespace kp
