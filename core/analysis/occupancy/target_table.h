#pragma once

#include "core/device/occupancy.h"
#include "core/machine/build_flow.h"

/// A kernel's resources and occupancy on several targets. Building is apart from reading a row off a build, because
/// only the first takes time, and the second follows the launch form.
namespace kp {

struct TargetBuild {
    Target target;      ///< Never one of PTX.
    BuildResult result; ///< Its build is null where there is a problem.
    std::optional<Error> problem;
};

/// A PTX target is taken as its machine code, which is what the driver would make of it. Only a stop throws.
TargetBuild buildForTable(BuildFlow& flow, const BuildInput& input, Target target, const std::stop_token& stop = {});

/// The targets that a binary holds machine code for. Throws Error where there is none.
std::vector<Target> targetsOfBinary(const fs::path& file);

/// What the launch form's block and shared memory come to, even while another field is wrong. Throws SetupError.
BlockShape blockShapeFor(const Project& project, const Build& build, const Kernel& kernel);

/// Throws Error for an unknown target, and for a kernel without resources.
OccupancyInput occupancyInputFor(const Kernel& kernel, const Target& target, const BlockShape& shape);

/// Null where the build has no kernel of exactly this name.
const Kernel* kernelNamed(const Build& build, std::string_view name);

struct ResourceRow {
    std::optional<KernelResources> resources;
    bool knowsSpills = true;             ///< Only the compiler's log tells of them; a binary does not.
    std::optional<OccupancyInput> input; ///< Present with `occupancy`.
    std::optional<Occupancy> occupancy;
    std::string problem; ///< Why something is absent, unless it is for want of a shape.
};

/// The kernel need not have been built for this target, but then the row is only an estimate.
ResourceRow resourceRowOf(const Build& build, const Kernel& kernel, const Target& target,
                          const std::optional<BlockShape>& shape);
ResourceRow resourceRowOf(const TargetBuild& built, std::string_view kernel, const std::optional<BlockShape>& shape);

} // namespace kp
