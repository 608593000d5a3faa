#pragma once

#include "core/compile/build_options.h"
#include "core/setup/launch_setup.h"
#include "core/types/kernel.h"

namespace kp {

struct CompletedSetup {
    LaunchSetup setup;
    /// For the grid, the block, the shared bytes, any cluster, each variable and argument, and each device variable
    /// that is given or that the host sets.
    std::vector<Provenance> origins;
};

/// Fills what `setup` leaves open from the source's own launch, or else with a guess that should run. Every
/// ArgumentSlot gets a text, in order, except that no tensor map is made up. The texts refer to one another by name, so
/// changing `n` resizes the buffers and the grid. Throws SetupError.
/// `reference` is the kernel that the results are compared with, where there is one.
CompletedSetup completeSetup(const Kernel& kernel, std::span<const Define> defines, LaunchSetup setup,
                             const Kernel* reference = nullptr);

/// The names, followed by the template parameters that are numbers in this instance.
std::vector<Define> withTemplateArguments(std::span<const Define> names, const Kernel& kernel);

std::vector<FieldId> fieldsFrom(FieldOrigin origin, std::span<const Provenance> origins);

/// "the grid, the block, n and x", with the end of a long list left out.
std::string listFields(std::span<const FieldId> fields);

} // namespace kp
