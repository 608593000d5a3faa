#pragma once

#include "core/base/files.h"

namespace kp {

/// A new private folder among the temporary files, which is removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const fs::path& path() const { return m_path; }
    /// Leaves the folder in place after all.
    fs::path release() { return std::exchange(m_path, {}); }

private:
    fs::path m_path;
};

} // namespace kp
