#pragma once

#include "core/setup/guess/problem_shape.h"

#include <map>
#include <set>

namespace kp {

/// The launch that a source's own host code makes, in numbers that hold together: what it states, where that is
/// valid, and for each size that it does not state, one that suits its buffers and its grid.
struct SiteNumbers {
    ProblemShape shape;
    std::vector<NamedText> scalars;                ///< The text for each stated scalar, and for each size.
    std::set<std::string> guessedSizes;            ///< Those on which the site has no bearing.
    std::map<std::string, std::uint64_t> integers; ///< Those of `scalars` that could be a size.
    std::map<std::string, std::uint64_t> elements; ///< Of each buffer whose size is stated.
    Dim3 block;                                    ///< The guess's, where none is stated.
    bool isBlockStated = false;
    std::optional<Dim3> grid;

    /// What a formula over `integers`, blockDim and gridDim comes to; 0 where it has no positive value.
    std::uint64_t valueOf(std::string_view formula) const;
    /// The sizes and pitches that are none of the shape's extents, as K is none of the sides of C = A * B.
    std::vector<std::string> spareSizes() const;
    /// The shape's extents, each widened so that a buffer has room whichever of those it is really indexed by.
    std::vector<std::string> roomyExtents() const;
};

/// `shape` and `guessedBlock` are what the guess would be without the site.
SiteNumbers readSite(const Kernel& kernel, const LaunchSite& site, ProblemShape shape, Dim3 guessedBlock);

} // namespace kp
