#include "core/program/confine/output_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>

namespace kp {
namespace {

constexpr int relayPatienceMilliseconds = 20;

bool isSameStream(int first, int second) {
    struct stat one {};
    struct stat other {};
    return ::fstat(first, &one) == 0 && ::fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

/// Never blocks for long, where `text` has at most PIPE_BUF bytes. False where nobody reads any more.
bool writePatiently(int target, std::string_view text, const std::stop_token& stop) {
    while (!text.empty() && !stop.stop_requested()) {
        pollfd room{target, POLLOUT, 0};
        if (::poll(&room, 1, relayPatienceMilliseconds) <= 0)
            continue;
        const auto written = ::write(target, text.data(), text.size());
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
    return true;
}

} // namespace

OutputRelay::OutputRelay(const ChildStreams& targets, std::uint64_t mostBytes)
    : m_streams(targets), m_bytesLeft(mostBytes) {
    m_streams.output = addChannel(targets.output);
    // One pipe keeps the two in order.
    m_streams.errors = isSameStream(targets.output, targets.errors) ? m_streams.output : addChannel(targets.errors);
    m_thread = std::jthread([this](const std::stop_token& stop) { relay(stop); });
}

int OutputRelay::addChannel(int target) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throwErrno();
    m_channels.push_back({FileDescriptor(ends[0]), FileDescriptor(ends[1]), target});
    // The program can open the other end of its pipe through /proc, and take what poll() has announced.
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return ends[1];
}

void OutputRelay::relay(const std::stop_token& stop) {
    sigset_t brokenPipe;
    ::sigemptyset(&brokenPipe);
    ::sigaddset(&brokenPipe, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);

    while (!stop.stop_requested() && !m_hasOverflowed) {
        const bool isLast = m_isFinishing;
        std::array<pollfd, 2> readers{};
        for (std::size_t index = 0; index < m_channels.size(); ++index)
            readers.at(index) = {m_channels[index].reader.get(), POLLIN, 0};
        if (::poll(readers.data(), m_channels.size(), isLast ? 0 : relayPatienceMilliseconds) == 0 && isLast)
            return;
        for (std::size_t index = 0; index < m_channels.size(); ++index) {
            if (readers.at(index).revents != 0)
                passOn(m_channels[index], stop);
        }
    }
}

void OutputRelay::passOn(Channel& channel, const std::stop_token& stop) {
    std::array<char, PIPE_BUF> buffer{};
    const auto count = ::read(channel.reader.get(), buffer.data(), buffer.size());
    if (count < 0)
        return;
    const auto passed = std::min(static_cast<std::uint64_t>(count), m_bytesLeft);
    m_bytesLeft -= passed;
    if (count == 0 || !writePatiently(channel.target, {buffer.data(), passed}, stop))
        channel.reader = {}; // The program finds its pipe broken, as it would have found the target.
    if (passed < static_cast<std::uint64_t>(count))
        m_hasOverflowed = true;
}

void OutputRelay::finish(const std::stop_token& stop) {
    m_isFinishing = true;
    for (Channel& channel : m_channels)
        channel.writer = {};
    const std::stop_callback giveUp(stop, [source = m_thread.get_stop_source()]() mutable { source.request_stop(); });
    if (m_thread.joinable())
        m_thread.join();
}

} // namespace kp
