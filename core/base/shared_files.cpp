#include "core/base/shared_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

namespace kp {
namespace {

constexpr int cautiously = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

} // namespace

std::optional<std::uint64_t> appendToFile(const fs::path& path, ByteView bytes) {
    // Opened for reading too, so that a pipe in its place raises no SIGPIPE.
    const FileDescriptor file(::open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | cautiously, 0666));
    if (!file || ::write(file.get(), bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()))
        return std::nullopt;
    const off_t end = ::lseek(file.get(), 0, SEEK_CUR);
    return end < 0 ? std::nullopt : std::optional<std::uint64_t>(end);
}

FileWindow::FileWindow(const fs::path& path) : m_file(::open(path.c_str(), O_RDONLY | cautiously)) {
    try {
        m_fileSize = m_file ? m_file.fileSize() : 0;
    } catch (const std::system_error&) {
        m_fileSize = 0;
    }
}

ByteView FileWindow::bytesAt(std::uint64_t offset, std::size_t count) {
    constexpr std::size_t leastRead = 64U << 10U;
    if (offset >= m_fileSize)
        return {};
    const std::uint64_t rest = m_fileSize - offset;
    if (offset < m_start || offset + std::min(count, rest) > m_start + m_stretch.size()) {
        const std::size_t wanted = std::min(std::max(count, leastRead), rest);
        m_start = offset;
        try {
            m_stretch = m_file.readAt(offset, wanted);
        } catch (const std::system_error&) {
            m_stretch.clear();
        }
        if (m_stretch.size() < wanted)
            m_fileSize = offset + m_stretch.size();
    }
    const ByteView held = asBytes(m_stretch).subspan(offset - m_start);
    return held.first(std::min(count, held.size()));
}

std::optional<FileStamp> regularFileStamp(const fs::path& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    constexpr std::int64_t latestSecond = INT64_MAX / std::nano::den - 1;
    const std::chrono::seconds whole(std::clamp<std::int64_t>(status.st_mtim.tv_sec, 0, latestSecond));
    return FileStamp{static_cast<std::uint64_t>(status.st_size),
                     whole + std::chrono::nanoseconds(status.st_mtim.tv_nsec)};
}

FolderLock::FolderLock(const fs::path& folder, std::chrono::milliseconds patience)
    : m_folder(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (m_mayProceed && m_folder && ::flock(m_folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        m_mayProceed = std::chrono::steady_clock::now() < deadline;
    }
}

} // namespace kp
