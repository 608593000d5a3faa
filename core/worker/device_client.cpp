#include "core/worker/device_client.h"

#include "core/base/log.h"
#include "core/base/parallel.h"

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
    m_stopsKernels = device.can.stopKernels;
    const protocol::OpenDevice request{device.id.kind, device.id.index};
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

void DeviceClient::setTimeout(double seconds) {
    // Where the device keeps the time-out itself, ending its worker is only a last resort.
    constexpr double graceSeconds = 5;
    m_patience.forKernel = Patience::Seconds(seconds + (m_stopsKernels ? graceSeconds : 0));
}

std::optional<DeviceAddress> DeviceClient::allocate(const Allocation& allocation) {
    const auto range = ask<std::optional<DeviceRange>>(allocation);
    return range ? std::optional(range->address) : std::nullopt;
}

void DeviceClient::free(DeviceAddress allocation) {
    ask<protocol::Done>(protocol::FreeMemory{allocation});
}

void DeviceClient::write(DeviceAddress target, ByteView bytes) {
    forEachBatch(bytes.size(), 1, {}, [&](std::uint64_t first, std::uint64_t count) {
        const ByteView part = bytes.subspan(first, count);
        ask<protocol::Done>(protocol::WriteMemory{target + first, {part.begin(), part.end()}});
    });
}

void DeviceClient::read(DeviceAddress source, std::span<std::uint8_t> target) {
    forEachBatch(target.size(), 1, {}, [&](std::uint64_t first, std::uint64_t count) {
        const auto part = ask<Bytes>(protocol::ReadMemory{{source + first, count}});
        std::copy_n(part.begin(), std::min(part.size(), count), &target[first]);
    });
}

ModuleId DeviceClient::load(const ModuleImage& image) {
    return ask<ModuleId>(image);
}

std::optional<DeviceRange> DeviceClient::findVariable(ModuleId module, const std::string& symbol) {
    return ask<std::optional<DeviceRange>>(protocol::FindVariable{module, symbol});
}

TextureHandle DeviceClient::createTexture(const TextureImage& image) {
    return ask<TextureHandle>(image);
}

Bytes DeviceClient::encodeTensorMap(const TensorMap& map) {
    return ask<Bytes>(map);
}

void DeviceClient::destroyTexture(TextureHandle texture) {
    ask<protocol::Done>(protocol::DestroyTexture{texture});
}

RunResult DeviceClient::launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                               const RunControl& control) {
    return runKernels(protocol::LaunchKernel{module, launch, simulation}, control);
}

RunResult DeviceClient::launch(const LaunchPlan& plan, const RunControl& control) {
    return runKernels(plan, control);
}

RunResult DeviceClient::runKernels(protocol::RequestBody request, const RunControl& control) {
    try {
        auto result = callOpenDevice<RunResult>(std::move(request), m_patience, control);
        if (!result.isCompleted && !m_stopsKernels)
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

RaceResult DeviceClient::race(std::span<const LaunchPlan> others, const TimingOptions& options,
                              const RunControl& control) {
    try {
        auto result =
            callOpenDevice<RaceResult>(protocol::Race{{others.begin(), others.end()}, options}, m_patience, control);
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

CounterReadings DeviceClient::readCounters(const CounterRequest& request, const RunControl& control) {
    try {
        return callOpenDevice<CounterReadings>(request, m_patience, control);
    } catch (const WorkerTimedOut& event) {
        throw systemFailure("{}", timeOut(event).message);
    }
}

void DeviceClient::readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) {
    const BufferLayer layer = moment == Moment::Before ? BufferLayer::Before : BufferLayer::After;
    const auto bytes = ask<Bytes>(protocol::ReadBuffer{buffer, layer, offset, target.size()});
    std::copy_n(bytes.begin(), std::min(bytes.size(), target.size()), target.begin());
}

} // namespace kp
