#pragma once

#include "core/base/files.h"

namespace kp {

/// Whether the path is the folder or is below it, going by their names alone.
bool liesIn(const fs::path& folder, const fs::path& path);

/// By its ending.
bool isHeaderName(const fs::path& file);

/// Where copies of sources go. They keep their places relative to one another, so that each include finds what it
/// found before.
class SourceTree {
public:
    /// `paths` are absolute: the source, and after it the other files and any folders to keep.
    SourceTree(std::span<const fs::path> paths, fs::path folder);

    /// A path outside the tree stays as it is.
    fs::path moved(const fs::path& path) const;

private:
    fs::path m_root;
    fs::path m_folder;
};

} // namespace kp
