#include "core/worker/inbox.h"
#include "core/worker/supervisor.h"

#include <cstdio>

namespace kp {

Inbox::Inbox(const StandardStreams& streams) : m_streams(streams), m_reader([this] { readUntilEnd(); }) {}

Inbox::Job Inbox::take() {
    std::unique_lock lock(m_mutex);
    m_arrived.wait(lock, [this] { return !m_jobs.empty(); });
    Job job = std::move(m_jobs.front());
    m_jobs.pop_front();
    m_jobInHand = job.request.id;
    protocol::forEachSpec(job.request.body, [this](BufferSpec& spec) {
        spec.data.read = [this, id = spec.data.id, size = spec.element.size](std::uint64_t first,
                                                                             std::span<std::uint8_t> target) {
            fetch({id, first, size, target.size() / size}, target);
        };
    });
    return job;
}

void Inbox::fetch(const protocol::NeedData& need, std::span<std::uint8_t> target) {
    if (target.empty())
        return;
    std::unique_lock lock(m_mutex);
    m_awaited = target;
    protocol::send(m_streams.output, protocol::Reply{m_jobInHand, need});
    m_arrived.wait(lock, [this] { return m_awaited.empty(); });
    if (const auto problem = std::exchange(m_dataProblem, std::nullopt))
        throw badInput("{}", *problem);
}

void Inbox::receive(const protocol::DataPart& part) {
    const std::scoped_lock lock(m_mutex);
    if (part.bytes > m_awaited.size())
        throw systemFailure("The client sent data that was not asked for.");
    if (!m_streams.input.readAll(m_awaited.first(part.bytes)))
        std::_Exit(0);
    m_dataProblem = part.problem;
    m_awaited = m_awaited.subspan(part.problem ? m_awaited.size() : part.bytes);
    if (m_awaited.empty())
        m_arrived.notify_one();
}

/// Exits without unwinding: that is the only way to end a kernel, and nothing here needs saving.
void Inbox::readUntilEnd() {
    try {
        std::stop_source latest;
        unsigned leaseSeconds = 0;
        while (auto request = protocol::receiveRequest(m_streams.input)) {
            if (std::holds_alternative<protocol::Cancel>(request->body)) {
                latest.request_stop();
            } else if (const auto* part = std::get_if<protocol::DataPart>(&request->body)) {
                receive(*part);
            } else if (const auto* lease = std::get_if<protocol::KeepAlive>(&request->body)) {
                leaseSeconds = lease->seconds;
            } else if (std::holds_alternative<protocol::Restart>(request->body)) {
                restartSupervised();
            } else {
                latest = std::stop_source();
                const std::scoped_lock lock(m_mutex);
                m_jobs.push_back({std::move(*request), latest.get_token()});
                m_arrived.notify_one();
            }
            if (leaseSeconds != 0)
                endUnlessRenewed(leaseSeconds);
        }
        std::_Exit(0);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        std::_Exit(2);
    }
}

} // namespace kp
