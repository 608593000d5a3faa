#include "core/worker/connection.h"

#include "core/base/limits.h"
#include "core/base/log.h"

#include <optional>

namespace kp {
namespace {

using Clock = std::chrono::steady_clock;

/// Data ends a wait at once; this only bounds how late a stop or a deadline is noticed.
constexpr std::chrono::milliseconds pollInterval{10};

Clock::time_point after(Patience::Seconds time) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

} // namespace

bool WorkerConnection::isRunning() {
    // An idle worker says nothing, so anything to read is the end of its output.
    if (m_link && m_link->isGreeted() && m_link->connection().waitReadable({}))
        death();
    return m_link && m_link->isGreeted();
}

void WorkerConnection::end() {
    if (!m_link || !m_address.isRemote())
        return m_link.reset();
    try {
        if (m_link->isGreeted())
            m_link->restartWorker();
    } catch (const std::system_error&) {
        m_link.reset();
    }
}

/// Ctrl-C reaches ssh too, which is then no loss to report.
Error WorkerConnection::death(const std::stop_token& stop) {
    const Error error = std::exchange(m_link, nullptr)->death();
    log::warning("{}", error.what());
    return m_address.isRemote() && stop.stop_requested() ? cancelled() : error;
}

void WorkerConnection::start(const std::stop_token& stop) {
    // A link whose worker was restarted may have been lost since, and is then made anew.
    for (bool isNew = !m_link;; isNew = true) {
        try {
            if (isNew)
                m_link = std::make_unique<WorkerLink>(m_address);
            return m_link->awaitGreeting(stop);
        } catch (const std::system_error&) {
            const Error error = death(stop);
            if (isNew)
                throw Error(error);
        } catch (const Error& error) {
            if (!isNew && error.kind() == ErrorKind::Cancelled)
                throw;
            m_link.reset();
            if (isNew)
                throw;
        }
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
        m_link->send({++m_lastId, std::move(request)});
        reply = awaitReply(patience, control);
    } catch (const std::system_error&) {
        throw death(control.stop);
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
            return m_link->send({m_lastId, protocol::DataPart{.problem = failure.what()}});
        }
        m_link->send({m_lastId, protocol::DataPart{part.size()}}, part);
    }
}

protocol::ReplyBody WorkerConnection::awaitReply(const Patience& patience, const RunControl& control) {
    const FileDescriptor& connection = m_link->connection();
    auto deadline = after(patience.forAnswer);
    std::optional<Clock::time_point> cancelDeadline;
    bool isKernelRunning = false;
    for (;;) {
        if (control.stop.stop_requested() && !cancelDeadline) {
            m_link->send({m_lastId, protocol::Cancel()});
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
            throw death(control.stop);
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
