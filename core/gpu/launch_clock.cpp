#include "core/gpu/launch_clock.h"

namespace kp {
namespace {

class CuptiClock : public LaunchClock {
public:
    CuptiClock(const CuptiTracer& tracer, CuptiTracer::Mode mode) : m_session(tracer, mode) {}

    void enqueue(GpuLaunch& launch) override {
        launch.enqueue();
        ++m_launches;
    }

    std::vector<double> takeDurations() override {
        KP_CUDA(cuCtxSynchronize, );
        std::vector<double> durations = m_session.takeDurations();
        if (const std::size_t launches = std::exchange(m_launches, 0); durations.size() != launches)
            throw systemFailure("it recorded {} of {} launches.", durations.size(), launches);
        return durations;
    }

private:
    CuptiTracer::Session m_session;
    std::size_t m_launches = 0;
};

class EventClock : public LaunchClock {
public:
    explicit EventClock(ServiceKernels& services) : m_services(services) {}

    void expectWork(std::size_t operations) override {
        // The driver blocks once its queue is full, and nothing leaves the queue while the stream is held.
        constexpr std::size_t mostQueued = 200;
        if (m_queued + operations > mostQueued)
            drain();
        m_queued += operations;
    }

    void enqueue(GpuLaunch& launch) override {
        expectWork(4);
        while (m_events.size() < m_recorded + 2)
            m_events.push_back(createEvent());
        if (!m_hold)
            m_hold.emplace(m_services);
        KP_CUDA(cuEventRecord, m_events[m_recorded++].get(), nullptr);
        launch.enqueue();
        KP_CUDA(cuEventRecord, m_events[m_recorded++].get(), nullptr);
    }

    std::vector<double> takeDurations() override {
        drain();
        return std::exchange(m_durations, {});
    }

private:
    void drain() {
        m_hold.reset();
        KP_CUDA(cuCtxSynchronize, );
        for (std::size_t index = 0; index < m_recorded; index += 2) {
            float milliseconds = 0;
            KP_CUDA(cuEventElapsedTime, &milliseconds, m_events[index].get(), m_events[index + 1].get());
            m_durations.push_back(1000.0 * milliseconds);
        }
        m_recorded = 0;
        m_queued = 0;
    }

    ServiceKernels& m_services;
    std::vector<EventHandle> m_events;
    std::optional<ServiceKernels::Hold> m_hold;
    std::size_t m_recorded = 0;
    std::size_t m_queued = 0;
    std::vector<double> m_durations;
};

} // namespace

std::unique_ptr<LaunchClock> makeCuptiClock(const CuptiTracer& tracer, CuptiTracer::Mode mode) {
    return std::make_unique<CuptiClock>(tracer, mode);
}

std::unique_ptr<LaunchClock> makeEventClock(ServiceKernels& services) {
    return std::make_unique<EventClock>(services);
}

} // namespace kp
