#pragma once

#include "core/compile/build_options.h"
#include "core/setup/guess/named_values.h"
#include "core/setup/guess/problem_shape.h"

namespace kp {

/// The launch that the source's own host code makes, as far as it was read, with a guess in each gap that suits the
/// rest. It knows nothing of the user's values. Without such a launch, all of it is guessed.
struct SourceLaunch {
    /// The kernel's, without what cannot be evaluated, and with an argument for each parameter.
    LaunchSite site;
    ProblemShape shape;
    std::vector<std::string> block; ///< Three sides.
    std::string sizeValue;          ///< For each size that the site does not state.
    NamedValues values;             ///< Of the defines, the scalars, the sizes, blockDim and gridDim.

    /// Blank for a field of a struct.
    const SiteArgument& argumentFor(const ArgumentSlot& slot) const;
    /// How many elements the pointer's allocation has; empty where that was not read.
    std::string elementsOf(const ArgumentSlot& pointer) const;
};

/// `guessedBlock` has three sides.
SourceLaunch readSourceLaunch(const Kernel& kernel, std::span<const ArgumentSlot> slots, std::span<const Define> names,
                              std::vector<std::string> guessedBlock);

/// "blockDim.y" for "blockDim" and 1.
std::string sideName(std::string_view extent, std::size_t axis);

} // namespace kp
