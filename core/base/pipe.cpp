#include "core/base/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

namespace kp {

Pipe::Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throwErrno();
    readingEnd = FileDescriptor(ends[0]);
    writingEnd = FileDescriptor(ends[1]);
}

std::size_t Pipe::offer(ByteView bytes) const {
    std::size_t written = 0;
    // A pipe that polls as writable has room for PIPE_BUF bytes.
    for (pollfd room{writingEnd.get(), POLLOUT, 0}; written < bytes.size() && ::poll(&room, 1, 0) > 0;) {
        const ByteView part = bytes.subspan(written, std::min<std::size_t>(bytes.size() - written, PIPE_BUF));
        writingEnd.writeAll(part);
        written += part.size();
    }
    return written;
}

void waitForAny(std::initializer_list<const FileDescriptor*> sources, std::chrono::milliseconds patience) {
    std::vector<pollfd> requests;
    for (const FileDescriptor* source : sources)
        requests.push_back({source->get(), POLLIN, 0});
    if (::poll(requests.data(), requests.size(), static_cast<int>(patience.count())) < 0 && errno != EINTR)
        throwErrno();
}

} // namespace kp
