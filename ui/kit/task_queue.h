#pragma once

#include "core/base/error.h"

#include <QObject>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace kp::ui {

/// A kind of request of which only the newest matters. Its token both stops the work and drops a late answer.
class LatestRequest {
public:
    LatestRequest() = default;
    LatestRequest(const LatestRequest&) = delete;
    LatestRequest& operator=(const LatestRequest&) = delete;
    ~LatestRequest() { cancel(); }

    /// Cancels the earlier request and starts another.
    std::stop_token renew() {
        cancel();
        m_source = {};
        return token();
    }
    std::stop_token token() const { return m_source.get_token(); }
    void cancel() { m_source.request_stop(); }

private:
    std::stop_source m_source;
};

/// Runs blocking work in order on one thread of its own, and answers on the thread that made it.
/// Destroying it waits for the work in hand and drops the rest.
class TaskQueue {
public:
    using Failed = std::function<void(const Error&)>;

    TaskQueue();

    /// Calls `done` with what `work` returns, or `failed` with what it throws; neither once `request` is stopped.
    template <typename Task, typename Done>
    void post(const std::stop_token& request, Task work, Done done, Failed failed = logFailure) {
        enqueue({request,
                 [work = std::move(work), done = std::move(done)]() mutable -> Answer {
                     if constexpr (std::is_void_v<decltype(work())>) {
                         work();
                         return done;
                     } else {
                         return
                             [done, result = std::make_shared<decltype(work())>(work())] { done(std::move(*result)); };
                     }
                 },
                 std::move(failed)});
    }

    /// For work that has no answer. A failure is logged.
    void post(const std::stop_token& request, std::function<void()> work);

private:
    using Answer = std::function<void()>;
    struct Job {
        std::stop_token request;
        std::function<Answer()> work;
        Failed failed;
    };

    static void logFailure(const Error& failure);
    static Answer perform(const Job& job);
    void enqueue(Job job);
    void serve(const std::stop_token& closing);

    QObject m_receiver;
    std::mutex m_mutex;
    std::condition_variable_any m_hasJobs;
    std::deque<Job> m_jobs;
    std::jthread m_thread;
};

} // namespace kp::ui
