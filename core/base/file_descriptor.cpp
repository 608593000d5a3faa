#include "core/base/file_descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace kp {
namespace {

template <typename Call>
std::size_t retrying(Call call) {
    for (;;) {
        const auto result = call();
        if (result >= 0)
            return static_cast<std::size_t>(result);
        if (errno != EINTR)
            throwErrno();
    }
}

} // namespace

void throwErrno() {
    throw std::system_error(errno, std::generic_category());
}

FileDescriptor::~FileDescriptor() {
    if (m_descriptor >= 0)
        ::close(m_descriptor);
}

FileDescriptor FileDescriptor::anonymousFile() {
    FileDescriptor file(::memfd_create("kernelpad", MFD_CLOEXEC));
    if (!file || ::fcntl(file.get(), F_SETFL, O_APPEND) != 0)
        throwErrno();
    return file;
}

std::size_t FileDescriptor::readSome(std::span<std::uint8_t> target) const {
    return retrying([&] { return ::read(m_descriptor, target.data(), target.size()); });
}

bool FileDescriptor::readAll(std::span<std::uint8_t> target) const {
    try {
        while (!target.empty()) {
            const std::size_t got = readSome(target);
            if (got == 0)
                return false;
            target = target.subspan(got);
        }
    } catch (const std::system_error&) { // A connection that was reset has ended too.
        return false;
    }
    return true;
}

void FileDescriptor::writeAll(ByteView bytes) const {
    while (!bytes.empty()) {
        bytes = bytes.subspan(retrying([&] {
            const auto sent = ::send(m_descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
            return sent < 0 && errno == ENOTSOCK ? ::write(m_descriptor, bytes.data(), bytes.size()) : sent;
        }));
    }
}

bool FileDescriptor::waitReadable(std::chrono::milliseconds patience) const {
    pollfd request{m_descriptor, POLLIN, 0};
    return retrying([&] { return ::poll(&request, 1, static_cast<int>(patience.count())); }) > 0;
}

std::uint64_t FileDescriptor::fileSize() const {
    struct stat status {};
    if (::fstat(m_descriptor, &status) != 0)
        throwErrno();
    return static_cast<std::uint64_t>(status.st_size);
}

std::string FileDescriptor::readAt(std::uint64_t offset, std::size_t count) const {
    std::string text(count, '\0');
    std::size_t filled = 0;
    while (filled < count) {
        const auto got = retrying([&] {
            return ::pread(m_descriptor, text.data() + filled, count - filled, static_cast<off_t>(offset + filled));
        });
        if (got == 0)
            break;
        filled += got;
    }
    text.resize(filled);
    return text;
}

void FileDescriptor::truncate() const {
    retrying([&] { return ::ftruncate(m_descriptor, 0); });
}

} // namespace kp
