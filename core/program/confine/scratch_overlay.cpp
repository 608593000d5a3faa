#include "core/program/confine/scratch_overlay.h"

#include "core/base/error.h"
#include "core/base/folder.h"
#include "core/program/confine/file_access.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

namespace kp {
namespace {

constexpr int deepestScratchFolder = 64;

FileDescriptor openRealFolder(int parent, const char* name) {
    return FileDescriptor(::openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

fs::path existingFolder(const fs::path& folder) {
    std::error_code failure;
    fs::path canonical = fs::canonical(folder, failure);
    if (failure || !fs::is_directory(canonical, failure))
        throw badInput("{} is no folder, so a program cannot be confined to it.", folder.string());
    return canonical;
}

void addScratchUse(const Folder& folder, int depth, ScratchUse& use) {
    if (depth > deepestScratchFolder)
        throw badInput("The folders are nested too deep.");
    for (const FolderChild& child : folder.list()) {
        use.names += child.kind == NodeKind::Other ? 0 : 1;
        if (child.isFile())
            use.bytes += folder.statusOf(child.name).value_or(NodeStatus{}).bytes;
        else if (const auto inner = child.isFolder() ? folder.openChild(child.name) : std::nullopt)
            addScratchUse(*inner, depth + 1, use);
    }
}

/// A folder that held only links was not the program's work, and goes with them.
bool removeLinksIn(const fs::path& folder) {
    bool hasRemoved = false;
    for (const fs::directory_entry& entry : listFolder(folder)) {
        std::error_code kept;
        const fs::file_status status = entry.symlink_status(kept);
        if (fs::is_symlink(status) || (fs::is_directory(status) && removeLinksIn(entry.path())))
            hasRemoved = fs::remove(entry.path(), kept) || hasRemoved;
    }
    return hasRemoved;
}

} // namespace

ScratchOverlay::ScratchOverlay(const fs::path& scratchFolder, const fs::path& programFolder,
                               std::uint64_t mostCopiedBytes)
    : m_path(existingFolder(scratchFolder)), m_programFolder(existingFolder(programFolder)),
      m_mostCopiedBytes(mostCopiedBytes) {
    if (liesWithin(m_programFolder, m_path))
        throw badInput("The scratch folder {} must not hold the program's folder.", m_path.string());
    link(openRealFolder(AT_FDCWD, m_path.c_str()), visibleEntries(m_programFolder));
}

void ScratchOverlay::link(const FileDescriptor& folder, const std::vector<fs::directory_entry>& entries) const {
    for (const fs::directory_entry& entry : entries) {
        const fs::path name = entry.path().filename();
        if (entry.path() == m_path || ::symlinkat(entry.path().c_str(), folder.get(), name.c_str()) == 0)
            continue;
        // What an earlier run wrote here comes first.
        std::error_code gone;
        const FileDescriptor earlier = openRealFolder(folder.get(), name.c_str());
        if (earlier && fs::is_directory(entry.symlink_status(gone)))
            link(earlier, listFolder(entry.path()));
    }
}

void ScratchOverlay::replaceLink(const FileDescriptor& parent, const char* name, NameUse use) const {
    std::array<char, PATH_MAX> target{};
    if (::readlinkat(parent.get(), name, target.data(), target.size() - 1) < 0)
        return;
    // A link of the user's own is never copied, since it may lead to what the program must not read.
    const FileDescriptor original(::open(target.data(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat status {};
    if (!original || ::fstat(original.get(), &status) != 0)
        return;
    if (S_ISDIR(status.st_mode)) {
        if (::unlinkat(parent.get(), name, 0) == 0 && ::mkdirat(parent.get(), name, 0777) == 0)
            link(openRealFolder(parent.get(), name), listFolder(target.data()));
        return;
    }
    const auto bytes = static_cast<std::uint64_t>(use == NameUse::Change ? status.st_size : 0);
    if (use == NameUse::Enter || !S_ISREG(status.st_mode) || bytes > m_mostCopiedBytes ||
        ::unlinkat(parent.get(), name, 0) != 0)
        return;
    const FileDescriptor copy(::openat(parent.get(), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    for (std::uint64_t left = bytes; left > 0;) {
        const auto sent = ::sendfile(copy.get(), original.get(), nullptr, left);
        if (sent <= 0) { // Half a file would mislead the program.
            ::unlinkat(parent.get(), name, 0);
            return;
        }
        left -= static_cast<std::uint64_t>(sent);
    }
}

void ScratchOverlay::prepare(const fs::path& absolute, NameUse use) const {
    if (!liesWithin(absolute, m_path))
        return;
    std::vector<FileDescriptor> folders;
    folders.push_back(openRealFolder(AT_FDCWD, m_path.c_str()));
    for (auto part = std::next(absolute.begin(), std::distance(m_path.begin(), m_path.end()));
         part != absolute.end() && !folders.empty() && folders.back(); ++part) {
        if (*part == "..") {
            folders.pop_back();
        } else if (!part->empty() && *part != ".") {
            replaceLink(folders.back(), part->c_str(), std::next(part) == absolute.end() ? use : NameUse::Enter);
            folders.push_back(openRealFolder(folders.back().get(), part->c_str()));
        }
    }
}

std::optional<ScratchUse> ScratchOverlay::measure() const {
    try {
        ScratchUse use;
        if (const auto folder = Folder::open(m_path))
            addScratchUse(*folder, 0, use);
        return use;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void ScratchOverlay::removeLinks() const {
    removeLinksIn(m_path);
}

} // namespace kp
