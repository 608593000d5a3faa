#include "core/cache/foreign/reader_pool.h"

#include "core/base/this_process.h"

namespace kp::foreign {

std::size_t ReaderPool::usualSize() {
    // Beyond this, the one thread that lists folders cannot keep the others busy.
    constexpr unsigned most = 8;
    return std::min(usableCores(), most);
}

std::future<Findings> ReaderPool::submit(Job job) {
    if (!std::exchange(m_hasStarted, true))
        startThreads();
    std::future<Findings> findings = job.get_future();
    {
        const std::scoped_lock lock(m_mutex);
        m_jobs.push_back(std::move(job));
    }
    m_hasJobs.notify_one();
    return findings;
}

void ReaderPool::helpUntilReady(const std::future<Findings>& findings) {
    while (findings.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
        if (Job job = takeJob(); job.valid())
            job(ownContext());
        else
            findings.wait();
    }
}

void ReaderPool::startThreads() {
    m_threads.reserve(size());
    try {
        for (ReadContext& context : m_contexts.subspan(1))
            m_threads.emplace_back([this, &context](const std::stop_token& stop) { serve(context, stop); });
    } catch (const std::system_error&) { // At a limit on threads, fewer do the same work.
    }
}

void ReaderPool::serve(ReadContext& context, const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        if (Job job = takeJob(); job.valid()) {
            job(context);
        } else {
            std::unique_lock lock(m_mutex);
            m_hasJobs.wait(lock, stop, [this] { return !m_jobs.empty(); });
        }
    }
}

ReaderPool::Job ReaderPool::takeJob() {
    const std::scoped_lock lock(m_mutex);
    if (m_jobs.empty())
        return {};
    Job job = std::move(m_jobs.front());
    m_jobs.pop_front();
    return job;
}

} // namespace kp::foreign
