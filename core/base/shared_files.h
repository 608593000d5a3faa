#pragma once

#include "core/base/files.h"

/// For files that many processes use at once. None of these throws, follows a final link or blocks on a pipe.
namespace kp {

/// Adds the bytes in one write, creating the file but no folder. Gives the file's new size, or nothing on failure.
std::optional<std::uint64_t> appendToFile(const fs::path& path, ByteView bytes);

/// Holds one stretch of a file at a time, so that going through a long file takes little memory. The file is seen
/// with the size that it had when opened, and as empty if it cannot be read.
class FileWindow {
public:
    explicit FileWindow(const fs::path& path);

    std::uint64_t fileSize() const { return m_fileSize; }
    /// Fewer bytes where the file ends or fails. They last until the next call.
    ByteView bytesAt(std::uint64_t offset, std::size_t count);

private:
    FileDescriptor m_file;
    std::uint64_t m_fileSize = 0;
    std::uint64_t m_start = 0;
    std::string m_stretch;
};

struct FileStamp {
    std::uint64_t bytes = 0;
    std::chrono::nanoseconds modifiedAt{}; ///< Since the epoch.
};

/// As regularFileStatus(), for ordering files that were used within one second.
std::optional<FileStamp> regularFileStamp(const fs::path& path);

/// An advisory lock, which the system releases when its holder dies.
class FolderLock {
public:
    FolderLock(const fs::path& folder, std::chrono::milliseconds patience);

    /// False only when another holder outlasted the patience: where a file system has no locks, all may go ahead.
    bool mayProceed() const { return m_mayProceed; }

private:
    FileDescriptor m_folder;
    bool m_mayProceed = true;
};

} // namespace kp
