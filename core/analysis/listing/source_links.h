#pragma once

#include "core/analysis/listing/listing.h"
#include "core/compile/build.h"

namespace kp {

struct FileLine {
    fs::path file;
    int line = 0; ///< From 1; 0 for none.
};

/// Ties a listing's frames to the files of its build. An instruction belongs to the line that it was made from, and
/// to each line through which that was inlined.
class SourceLinks {
public:
    SourceLinks(std::shared_ptr<const Listing> listing, const Build& build);

    /// For each frame, its innermost line in this file, or 0. So a library's code belongs to the line that called it.
    std::vector<int> linesIn(const fs::path& file) const;
    /// For each frame, whether it is this line or was inlined through it.
    std::vector<bool> framesAt(const FileLine& place) const;
    /// The frame's innermost line in the source or in one of the user's headers.
    FileLine usersLine(std::uint32_t frame) const;
    /// The frame's line, then those of its callers.
    std::vector<FileLine> chainOf(std::uint32_t frame) const;
    /// The file in which the listing's first function is written; empty where it has no lines.
    fs::path firstFile() const;

private:
    std::vector<bool> filesNamed(const fs::path& file) const;

    std::shared_ptr<const Listing> m_listing;
    std::vector<fs::path> m_paths;
    std::vector<bool> m_isUsers;
};

} // namespace kp
