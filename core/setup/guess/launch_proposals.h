#pragma once

#include "core/setup/guess/source_launch.h"

namespace kp {

struct Proposal {
    std::string text;
    FieldOrigin origin = FieldOrigin::Guess;
};

/// The grid, the shared bytes and the sizes of buffers, for a launch in which the user may have changed a size or the
/// block. The source's formulas stand as they are. Only where one ignores such a change does a guess take over.
class LaunchProposals {
public:
    /// `changes` has the user's texts for variables, scalars and `blockDim.x` and its kin. The first two arguments must
    /// outlive it.
    LaunchProposals(const Kernel& kernel, const SourceLaunch& source, std::span<const NamedText> changes);

    Proposal grid(std::string_view cluster) const;
    Proposal sharedBytes(std::size_t blockAxes) const;
    /// What goes between the brackets of `rand()`. It may use gridDim only if the grid does not use a buffer.
    Proposal shapeOf(const ArgumentSlot& pointer, bool mayUseGrid) const;

private:
    using Shape = std::vector<std::string>; ///< The slowest axis comes first.

    Proposal blockCount(std::size_t axis, const std::string& usual) const;
    Shape statedShape(const ArgumentSlot& pointer) const;
    Shape guessedShape(const ArgumentSlot& pointer, bool mayUseGrid) const;
    bool isFollowedByAllocation(const std::string& size) const;

    const Kernel& m_kernel;
    const SourceLaunch& m_source;
    const NamedValues& m_own;
    NamedValues m_now;
    std::vector<std::string> m_changedSizes;
    std::vector<std::string> m_changedSides; ///< Of the block.
};

} // namespace kp
