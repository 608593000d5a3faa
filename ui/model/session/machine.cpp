#include "ui/model/session/machine.h"
#include "core/machine/device_choice.h"
#include "core/remote/remote_devices.h"

namespace kp::ui {
namespace {

/// Compiling alone is useful for a target that this device cannot run.
Target targetToCompile(const Project& project, const std::optional<DeviceInfo>& device) {
    try {
        return targetToRun(project, device);
    } catch (const Error&) {
        return targetsFor(project, device).front();
    }
}

} // namespace

Machine::Machine(Environment environment, std::string deviceChoice)
    : m_environment(withNotices(std::move(environment))), m_deviceChoice(std::move(deviceChoice)),
      m_buildFlow(m_environment), m_runFlow(std::make_unique<RunFlow>(m_environment)) {
    m_buildFlow.expectEdits();
    withCompiler(
        {},
        [](BuildFlow& flow) {
            flow.warmUp();
            return flow.supportedTargets();
        },
        [this](std::vector<Target> targets) { adoptTargets(std::move(targets)); },
        [this](const Error& /*failure*/) { adoptTargets({}); });
    withDevice(
        {}, [](RunFlow& flow) { return flow.listDevices(); },
        [this](DeviceList devices) { adoptDevices(std::move(devices)); },
        [this](const Error& failure) { adoptDevices({.problem = failure.what()}); });
}

std::vector<DeviceInfo> Machine::devices() const {
    if (!m_devices)
        return {};
    std::vector<DeviceInfo> all = m_devices->gpus;
    all.push_back(simulatorInfo());
    all.insert(all.end(), m_remoteDevices.begin(), m_remoteDevices.end());
    return all;
}

std::span<const Target> Machine::targets() const {
    return m_targets ? std::span(*m_targets) : std::span<const Target>();
}

std::optional<DeviceInfo> Machine::device() const {
    if (!m_devices)
        return std::nullopt;
    if (const auto remote = std::ranges::find(m_remoteDevices, m_deviceChoice, choiceTextOf);
        remote != m_remoteDevices.end())
        return *remote;
    try {
        return chooseDevice(*m_devices, m_deviceChoice);
    } catch (const Error&) {
        return chooseDevice(*m_devices, "auto");
    }
}

Environment Machine::withNotices(Environment environment) {
    environment.onNotice = [this](const std::string& line) {
        QMetaObject::invokeMethod(
            this, [this, line] { Q_EMIT noticed(QString::fromStdString(line)); }, Qt::QueuedConnection);
    };
    return environment;
}

void Machine::choose(const std::string& choice) {
    const std::vector<DeviceInfo> known = devices();
    const auto chosen = std::ranges::find(known, choice, choiceTextOf);
    if (chosen != known.end() &&
        (chosen->id.host.empty() || chosen->id.host == device().value_or(DeviceInfo()).id.host))
        select(*chosen);
    else
        Q_EMIT connectionWanted(choice);
}

void Machine::select(const DeviceInfo& device) {
    m_deviceChoice = device.id.text();
    m_runQueue.post({}, [this, host = device.id.host] { m_runFlow->keepOnlyHost(host); });
    warmDevice();
    Q_EMIT deviceSelected(m_deviceChoice);
}

std::vector<DeviceInfo> Machine::devicesOfSameModel() const {
    std::vector<DeviceInfo> others = devices();
    const DeviceInfo own = device().value_or(DeviceInfo());
    std::erase_if(others, [&](const DeviceInfo& each) { return !each.isSameModelAs(own) || each.id == own.id; });
    return others;
}

void Machine::setGpuModel(const std::string& name) {
    if (std::exchange(m_gpuModel, name) != name)
        Q_EMIT gpuModelChanged();
}

void Machine::readRemotes() {
    m_remoteNames.clear();
    try {
        const RemoteDevices remotes(m_environment.devicesFile);
        std::ranges::transform(remotes.all(), std::back_inserter(m_remoteNames), &RemoteDevice::name);
    } catch (const std::exception& failure) {
        Q_EMIT noticed(failure.what());
    }
    const std::optional<DeviceInfo> former = device();
    std::erase_if(m_remoteDevices,
                  [this](const DeviceInfo& each) { return std::ranges::count(m_remoteNames, each.id.host) == 0; });
    if (const auto now = device(); former && now && now->id.host != former->id.host)
        select(*now);
    Q_EMIT remotesChanged();
}

void Machine::adoptRemote(const std::string& host, const std::shared_ptr<RunFlow>& link, std::vector<DeviceInfo> found,
                          const std::string& choice) {
    if (found.empty())
        found.emplace_back(simulatorInfo()).id.host = host;
    std::erase_if(m_remoteDevices, [&](const DeviceInfo& each) { return each.id.host == host; });
    m_remoteDevices.insert(m_remoteDevices.end(), found.begin(), found.end());
    m_runQueue.post({}, [this, link, host] { m_runFlow->takeHost(*link, host); });
    const auto chosen = std::ranges::find(found, choice, choiceTextOf);
    select(chosen != found.end() ? *chosen : found.front());
}

void Machine::warmDevice() {
    if (const auto selected = device(); selected && selected->id.host.empty())
        m_runQueue.post({}, [this, info = *selected] { m_runFlow->warmUp(info); });
}

void Machine::stopWorkers(std::function<void()> done) {
    Q_EMIT stoppingWorkers();
    m_buildQueue.post(
        {}, [this] { m_buildFlow.endWorkers(); },
        [this, done = std::move(done)] {
            m_runQueue.post(
                {}, [this] { m_runFlow = std::make_unique<RunFlow>(m_environment); }, done);
        });
}

void Machine::compile(const BuildInput& input, const std::stop_token& request, std::function<void(BuildResult)> done,
                      TaskQueue::Failed failed) {
    withCompiler(
        request,
        [input, chosen = device(), request](BuildFlow& flow) {
            return flow.build(input, targetToCompile(input.project, chosen), request);
        },
        std::move(done), std::move(failed));
}

void Machine::execute(const ShownRun& run, const std::stop_token& request,
                      std::shared_ptr<std::atomic<double>> progress, std::function<void(ShownRun)> checked,
                      std::function<void(ShownRun)> done, TaskQueue::Failed failed) {
    const auto handOver = [this, request, checked = std::move(checked)](const ShownRun& soFar) {
        QMetaObject::invokeMethod(
            this,
            [request, checked, soFar] {
                if (!request.stop_requested())
                    checked(soFar);
            },
            Qt::QueuedConnection);
    };
    withDevice(
        request,
        [this, run, request, progress, handOver](RunFlow& flow) {
            return perform(
                {m_buildFlow, flow}, run, [&](double fraction) { progress->store(fraction); }, handOver, request);
        },
        std::move(done), std::move(failed));
}

void Machine::adoptDevices(DeviceList devices) {
    m_devices = std::move(devices);
    readRemotes();
    warmDevice();
    Q_EMIT devicesFound();
    checkOnceAllIsKnown();
}

void Machine::adoptTargets(std::vector<Target> targets) {
    m_targets = std::move(targets);
    Q_EMIT targetsFound();
    checkOnceAllIsKnown();
}

void Machine::checkOnceAllIsKnown() {
    if (!m_devices || !m_targets)
        return;
    m_buildQueue.post(
        {},
        [this, targets = *m_targets, devices = *m_devices] {
            return checkMachine(m_environment, m_buildFlow, targets, devices);
        },
        [this](std::vector<MachineCheck> checks) {
            m_checks = std::move(checks);
            Q_EMIT checked();
        });
}

} // namespace kp::ui
