#pragma once

#include "core/worker/connection.h"

namespace kp {

/// A device in a worker process. A fault ruins that process, and only its end stops a kernel, so after a fault, a
/// time-out or a stop the worker is ended, and the next call starts another.
class DeviceClient : public Device, public PlanRunner {
public:
    explicit DeviceClient(WorkerAddress address) : m_worker(std::move(address)) {}

    DeviceList listDevices(const std::stop_token& stop = {});
    /// Makes this the device of later calls, and creates its context.
    void open(const DeviceInfo& device, const std::stop_token& stop);
    /// For each launch of the user's kernel; making buffers and loading modules do not count.
    void setTimeout(double seconds);

    std::optional<DeviceAddress> allocate(const Allocation& allocation) override;
    void free(DeviceAddress allocation) override;
    void write(DeviceAddress target, ByteView bytes) override;
    void read(DeviceAddress source, std::span<std::uint8_t> target) override;
    ModuleId load(const ModuleImage& image) override;
    std::optional<DeviceRange> findVariable(ModuleId module, const std::string& symbol) override;
    TextureHandle createTexture(const TextureImage& image) override;
    void destroyTexture(TextureHandle texture) override;
    Bytes encodeTensorMap(const TensorMap& map) override;
    RunResult launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                     const RunControl& control) override;

    RunResult launch(const LaunchPlan& plan, const RunControl& control) override;
    TimingResult measure(const TimingOptions& options, const RunControl& control) override;
    RaceResult race(std::span<const LaunchPlan> others, const TimingOptions& options,
                    const RunControl& control) override;
    Ceilings measureCeilings(const RunControl& control) override;
    CounterReadings readCounters(const CounterRequest& request, const RunControl& control) override;
    void readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) override;

    /// For what the worker's ResultKeeper answers. No kernel runs, so a stop need not cost the buffers.
    template <typename Answer>
    Answer ask(protocol::RequestBody request, const std::stop_token& stop = {}) {
        return callOpenDevice<Answer>(std::move(request), {.afterCancel = Patience::Seconds(5)}, {stop});
    }

private:
    template <typename Answer>
    Answer callOpenDevice(protocol::RequestBody request, const Patience& patience, const RunControl& control) {
        if (!m_worker.isRunning() || !m_open)
            throw badInput("The buffers of the last run are gone. Run the kernel again.");
        try {
            return m_worker.call<Answer>(std::move(request), patience, control);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::System) // The context may be ruined.
                m_worker.end();
            throw;
        }
    }

    RunResult runKernels(protocol::RequestBody request, const RunControl& control);
    Finding timeOut(const WorkerTimedOut& event) const;

    WorkerConnection m_worker;
    Patience m_patience{.afterCancel = Patience::Seconds(0.1)};
    std::optional<protocol::OpenDevice> m_open; ///< Counts only while the worker runs.
    bool m_stopsKernels = false;
};

} // namespace kp
