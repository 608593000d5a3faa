#pragma once

#include "core/compile/build_options.h"
#include "core/setup/launch_setup.h"
#include "core/types/kernel.h"

namespace kp {

struct CompletedSetup {
    LaunchSetup setup;
    std::vector<FieldId> fromSite; ///< The fields whose guess starts from Kernel::site.
};

/// Fills what `setup` leaves open with a guess that should run, and gives every ArgumentSlot a text, in order.
/// The guesses refer to one another by name, so changing `n` resizes the buffers and the grid.
/// They start from the source's own launch, where it has one. Throws SetupError.
CompletedSetup completeSetup(const Kernel& kernel, std::span<const Define> defines, LaunchSetup setup);

/// Of CompletedSetup::fromSite: "n, x, the grid and the block".
std::string listFields(std::span<const FieldId> fields);

} // namespace kp
