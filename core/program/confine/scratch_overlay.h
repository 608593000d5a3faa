#pragma once

#include "core/base/files.h"

namespace kp {

/// What a program is about to do with a name.
enum class NameUse {
    Enter,   ///< Make it the working folder.
    Change,  ///< Write to it or move it, keeping what it holds.
    Replace, ///< Write it anew, or remove it.
};

struct ScratchUse {
    std::uint64_t bytes = 0;
    std::uint64_t names = 0;
};

/// Makes a scratch folder look like the program's own. It starts with a link to each visible entry, and a link gives
/// way to a copy when the program is about to change what it leads to. So starting costs little, however much lies
/// there.
///
/// This is a convenience and no barrier: Landlock refuses a write through a link. The program can move things while
/// this works, but can make no link, and none is followed here.
class ScratchOverlay {
public:
    /// Both are existing folders. No file beyond `mostCopiedBytes` is copied. Throws Error.
    ScratchOverlay(const fs::path& scratchFolder, const fs::path& programFolder, std::uint64_t mostCopiedBytes);
    ScratchOverlay(const ScratchOverlay&) = delete;
    ScratchOverlay& operator=(const ScratchOverlay&) = delete;
    ~ScratchOverlay() { removeLinks(); }

    /// These two are canonical.
    const fs::path& path() const { return m_path; }
    const fs::path& programFolder() const { return m_programFolder; }

    /// Does nothing for a path outside the scratch folder. After a failure, the program's call is simply refused.
    void prepare(const fs::path& absolute, NameUse use) const;

    /// Of what the program made. Nothing where it has nested or closed its folders so that they cannot be measured.
    std::optional<ScratchUse> measure() const;

    /// Once the program has ended. Leaves only what it wrote.
    void removeLinks() const;

private:
    void replaceLink(const FileDescriptor& parent, const char* name, NameUse use) const;
    void link(const FileDescriptor& folder, const std::vector<fs::directory_entry>& entries) const;

    fs::path m_path;
    fs::path m_programFolder;
    std::uint64_t m_mostCopiedBytes;
};

} // namespace kp
