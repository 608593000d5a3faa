#pragma once

#include "core/base/child_process.h"
#include "core/worker/protocol.h"

#include <chrono>
#include <mutex>
#include <thread>

namespace kp {

/// Is told what a remote device has to say before it is ready, a line at a time, on the thread that waits for it.
using NoticeSink = std::function<void(const std::string& line)>;

/// Starts the last sentence of an error that a copy of this kpad on the host would cure.
inline constexpr std::string_view installAdvice = "Copy this one there with";

/// How to reach a worker.
struct WorkerAddress {
    std::vector<std::string> command;
    std::string remoteName;            ///< Empty for a worker on this machine.
    std::chrono::seconds mostWait{60}; ///< For its greeting, which includes any time in a queue.
    /// A remote worker ends by itself after this long without a word from its client.
    std::chrono::seconds lease{60};
    NoticeSink onNotice = [](const std::string&) {};

    bool isRemote() const { return !remoteName.empty(); }
};

/// The process that is, or leads to, a worker. Nothing of it outlives this object.
class WorkerLink {
public:
    /// The address must outlive it.
    explicit WorkerLink(const WorkerAddress& address);
    WorkerLink(const WorkerLink&) = delete;
    WorkerLink& operator=(const WorkerLink&) = delete;
    ~WorkerLink();

    bool isGreeted() const { return m_isGreeted; }
    /// Passes over whatever comes first, such as a login's banner. Throws Error unless a worker of this version greets.
    void awaitGreeting(const std::stop_token& stop);
    /// Has the far side replace its worker, which keeps the login and the place in a queue. A greeting follows.
    void restartWorker();

    void send(const protocol::Request& request, ByteView following = {});
    const FileDescriptor& connection() const { return m_process.connection(); }
    /// Says why the worker is gone.
    Error death();

private:
    void passOnErrors();
    void requireThisVersion(std::string_view greeting) const;
    void renewLease(const std::stop_token& stop);
    void windUp();

    const WorkerAddress& m_address;
    ChildProcess m_process;
    bool m_isGreeted = false;
    bool m_wasEverGreeted = false;
    std::size_t m_errorBytesPassedOn = 0;
    std::mutex m_sending;
    std::jthread m_leaseKeeper;
};

} // namespace kp
