#pragma once

#include <functional>
#include <future>
#include <stop_token>

namespace kp {

/// Work on a thread of its own, which is told to stop when its owner is, and when this goes. Going waits for it.
template <typename Result>
class BackgroundTask {
public:
    template <typename Work>
    BackgroundTask(Work work, const std::stop_token& ownersStop)
        : m_forwardStop(ownersStop, [this] { m_stop.request_stop(); }),
          m_result(std::async(std::launch::async, std::move(work), m_stop.get_token())) {}
    BackgroundTask(const BackgroundTask&) = delete;
    BackgroundTask& operator=(const BackgroundTask&) = delete;
    ~BackgroundTask() { m_stop.request_stop(); }

    /// Waits, and throws what the work threw.
    const Result& get() const { return m_result.get(); }

private:
    std::stop_source m_stop;
    std::stop_callback<std::function<void()>> m_forwardStop;
    std::shared_future<Result> m_result;
};

} // namespace kp
