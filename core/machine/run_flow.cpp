#include "core/machine/run_flow.h"

#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/data/buffer_file.h"
#include "core/source/return_lines.h"
#include "core/worker/device_client.h"

#include "core/compile/kernel_list.h"
#include "core/device/architecture.h"
#include "core/machine/binary_build.h"
#include "core/machine/gpu_support.h"
#include "core/remote/remote_devices.h"
#include <algorithm>

namespace kp {
namespace {

template <typename Action>
auto blamingFields(const Action& action) {
    try {
        return action();
    } catch (const LaunchRefused& refused) {
        throw asSetupError(refused);
    }
}

/// The build's own target, where that is a choice of the user's. The target of a PTX file is only the oldest that can
/// run it, and no option changes that.
int capabilityToSimulate(const Build& build) {
    const int usual = simulatorInfo().capability;
    const int own = build.target.capability;
    const bool isOldPtxFile = build.target.isPtx && isBinaryBuild(build) && own < usual;
    return isOldPtxFile || findArchitecture(own) == nullptr ? usual : own;
}

DeviceList forCompilerOf(const Environment& environment, DeviceList devices) {
    if (environment.toolkit.found)
        fitToCompiler(devices, environment.toolkit.found->version);
    return devices;
}

} // namespace

SetupError asSetupError(const LaunchRefused& refused) {
    constexpr std::array fields{SetupField::Grid, SetupField::Block, SetupField::Cluster, SetupField::SharedBytes};
    const auto [part, limit, step] = refused.where();
    const SetupError mistake(fields.at(static_cast<std::size_t>(part)), "", refused.what());
    return step == 0 ? mistake : SetupError(SetupField::Step, std::to_string(step + 1), mistake.what());
}

void prepareSimulation(LaunchPlan& plan, const SimulationOptions& options, const Build& build, const Build* debugTwin) {
    if (options.threads > limits::simulatorThreads)
        throw badInput("The simulator was asked for {} threads, but the limit is {}.", options.threads,
                       limits::simulatorThreads);
    if (build.ptx.empty()) {
        throw missing("{} holds only machine code, which needs a GPU of {}. The simulator runs PTX, which a CUBIN "
                      "carries only when it is built with -lineinfo or -G.",
                      build.sourcePath.filename().string(), build.target.name());
    }
    plan.module.cubin.clear();
    plan.module.ptx = build.ptx;
    plan.simulation = {.options = options, .userFiles = {build.sourcePath.string()}};
    for (const fs::path& header : build.headers)
        plan.simulation.userFiles.push_back(header.string());
    plan.simulation.isDebug = build.options.isDebug;
    plan.simulation.capability = capabilityToSimulate(build);
    for (const KernelCall& call : plan.calls) {
        const auto kernel = std::ranges::find(build.kernels, call.launch.symbol, &Kernel::symbol);
        if (kernel != build.kernels.end() && kernel->resources)
            plan.simulation.resources[kernel->symbol] = *kernel->resources;
    }
    if (options.checks && !build.source.empty()) {
        plan.simulation.returnLines = linesThatMayReturn(build.source);
        plan.simulation.castLines = linesWithPointerCasts(build.source);
    }
    if (!options.checks || debugTwin == nullptr)
        return;
    // By name, because a symbol in an anonymous namespace can differ from one build to another.
    DebugTwin twin{debugTwin->ptx};
    const auto pair = [&](const auto& originals, const auto& twins) {
        for (const auto& original : originals) {
            for (const auto& other : twins) {
                if (other.name == original.name)
                    twin.symbols[original.symbol] = other.symbol;
            }
        }
    };
    pair(build.kernels, debugTwin->kernels);
    pair(variablesOf(build.kernels), variablesOf(debugTwin->kernels));
    if (std::ranges::all_of(plan.calls,
                            [&](const KernelCall& call) { return twin.symbols.contains(call.launch.symbol); }))
        plan.simulation.debugTwin = std::move(twin);
}

DeviceInfo chooseDevice(const DeviceList& devices, std::string_view choice) {
    const std::string wanted = toLower(trim(choice));
    if (wanted == "cpu" || (wanted == "auto" && devices.gpus.empty()))
        return simulatorInfo();
    if (devices.gpus.empty())
        throw missing("There is no GPU to run on. {} The device cpu simulates one.", devices.problem);
    std::vector<std::string> names;
    for (const DeviceInfo& gpu : devices.gpus) {
        const std::string label = fmt::format("gpu:{}", gpu.id.index);
        if (wanted == "auto" || wanted == "gpu" || wanted == label || contains(toLower(gpu.name), wanted))
            return gpu;
        names.push_back(fmt::format("{} ({})", label, gpu.name));
    }
    throw Error(wanted.starts_with("gpu:") ? ErrorKind::Missing : ErrorKind::BadInput,
                fmt::format("There is no device {}. This machine has {} and cpu.", quote(choice), join(names, ", ")));
}

RunFlow::RunFlow(const Environment& environment)
    : m_environment(environment),
      m_gpu(std::make_unique<DeviceClient>(WorkerAddress{environment.commandFor(WorkerRole::Run)})),
      m_simulator(std::make_unique<DeviceClient>(WorkerAddress{environment.commandFor(WorkerRole::Run)})),
      m_client(m_gpu.get()) {}

RunFlow::~RunFlow() = default;

DeviceList RunFlow::listDevices() {
    try {
        return forCompilerOf(m_environment, m_gpu->listDevices());
    } catch (const Error& error) {
        return {.problem = error.what()};
    }
}

DeviceList RunFlow::listDevicesOf(const std::string& host, const std::stop_token& stop) {
    DeviceList list = clientOf(host).listDevices(stop);
    for (DeviceInfo& gpu : list.gpus)
        gpu.id.host = host;
    return forCompilerOf(m_environment, std::move(list));
}

void RunFlow::takeHost(RunFlow& other, const std::string& host) {
    keepOnlyHost("");
    m_remotes.insert(other.m_remotes.extract(host));
}

void RunFlow::keepOnlyHost(const std::string& host) {
    std::erase_if(m_remotes, [&](const auto& entry) {
        if (entry.first != host && m_client == entry.second.get()) {
            m_client = m_gpu.get();
            m_buffers.clear();
        }
        return entry.first != host;
    });
}

DeviceClient& RunFlow::clientOf(const std::string& host) {
    if (!m_remotes.contains(host)) {
        WorkerAddress address = RemoteDevices(m_environment.devicesFile).required(host).address();
        address.onNotice = m_environment.onNotice;
        m_remotes[host] = std::make_unique<DeviceClient>(std::move(address));
    }
    return *m_remotes.at(host);
}

DeviceClient& RunFlow::clientFor(const DeviceInfo& device) {
    if (!device.id.host.empty())
        return clientOf(device.id.host);
    return device.id.kind == DeviceKind::Simulator ? *m_simulator : *m_gpu;
}

void RunFlow::warmUp(const DeviceInfo& device, const std::stop_token& stop) {
    clientFor(device).open(device, stop);
}

Device& RunFlow::open(const DeviceInfo& device, double timeoutSeconds, const std::stop_token& stop) {
    validateTimeout(timeoutSeconds);
    m_buffers.clear();
    m_client = &clientFor(device);
    m_client->open(device, stop);
    m_client->setTimeout(timeoutSeconds);
    return *m_client;
}

RunResult RunFlow::launch(const DeviceInfo& device, LaunchPlan plan, double timeoutSeconds, const std::stop_token& stop,
                          const ProgressSink& onProgress) {
    open(device, timeoutSeconds, stop);
    plan.simulation.timeoutSeconds = timeoutSeconds;
    RunResult result = blamingFields([&] { return m_client->launch(plan, {.stop = stop, .onProgress = onProgress}); });
    if (result.isCompleted)
        m_buffers = plan.buffers;
    for (const Finding& finding : result.findings)
        log::warning("{} on {}: {}", plan.first().symbol, device.name, finding.message);
    return result;
}

TimingResult RunFlow::measure(const TimingOptions& options, const std::stop_token& stop) {
    return m_client->measure(options, {stop});
}

const BufferSpec& RunFlow::lastBuffer(std::size_t buffer) const {
    if (buffer >= m_buffers.size())
        throw badInput("The buffers of the last run are gone. Run the kernel again.");
    return m_buffers[buffer];
}

RaceResult RunFlow::race(std::span<const LaunchPlan> others, const TimingOptions& options,
                         const std::stop_token& stop) {
    return blamingFields([&] { return m_client->race(others, options, {stop}); });
}

Ceilings RunFlow::measureCeilings(const DeviceInfo& device, const std::stop_token& stop) {
    clientFor(device).open(device, stop);
    return clientFor(device).measureCeilings({stop});
}

CounterReadings RunFlow::readCounters(const CounterRequest& request, const std::stop_token& stop) {
    return m_client->readCounters(request, {stop});
}

CheckOutcome RunFlow::check(const CheckPlan& plan, const std::stop_token& stop) {
    return m_client->ask<CheckOutcome>(plan, stop);
}

void RunFlow::keepResults(const std::string& id, const std::stop_token& stop) {
    m_client->ask<protocol::Done>(protocol::KeepResults{id}, stop);
}

void RunFlow::giveResults(const DeviceInfo& device, const std::string& id, GivenResults results,
                          const std::stop_token& stop) {
    clientFor(device).open(device, stop);
    clientFor(device).ask<protocol::Done>(protocol::KeepResults{id, std::move(results)}, stop);
}

bool RunFlow::holdsResults(const DeviceInfo& device, const std::string& id, const std::stop_token& stop) {
    clientFor(device).open(device, stop);
    return clientFor(device).ask<protocol::Found>(protocol::FindResults{id}, stop).isThere;
}

Bytes RunFlow::readElements(std::size_t buffer, std::uint64_t first, std::uint64_t count, BufferLayer layer) {
    const std::uint64_t size = lastBuffer(buffer).element.size;
    return m_client->ask<Bytes>(protocol::ReadBuffer{buffer, layer, first * size, count * size});
}

ValueSummary RunFlow::summarize(const BufferView& view, std::size_t mostBins, const std::stop_token& stop) {
    return m_client->ask<ValueSummary>(protocol::Summarize{view, mostBins}, stop);
}

std::vector<double> RunFlow::thumbnail(const BufferView& view, const Viewport& viewport, const std::stop_token& stop) {
    const auto bytes = m_client->ask<Bytes>(protocol::MakeThumbnail{view, viewport}, stop);
    std::vector<double> values(bytes.size() / sizeof(double));
    std::copy_n(bytes.begin(), values.size() * sizeof(double), reinterpret_cast<std::uint8_t*>(values.data()));
    return values;
}

void RunFlow::writeNpy(std::size_t buffer, const std::function<void(ByteView)>& write) {
    kp::writeNpy(
        lastBuffer(buffer),
        [&](std::uint64_t first, std::uint64_t count) { return readElements(buffer, first, count); }, write);
}

std::string RunFlow::saveBuffer(std::size_t buffer, const fs::path& file) {
    const auto read = [&](std::uint64_t first, std::uint64_t count) { return readElements(buffer, first, count); };
    return kp::saveBuffer(lastBuffer(buffer), read, file);
}

} // namespace kp
