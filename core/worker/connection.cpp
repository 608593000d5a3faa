#include "core/worker/connection.h"

#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/text.h"

#include <optional>

namespace kp {
namespace {

using Clock = std::chrono::steady_clock;

/// Data ends a wait at once; this only bounds how late a stop or a deadline is noticed.
constexpr std::chrono::milliseconds pollInterval{10};
constexpr std::chrono::seconds greetingPatience{60};

Clock::time_point after(Patience::Seconds time) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

} // namespace

bool WorkerConnection::isRunning() {
    // An idle worker says nothing, so anything to read is the end of its output.
    if (m_process && m_process->connection().waitReadable({}))
        death();
    return m_process != nullptr;
}

Error WorkerConnection::death() {
    Error error = systemFailure("The worker ended unexpectedly ({}).", m_process->finish());
    log::warning("{}", error.what());
    end();
    return error;
}

void WorkerConnection::start(const std::stop_token& stop) {
    m_process = std::make_unique<ChildProcess>(m_command);
    constexpr std::size_t longestGreeting = 200;
    const auto deadline = after(greetingPatience);
    std::string greeting;
    while (!greeting.ends_with('\n') && greeting.size() < longestGreeting && Clock::now() < deadline) {
        if (stop.stop_requested())
            throw cancelled();
        std::uint8_t byte = 0;
        if (!m_process->connection().waitReadable(pollInterval))
            continue;
        if (m_process->connection().readSome({&byte, 1}) == 0)
            throw death();
        greeting += static_cast<char>(byte);
    }
    if (greeting != fmt::format("{}{}\n", protocol::greetingStart, protocol::version)) {
        throw systemFailure("{} is not a worker of this version of Kernelpad: it said {}, and protocol {} is needed.",
                            m_command.front(), quote(trim(greeting)), protocol::version);
    }
}

protocol::ReplyBody WorkerConnection::exchange(protocol::RequestBody request, const Patience& patience,
                                               const RunControl& control) {
    if (control.stop.stop_requested())
        throw cancelled();
    if (std::holds_alternative<LaunchPlan>(request))
        m_sources.clear();
    protocol::forEachSpec(request, [this](const BufferSpec& spec) {
        if (spec.fill == Fill::Data)
            m_sources[spec.data.id] = spec.data.read;
    });
    protocol::ReplyBody reply;
    try {
        if (!isRunning())
            start(control.stop);
        protocol::send(m_process->connection(), protocol::Request{++m_lastId, std::move(request)});
        reply = awaitReply(patience, control);
    } catch (const std::system_error&) {
        throw death();
    } catch (...) { // The conversation is out of step, so this worker is of no more use.
        end();
        throw;
    }
    if (const auto* failure = std::get_if<protocol::Failure>(&reply))
        failure->raise();
    return reply;
}

/// In parts that stay in the processor's cache, so that this side reads the next while the worker takes one.
void WorkerConnection::serve(const protocol::NeedData& need) const {
    constexpr std::uint64_t partBytes = 256U << 10U;
    const FileDescriptor& connection = m_process->connection();
    const auto source = m_sources.find(need.id);
    if (source == m_sources.end() || need.elementBytes == 0 || need.elementBytes > limits::messageBytes)
        throw systemFailure("The worker asked for data that it was not offered.");
    const std::uint64_t partElements = std::max<std::uint64_t>(1, partBytes / need.elementBytes);
    Bytes part;
    for (std::uint64_t done = 0; done < need.count; done += partElements) {
        part.resize(std::min(partElements, need.count - done) * need.elementBytes);
        try {
            source->second(need.firstElement + done, part);
        } catch (const Error& failure) {
            return protocol::send(connection,
                                  protocol::Request{m_lastId, protocol::DataPart{.problem = failure.what()}});
        }
        protocol::send(connection, protocol::Request{m_lastId, protocol::DataPart{part.size()}});
        connection.writeAll(part);
    }
}

protocol::ReplyBody WorkerConnection::awaitReply(const Patience& patience, const RunControl& control) {
    const FileDescriptor& connection = m_process->connection();
    auto deadline = after(patience.forAnswer);
    std::optional<Clock::time_point> cancelDeadline;
    bool isKernelRunning = false;
    for (;;) {
        if (control.stop.stop_requested() && !cancelDeadline) {
            protocol::send(connection, protocol::Request{m_lastId, protocol::Cancel()});
            cancelDeadline = after(patience.afterCancel);
        }
        if (!connection.waitReadable(pollInterval)) {
            if (cancelDeadline && Clock::now() > *cancelDeadline)
                throw cancelled();
            if (Clock::now() > deadline)
                throw WorkerTimedOut(isKernelRunning);
            continue;
        }
        auto reply = protocol::receiveReply(connection);
        if (!reply)
            throw death();
        if (reply->id != m_lastId)
            continue;
        if (const auto* need = std::get_if<protocol::NeedData>(&reply->body)) {
            const Clock::time_point start = Clock::now();
            serve(*need);
            // The wait was this side's own.
            deadline += Clock::now() - start;
            if (cancelDeadline)
                *cancelDeadline += Clock::now() - start;
            continue;
        }
        if (const auto* progress = std::get_if<protocol::Progress>(&reply->body)) {
            control.onProgress(progress->fraction);
            continue;
        }
        const auto* state = std::get_if<protocol::KernelState>(&reply->body);
        if (state == nullptr)
            return std::move(reply->body);
        isKernelRunning = state->isRunning;
        deadline = after(isKernelRunning ? patience.forKernel : patience.forAnswer);
    }
}

} // namespace kp
