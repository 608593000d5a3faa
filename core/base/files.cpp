#include "core/base/files.h"

#include "core/base/error.h"
#include "core/base/units.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace kp {
namespace {

bool meansAbsent(int error) {
    return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG || error == ELOOP;
}

Error notAFile(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        return badInput("{} is a folder, not a file.", path.string());
    if (fs::exists(path, ignored))
        return badInput("{} is not a regular file.", path.string());
    return badInput("{} does not exist.", path.string());
}

std::string stampOf(const FileDescriptor& file) {
    struct stat status {};
    if (::fstat(file.get(), &status) != 0)
        throw systemFailure("Cannot examine an open file: {}.", std::generic_category().message(errno));
    return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
}

} // namespace

std::optional<std::string> readFileIfPresent(const fs::path& path, std::uint64_t limitBytes) {
    try {
        struct stat status {};
        if (::stat(path.c_str(), &status) != 0 && !meansAbsent(errno))
            throwErrno();
        if (!S_ISREG(status.st_mode))
            return std::nullopt;
        const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
        if (!file && meansAbsent(errno))
            return std::nullopt;
        if (!file)
            throwErrno();
        const auto size = file.fileSize();
        if (size > limitBytes) {
            throw badInput("{} is {}, over the limit of {}.", path.string(), formatBytes(size),
                           formatBytes(limitBytes));
        }
        return file.readAt(0, size);
    } catch (const std::system_error& failure) {
        throw badInput("Cannot read {}: {}.", path.string(), failure.code().message());
    }
}

std::string readFile(const fs::path& path, std::uint64_t limitBytes) {
    if (auto contents = readFileIfPresent(path, limitBytes))
        return std::move(*contents);
    throw notAFile(path);
}

OpenFile::OpenFile(const fs::path& path) : m_path(path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored))
        throw notAFile(path);
    m_file = FileDescriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!m_file)
        throw badInput("Cannot read {}: {}.", path.string(), std::generic_category().message(errno));
    m_stamp = stampOf(m_file);
    m_bytes = m_file.fileSize();
}

void OpenFile::read(std::uint64_t offset, std::span<std::uint8_t> target) const {
    while (!target.empty()) {
        const ssize_t got = ::pread(m_file.get(), target.data(), target.size(), static_cast<off_t>(offset));
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            throw badInput("Cannot read {}: {}.", m_path.string(), std::generic_category().message(errno));
        if (got == 0)
            break;
        offset += static_cast<std::uint64_t>(got);
        target = target.subspan(static_cast<std::size_t>(got));
    }
    if (!target.empty() || stampOf(m_file) != m_stamp)
        throw badInput("{} has changed since the run began. Run the kernel again.", m_path.string());
}

Bytes OpenFile::readAll(std::uint64_t limitBytes) const {
    if (m_bytes > limitBytes)
        throw badInput("It is {}, over the limit of {}.", formatBytes(m_bytes), formatBytes(limitBytes));
    Bytes contents(m_bytes);
    read(0, contents);
    return contents;
}

std::optional<FileStatus> regularFileStatus(const fs::path& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    return FileStatus{static_cast<std::uint64_t>(status.st_size), status.st_mtime};
}

bool isOwnFolder(const fs::path& path) {
    struct stat status {};
    return ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

bool touchFile(const fs::path& path) {
    return ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0 || !meansAbsent(errno);
}

std::vector<fs::directory_entry> listFolder(const fs::path& folder) {
    std::vector<fs::directory_entry> children;
    std::error_code error;
    for (fs::directory_iterator child(folder, error), end; !error && child != end; child.increment(error))
        children.push_back(*child);
    return children;
}

fs::path absolutePath(const fs::path& path) {
    fs::path result;
    for (const fs::path& part : fs::absolute(path.empty() ? "." : path)) {
        std::error_code ignored;
        if (part == ".." && result.filename() != ".." && !fs::is_symlink(result, ignored))
            result = result.parent_path();
        else if (part != "." && !part.empty())
            result /= part;
    }
    return result;
}

} // namespace kp
