#include "ui/kit/task_queue.h"

#include "core/base/log.h"

namespace kp::ui {

TaskQueue::TaskQueue() : m_thread([this](const std::stop_token& closing) { serve(closing); }) {}

void TaskQueue::post(const std::stop_token& request, std::function<void()> work) {
    post(request, std::move(work), [] {});
}

void TaskQueue::logFailure(const Error& failure) {
    log::warning("{}", failure.what());
}

TaskQueue::Answer TaskQueue::perform(const Job& job) {
    try {
        return job.work();
    } catch (const Error& failure) {
        return [failed = job.failed, failure] { failed(failure); };
    } catch (const std::exception& failure) {
        return [failed = job.failed, error = systemFailure("{}", failure.what())] { failed(error); };
    }
}

void TaskQueue::enqueue(Job job) {
    const std::scoped_lock lock(m_mutex);
    m_jobs.push_back(std::move(job));
    m_hasJobs.notify_one();
}

void TaskQueue::serve(const std::stop_token& closing) {
    while (true) {
        std::unique_lock lock(m_mutex);
        m_hasJobs.wait(lock, closing, [this] { return !m_jobs.empty(); });
        if (closing.stop_requested())
            return;
        const Job job = std::move(m_jobs.front());
        m_jobs.pop_front();
        lock.unlock();

        if (job.request.stop_requested())
            continue;
        auto deliver = [request = job.request, answer = perform(job)] {
            if (!request.stop_requested())
                answer();
        };
        QMetaObject::invokeMethod(&m_receiver, std::move(deliver), Qt::QueuedConnection);
    }
}

} // namespace kp::ui
