#pragma once

#include "core/predict/machine_module.h"
#include "core/predict/sass/device_image.h"

#include <set>

namespace kp {

/// What the SASS issues, which differs from the PTX wherever ptxas has merged or dropped accesses.
struct MachineCounts {
    struct Access {
        MemorySpace space = MemorySpace::Global;
        AccessKind kind = AccessKind::Load;
        std::uint32_t bytesPerLane = 0;
        std::uint32_t actual = 0;
        std::uint32_t ideal = 0;

        auto operator<=>(const Access&) const = default;
    };

    Profile profile; ///< Without examples.
    std::map<SourceLine, std::set<Access>> accesses;

    /// The profile with the simulator's examples, each as wide as the access that ptxas has made of it.
    Profile withExamplesOf(const Profile& simulated) const;
};

/// Of the blocks that the simulator runs of this plan. `image` is as the plan starts, and is spoilt. Nothing where the
/// SASS cannot be followed. Throws Error for a stop.
std::optional<MachineCounts> countMachineCode(const MachineModule& module, const LaunchPlan& plan,
                                              sass::DeviceImage& image, const std::stop_token& stop);

} // namespace kp
