#pragma once

#include "core/machine/build_flow.h"
#include "core/machine/doctor.h"
#include "ui/kit/task_queue.h"
#include "ui/model/session/shown_run.h"

namespace kp::ui {

/// The compiler and the devices: a thread and a warm worker for each, and what is known about them.
class Machine : public QObject {
    Q_OBJECT

public:
    /// Starts the workers in the background. `deviceChoice` is as for chooseDevice().
    Machine(Environment environment, std::string deviceChoice);

    const Environment& environment() const { return m_environment; }
    bool knowsDevices() const { return m_devices.has_value(); }
    /// These three are empty until the matching signal. The GPUs come first, then the simulator, then those of remote
    /// devices that have answered.
    std::vector<DeviceInfo> devices() const;
    std::span<const Target> targets() const;
    const std::vector<MachineCheck>& checks() const { return m_checks; }

    /// Nothing until devicesFound(). Where the chosen GPU is absent, it is the first GPU or else the simulator.
    std::optional<DeviceInfo> device() const;
    /// Takes a DeviceId::text(), or a remote device's name. For a remote one it only emits connectionWanted().
    void choose(const std::string& choice);
    /// The others that a sweep on device() could spread over.
    std::vector<DeviceInfo> devicesOfSameModel() const;

    /// What the simulator's times are predicted for, as gpuToPredict() takes it.
    const std::string& gpuModel() const { return m_gpuModel; }
    void setGpuModel(const std::string& name);

    const std::vector<std::string>& remoteNames() const { return m_remoteNames; }
    void readRemotes();
    /// Takes over the link, and selects the choice or else the host's first device. Without GPUs, that is its
    /// simulator.
    void adoptRemote(const std::string& host, const std::shared_ptr<RunFlow>& link, std::vector<DeviceInfo> found,
                     const std::string& choice);

    /// Has a worker with a context ready, as is needed again after a fault, a time-out or a stop. Not on a remote
    /// device, where that could mean a queue.
    void warmDevice();
    /// Stops the work in hand, ends every worker, and then calls `done`. They start again when next needed.
    void stopWorkers(std::function<void()> done);

    /// Builds for the chosen device, so only once the devices are known. It answers as TaskQueue::post() does.
    void compile(const BuildInput& input, const std::stop_token& request, std::function<void(BuildResult)> done,
                 TaskQueue::Failed failed);

    /// `progress` is written on the device's thread. `checked` and `done` are called as TaskQueue::post() answers.
    void execute(const ShownRun& run, const std::stop_token& request, std::shared_ptr<std::atomic<double>> progress,
                 std::function<void(ShownRun)> checked, std::function<void(ShownRun)> done, TaskQueue::Failed failed);

    /// For work on another thread, which takes turns with the compiler's.
    BuildFlow& builds() { return m_buildFlow; }

    /// As TaskQueue::post(), with `work` given the BuildFlow.
    template <typename Task, typename Done>
    void withCompiler(const std::stop_token& request, Task work, Done done, TaskQueue::Failed failed) {
        m_buildQueue.post(
            request, [this, work = std::move(work)] { return work(m_buildFlow); }, std::move(done), std::move(failed));
    }

    /// Likewise, with the RunFlow.
    template <typename Task, typename Done>
    void withDevice(const std::stop_token& request, Task work, Done done, TaskQueue::Failed failed) {
        m_runQueue.post(
            request, [this, work = std::move(work)] { return work(*m_runFlow); }, std::move(done), std::move(failed));
    }

Q_SIGNALS:
    void devicesFound();
    void deviceSelected(const std::string& choice);
    void remotesChanged();
    void gpuModelChanged();
    void connectionWanted(const std::string& choice);
    /// What a remote device says while it starts.
    void noticed(const QString& line);
    void targetsFound();
    void checked();
    void stoppingWorkers();

private:
    Environment withNotices(Environment environment);
    void select(const DeviceInfo& device);
    void adoptDevices(DeviceList devices);
    void adoptTargets(std::vector<Target> targets);
    void checkOnceAllIsKnown();

    Environment m_environment;
    std::optional<DeviceList> m_devices;
    std::optional<std::vector<Target>> m_targets;
    std::vector<MachineCheck> m_checks;
    std::string m_deviceChoice;
    std::string m_gpuModel;
    std::vector<std::string> m_remoteNames;
    std::vector<DeviceInfo> m_remoteDevices;
    BuildFlow m_buildFlow;
    std::unique_ptr<RunFlow> m_runFlow; ///< Never null. It is used and replaced only on its own thread.
    // Last, so that their threads end before what they use.
    TaskQueue m_buildQueue;
    TaskQueue m_runQueue;
};

} // namespace kp::ui
