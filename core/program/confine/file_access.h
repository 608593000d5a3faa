#pragma once

#include "core/base/enum_names.h"
#include "core/base/files.h"
#include "core/base/members.h"

/// Which files a confined program may open. Landlock enforces it.
namespace kp {

enum class FileRight {
    Read,
    Run,     ///< Read and execute.
    Device,  ///< Read, write and control what is there, but make nothing.
    Scratch, ///< Make, change and remove files and folders, but no link, pipe, socket or device.
    Links,   ///< Make symbolic links.
    List,    ///< See the names in folders.
};

constexpr auto enumNames(FileRight /*tag*/) {
    using enum FileRight;
    return EnumNames<FileRight, 6>{
        {{Read, "read"}, {Run, "run"}, {Device, "device"}, {Scratch, "scratch"}, {Links, "links"}, {List, "list"}}};
}

/// Holds for a file, or for all that is in a folder. One whose path does not exist is left out.
struct FileGrant {
    fs::path path;
    FileRight right = FileRight::Read;
};
KP_MEMBERS(FileGrant, path, right)

/// The system's libraries and data, the harmless devices, and what describes the hardware and the process itself.
std::vector<FileGrant> systemGrants(bool usesGpu);

/// What a program may see of its folder, which must be canonical. That may be the user's home, so hidden names are
/// left out, and so are the subfolders of a folder above the home. A link is listed, but what it leads to may be
/// closed.
std::vector<fs::directory_entry> visibleEntries(const fs::path& programFolder);

/// For reading those entries, but for the links.
std::vector<FileGrant> programFolderGrants(const fs::path& programFolder);

/// Whether `path` is `folder` or lies in it, going by their names alone.
bool liesWithin(const fs::path& path, const fs::path& folder);

std::optional<std::string> whyNoLandlock();

/// For good, and for the calling thread alone, which must have given up new privileges. Throws std::system_error.
void restrictFilesTo(std::span<const FileGrant> grants);

} // namespace kp
