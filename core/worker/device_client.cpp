#include "core/worker/device_client.h"

#include "core/base/log.h"

namespace kp {

DeviceList DeviceClient::listDevices(const std::stop_token& stop) {
    if (!m_worker.isRunning())
        m_open.reset();
    auto devices = m_worker.call<DeviceList>(protocol::ListDevices(), {}, {stop});
    if (devices.gpus.empty())
        m_worker.end();
    return devices;
}

void DeviceClient::open(const DeviceInfo& device, const std::stop_token& stop) {
    const protocol::OpenDevice request{device.kind, device.index};
    if (m_worker.isRunning() && m_open == request)
        return;
    if (std::exchange(m_open, std::nullopt))
        m_worker.end();
    try {
        m_worker.call<protocol::Done>(request, {}, {stop});
    } catch (const Error&) {
        m_worker.end();
        throw;
    }
    m_open = request;
}

Finding DeviceClient::timeOut(const WorkerTimedOut& event) const {
    if (!event.wasKernelRunning())
        throw Error(event);
    log::warning("A kernel outlasted its time-out of {} s", m_patience.forKernel.count());
    return {FindingKind::TimedOut,
            fmt::format("The kernel was still running at the time-out of {} s, and was stopped. Look for a loop that "
                        "never ends, or raise the time-out.",
                        m_patience.forKernel.count())};
}

RunResult DeviceClient::launch(const LaunchPlan& plan, const RunControl& control) {
    try {
        auto result = callOpenDevice<RunResult>(plan, m_patience, control);
        if (!result.isCompleted && !result.simulation)
            m_worker.end();
        return result;
    } catch (const WorkerTimedOut& event) {
        return {.findings = {timeOut(event)}};
    }
}

TimingResult DeviceClient::measure(const TimingOptions& options, const RunControl& control) {
    try {
        auto result = callOpenDevice<TimingResult>(options, m_patience, control);
        if (result.failure)
            m_worker.end();
        return result;
    } catch (const WorkerTimedOut& event) {
        return {.failure = timeOut(event)};
    }
}

RaceResult DeviceClient::race(std::span<const LaunchPlan> rivals, const TimingOptions& options,
                              const RunControl& control) {
    try {
        auto result =
            callOpenDevice<RaceResult>(protocol::Race{{rivals.begin(), rivals.end()}, options}, m_patience, control);
        if (result.failure)
            m_worker.end();
        return result;
    } catch (const WorkerTimedOut& event) {
        return {.failure = timeOut(event)};
    }
}

Ceilings DeviceClient::measureCeilings(const RunControl& control) {
    return ask<Ceilings>(protocol::MeasureCeilings(), control.stop);
}

void DeviceClient::readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) {
    const BufferLayer layer = moment == Moment::Before ? BufferLayer::Before : BufferLayer::After;
    const auto bytes = ask<Bytes>(protocol::ReadBuffer{buffer, layer, offset, target.size()});
    std::copy_n(bytes.begin(), std::min(bytes.size(), target.size()), target.begin());
}

} // namespace kp
