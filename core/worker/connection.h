#pragma once

#include "core/worker/link.h"

#include <chrono>
#include <memory>

namespace kp {

/// The worker was ended, because a request outlasted its time.
class WorkerTimedOut : public Error {
public:
    explicit WorkerTimedOut(bool wasKernelRunning)
        : Error(ErrorKind::System, "The worker did not answer in time, and was ended."),
          m_wasKernelRunning(wasKernelRunning) {}

    bool wasKernelRunning() const { return m_wasKernelRunning; }

private:
    bool m_wasKernelRunning;
};

struct Patience {
    using Seconds = std::chrono::duration<double>;

    Seconds forAnswer{600};
    Seconds forKernel{600};
    /// How long a cancelled request may take to wind up. Ending a worker is sure, but loses what it keeps warm.
    Seconds afterCancel{1};
};

/// One worker process, started when first needed and again after it has ended.
class WorkerConnection {
public:
    explicit WorkerConnection(WorkerAddress address) : m_address(std::move(address)) {}
    WorkerConnection(const WorkerConnection&) = delete;
    WorkerConnection& operator=(const WorkerConnection&) = delete;
    ~WorkerConnection() = default;

    /// Throws the worker's Error, WorkerTimedOut, or an Error that says how the worker died.
    template <typename Answer>
    Answer call(protocol::RequestBody request, const Patience& patience = {}, const RunControl& control = {}) {
        protocol::ReplyBody reply = exchange(std::move(request), patience, control);
        if (auto* answer = std::get_if<Answer>(&reply))
            return std::move(*answer);
        end();
        throw systemFailure("The worker gave an answer of the wrong kind.");
    }

    /// False too for one that was killed while it was idle.
    bool isRunning();
    /// The link to a remote one stays, if it is sound.
    void end();

private:
    protocol::ReplyBody exchange(protocol::RequestBody request, const Patience& patience, const RunControl& control);
    protocol::ReplyBody awaitReply(const Patience& patience, const RunControl& control);
    void start(const std::stop_token& stop);
    void serve(const protocol::NeedData& need) const;
    Error death(const std::stop_token& stop = {});

    WorkerAddress m_address;
    std::unique_ptr<WorkerLink> m_link;
    std::uint64_t m_lastId = 0;
    /// By DataLink::id, since the last launch began: the worker may ask for what a buffer held before it.
    std::map<std::string, ElementSource> m_sources;
};

} // namespace kp
