#pragma once

#include "core/base/child_process.h"

#include <atomic>
#include <thread>

namespace kp {

/// Passes a program's standard output and error on as they come, up to a limit for the two together.
class OutputRelay {
public:
    OutputRelay(const ChildStreams& targets, std::uint64_t mostBytes);

    /// Those to start the program with.
    const ChildStreams& streams() const { return m_streams; }
    bool hasOverflowed() const { return m_hasOverflowed; }

    /// Once the program has ended. Waits until the rest has been passed on, or for the stop.
    void finish(const std::stop_token& stop);

private:
    struct Channel {
        FileDescriptor reader;
        FileDescriptor writer;
        int target = -1;
    };

    int addChannel(int target);
    void relay(const std::stop_token& stop);
    void passOn(Channel& channel, const std::stop_token& stop);

    std::vector<Channel> m_channels;
    ChildStreams m_streams;
    std::uint64_t m_bytesLeft;
    std::atomic<bool> m_hasOverflowed = false;
    std::atomic<bool> m_isFinishing = false;
    std::jthread m_thread;
};

} // namespace kp
