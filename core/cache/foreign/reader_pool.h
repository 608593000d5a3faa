#pragma once

#include "core/cache/foreign/batch_reader.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

namespace kp::foreign {

/// Threads that read entries, each with a context of its own. The thread that gives out the jobs has the first context,
/// and joins in whenever it would wait. The others start with the first job.
class ReaderPool {
public:
    using Job = std::packaged_task<Findings(ReadContext&)>;

    /// One for each core that is worth using.
    static std::size_t usualSize();

    explicit ReaderPool(std::span<ReadContext> contexts) : m_contexts(contexts) {}

    std::size_t size() const { return m_contexts.size(); }
    ReadContext& ownContext() const { return m_contexts.front(); }

    std::future<Findings> submit(Job job);
    void helpUntilReady(const std::future<Findings>& findings);

private:
    void startThreads();
    void serve(ReadContext& context, const std::stop_token& stop);
    /// Gives one that is not valid where none waits.
    Job takeJob();

    std::span<ReadContext> m_contexts;
    std::mutex m_mutex;
    std::condition_variable_any m_hasJobs;
    std::deque<Job> m_jobs;
    bool m_hasStarted = false;
    std::vector<std::jthread> m_threads;
};

} // namespace kp::foreign
