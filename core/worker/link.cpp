#include "core/worker/link.h"

#include "core/base/log.h"
#include "core/base/text.h"

#include <condition_variable>

namespace kp {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t longestLine = 200;

/// What `srun --label` puts before each line, such as "0: ".
bool isTaskLabel(std::string_view text) {
    return text.size() > 2 && text.ends_with(": ") && text.find_first_not_of(" 0123456789") == text.size() - 2;
}

} // namespace

WorkerLink::WorkerLink(const WorkerAddress& address) : m_address(address), m_process(address.command) {}

WorkerLink::~WorkerLink() {
    if (m_address.isRemote())
        windUp();
}

/// Killing ssh or srun outright would leave a job in the queue, or a session for the host to time out.
void WorkerLink::windUp() {
    m_leaseKeeper.request_stop();
    m_process.closeInput();
    if (!m_wasEverGreeted || !m_process.waitForEnd(2s)) {
        m_process.askToEnd();
        m_process.waitForEnd(3s);
    }
}

void WorkerLink::send(const protocol::Request& request, ByteView following) {
    const std::scoped_lock lock(m_sending);
    protocol::send(connection(), request);
    connection().writeAll(following);
}

void WorkerLink::restartWorker() {
    m_isGreeted = false;
    send({0, protocol::Restart()});
}

void WorkerLink::renewLease(const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    try {
        while (!stop.stop_requested()) {
            send({0, protocol::KeepAlive{static_cast<unsigned>(m_address.lease.count())}});
            never.wait_for(lock, stop, std::chrono::milliseconds(m_address.lease) / 6, [] { return false; });
        }
    } catch (const std::system_error&) { // The next request will find the link broken, and say so.
    }
}

void WorkerLink::passOnErrors() {
    constexpr std::size_t mostBytes = 16U << 10U;
    const std::string fresh = m_process.errors(mostBytes).substr(m_errorBytesPassedOn);
    const std::size_t wholeLines = fresh.rfind('\n') + 1;
    m_errorBytesPassedOn += wholeLines;
    for (const std::string_view line : splitLines(std::string_view(fresh).substr(0, wholeLines))) {
        if (!trim(line).empty())
            m_address.onNotice(fmt::format("{}: {}", m_address.remoteName, trim(line).substr(0, longestLine)));
    }
}

void WorkerLink::requireThisVersion(std::string_view greeting) const {
    const std::string wanted = fmt::format("{}{}", protocol::greetingStart, protocol::version);
    if (greeting == wanted)
        return;
    if (!m_address.isRemote()) {
        throw systemFailure("{} is not a worker of this version of Kernelpad: it said {}, and protocol {} is needed.",
                            m_address.command.front(), quote(trim(greeting)), protocol::version);
    }
    if (trim(greeting) == wanted) {
        throw missing("The command of {} gives the worker a terminal, which garbles its data. Leave out ssh's -t, or "
                      "srun's --pty.",
                      m_address.remoteName);
    }
    throw missing(
        "{0} has another version of kpad: it speaks protocol {1}, and this one {2}. {3} 'kpad device install {0}'.",
        m_address.remoteName, trim(greeting.substr(protocol::greetingStart.size())), protocol::version, installAdvice);
}

void WorkerLink::awaitGreeting(const std::stop_token& stop) {
    const auto started = std::chrono::steady_clock::now();
    const auto mostWait = m_wasEverGreeted ? m_address.lease : m_address.mostWait;
    const bool tells = m_address.isRemote() && !m_wasEverGreeted;
    bool hasToldOfWait = false;
    std::string line;
    for (;;) {
        throwIfStopped(stop);
        const auto waited = std::chrono::steady_clock::now() - started;
        if (waited > mostWait && m_address.isRemote())
            throw missing("{} did not start a worker within {} s. If it has a queue, allow more with --wait.",
                          m_address.remoteName, mostWait.count());
        if (waited > mostWait)
            requireThisVersion(line.substr(0, longestLine));
        if (!connection().waitReadable(10ms)) {
            if (tells)
                passOnErrors();
            if (tells && waited > 3s && !std::exchange(hasToldOfWait, true))
                m_address.onNotice(fmt::format("Waiting for {} to start a worker.", m_address.remoteName));
            continue;
        }
        std::uint8_t byte = 0;
        if (connection().readSome({&byte, 1}) == 0)
            throw death();
        if (byte != '\n') {
            if (line.size() > 2 * longestLine)
                line.erase(0, longestLine);
            line += static_cast<char>(byte);
        } else if (const std::size_t start = line.find(protocol::greetingStart); start != std::string::npos) {
            if (tells && isTaskLabel(std::string_view(line).substr(0, start))) {
                throw missing("The command of {} numbers the worker's lines, which garbles its data. Leave out srun's "
                              "--label or -l.",
                              m_address.remoteName);
            }
            requireThisVersion(std::string_view(line).substr(start));
            break;
        } else {
            log::warning("{} said before its greeting: {}", m_address.command.front(),
                         tells ? quote(line) : "an old reply");
            line.clear();
        }
    }
    m_isGreeted = true;
    if (m_address.isRemote() && !std::exchange(m_wasEverGreeted, true))
        m_leaseKeeper = std::jthread([this](const std::stop_token& ends) { renewLease(ends); });
}

Error WorkerLink::death() {
    if (!m_address.isRemote())
        return systemFailure("The worker ended unexpectedly ({}).", m_process.finish());
    windUp();
    const std::string account = replaceAll(replaceAll(m_process.finish(), "\r", ""), "\n", " ");
    if (m_wasEverGreeted)
        return missing("The link to {} was lost ({}). The next run connects again.", m_address.remoteName, account);
    if (account.starts_with("exit status 127"))
        return missing("{0} has no kpad ({1}). {2} 'kpad device install {0}'.", m_address.remoteName, account,
                       installAdvice);
    return missing("Cannot reach {} ({}).", m_address.remoteName, account);
}

} // namespace kp
