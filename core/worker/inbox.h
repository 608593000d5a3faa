#pragma once

#include "core/base/this_process.h"
#include "core/worker/protocol.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace kp {

/// Reads a worker's requests on a thread of its own, so that a Cancel or the end of the input is noticed during a
/// compile or a kernel. It ends the process when the input ends.
class Inbox {
public:
    struct Job {
        protocol::Request request;
        std::stop_token stop;
    };

    explicit Inbox(const StandardStreams& streams);

    /// The job's buffers fetch a file's contents from the client, for the thread that handles the jobs.
    Job take();

private:
    [[noreturn]] void readUntilEnd();
    void receive(const protocol::DataPart& part);
    void fetch(const protocol::NeedData& need, std::span<std::uint8_t> target);

    const StandardStreams& m_streams;
    std::mutex m_mutex;
    std::condition_variable m_arrived;
    std::deque<Job> m_jobs;
    std::uint64_t m_jobInHand = 0;
    std::span<std::uint8_t> m_awaited; ///< Where the next DataPart goes.
    std::optional<std::string> m_dataProblem;
    std::thread m_reader;
};

} // namespace kp
