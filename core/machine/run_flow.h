#pragma once

#include "core/device/device.h"
#include "core/device/result_keeper.h"
#include "core/project/project_launch.h"
#include "core/worker/environment.h"

namespace kp {

class DeviceClient;
class LaunchRefused;

/// A device's refusal, as a mistake in the field that it concerns.
SetupError asSetupError(const LaunchRefused& refused);

/// Adds what the simulator needs to a plan of this build. `debugTwin` may be null.
/// Throws Error for a CUBIN that came without PTX.
void prepareSimulation(LaunchPlan& plan, const SimulationOptions& options, const Build& build, const Build* debugTwin);

/// Picks by "auto", "cpu", "gpu", "gpu:N" or part of a GPU's name; "auto" is the simulator where there is no GPU.
/// Throws Error, saying what is missing or what there is.
DeviceInfo chooseDevice(const DeviceList& devices, std::string_view choice);

/// Running, with a worker that stays warm and is replaced after a fault, a time-out or a stop. The simulator has a
/// worker of its own, so that a check does not cost the GPU its context.
/// Every call blocks, and one thread uses it at a time.
class RunFlow {
public:
    explicit RunFlow(const Environment& environment);
    ~RunFlow();

    const Environment& environment() const { return m_environment; }
    /// Never throws for a missing driver or GPU; the list says what is wrong.
    DeviceList listDevices();
    /// Those of a remote device, to which it connects. Throws Error where it cannot.
    DeviceList listDevicesOf(const std::string& host, const std::stop_token& stop = {});
    /// Takes over the other's link to this remote device.
    void takeHost(RunFlow& other, const std::string& host);
    /// Ends the link to each remote device but this one, which gives their places in a queue back.
    void keepOnlyHost(const std::string& host);

    /// Creates the device's context, so that the next launch does not wait for that.
    void warmUp(const DeviceInfo& device, const std::stop_token& stop = {});

    /// The device itself, for a client that brings no plan. A fault, a time-out or a stop may cost it its memory.
    Device& open(const DeviceInfo& device, double timeoutSeconds, const std::stop_token& stop = {});

    /// One launch on fresh inputs. A fault or a time-out is a result. A launch that the device cannot take throws
    /// Error, naming the limit; so does a stop.
    RunResult launch(
        const DeviceInfo& device, LaunchPlan plan, double timeoutSeconds, const std::stop_token& stop = {},
        const ProgressSink& onProgress = [](double) {});

    /// Times the last completed launch on a GPU, which takes up to about a second for a short kernel.
    TimingResult measure(const TimingOptions& options, const std::stop_token& stop = {});

    /// Times it in turns with these others. The first of the result's times are its own.
    RaceResult race(std::span<const LaunchPlan> others, const TimingOptions& options, const std::stop_token& stop = {});
    Ceilings measureCeilings(const DeviceInfo& device, const std::stop_token& stop = {});
    /// Of the last completed launch on a GPU, as PlanRunner::readCounters() gives them.
    CounterReadings readCounters(const CounterRequest& request, const std::stop_token& stop = {});

    // These work on the buffers of the last completed launch, where they lie; ResultKeeper has the details.
    // They throw Error once the buffers are gone, as after a stop.
    CheckOutcome check(const CheckPlan& plan, const std::stop_token& stop = {});
    void keepResults(const std::string& id, const std::stop_token& stop = {});
    Bytes readElements(std::size_t buffer, std::uint64_t first, std::uint64_t count,
                       BufferLayer layer = BufferLayer::After);
    ValueSummary summarize(const BufferView& view, std::size_t mostBins, const std::stop_token& stop = {});
    std::vector<double> thumbnail(const BufferView& view, const Viewport& viewport, const std::stop_token& stop = {});
    /// In the format of the file's ending. Gives a remark where a picture could not keep the values.
    std::string saveBuffer(std::size_t buffer, const fs::path& file);

    void writeNpy(std::size_t buffer, const std::function<void(ByteView)>& write);
    /// Whether the device still has what keepResults() gave this id.
    bool holdsResults(const DeviceInfo& device, const std::string& id, const std::stop_token& stop = {});
    /// Has the device keep results that it did not compute.
    void giveResults(const DeviceInfo& device, const std::string& id, GivenResults results,
                     const std::stop_token& stop = {});

private:
    DeviceClient& clientFor(const DeviceInfo& device);
    DeviceClient& clientOf(const std::string& host);
    const BufferSpec& lastBuffer(std::size_t buffer) const;

    Environment m_environment;
    std::unique_ptr<DeviceClient> m_gpu;
    std::unique_ptr<DeviceClient> m_simulator;
    std::map<std::string, std::unique_ptr<DeviceClient>> m_remotes;
    DeviceClient* m_client; ///< That of the last launch.
    std::vector<BufferSpec> m_buffers;
};

} // namespace kp
