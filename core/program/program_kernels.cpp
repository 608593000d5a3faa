#include "core/program/program_kernels.h"

#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/device/launch_limits.h"
#include "core/device/occupancy.h"
#include "core/program/debug_twins.h"
#include "core/program/memory_watch.h"
#include "core/program/program_run.h"

namespace kp {
namespace {

Dim3 dimensionsOf(const runtime::Shape& shape) {
    return {shape[0], shape[1], shape[2]};
}

cudaError_t errorOf(LaunchLimit limit, CudaVersion runtime) {
    switch (limit) {
    case LaunchLimit::Registers:
        return cudaErrorLaunchOutOfResources;
    case LaunchLimit::Cluster:
        return cudaErrorInvalidClusterSize;
    case LaunchLimit::Residency:
        return cudaErrorCooperativeLaunchTooLarge;
    default: // CUDA 13 gave up the error of its own for a launch's shape.
        return runtime.major < 13 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
    }
}

bool hasFinding(const RunResult& result, FindingKind kind) {
    return std::ranges::count(result.findings, kind, &Finding::kind) > 0;
}

/// Adds what the kernel could not know of memory that its launch was given.
void explainByArgument(Finding& finding, const ProgramAllocation& memory, bool spunInVain) {
    if (finding.kind == FindingKind::UseAfterFree && memory.freedAt && contains(finding.message, memory.description()))
        std::tie(finding.otherFile, finding.otherLine) = std::tie(memory.freedAt->file, memory.freedAt->line);
    if (finding.kind == FindingKind::Deadlock && spunInVain && memory.kind != runtime::MemoryKind::Device) {
        finding.kind = FindingKind::Unsupported;
        finding.message = fmt::format("The kernel waits for a value that none of its threads will write. That is a "
                                      "deadlock, unless the host is to write it, in {} say. The simulator cannot tell, "
                                      "since it ends each launch before the host goes on.",
                                      memory.description());
    }
}

/// One launch whose lines are not known could have run any.
void addLines(ProgramRun& run, const RunResult& result) {
    if (!result.simulation || !result.simulation->lines)
        run.lines.reset();
    else if (run.lines)
        run.lines->add(*result.simulation->lines);
}

/// The simulator goes on from an address that is just outside an array, as a GPU mostly does.
cudaError_t faultOf(const RunResult& result) {
    if (hasFinding(result, FindingKind::Assert))
        return cudaErrorAssert;
    if (hasFinding(result, FindingKind::Misaligned))
        return cudaErrorMisalignedAddress;
    if (result.simulation && result.simulation->usedIllegalAddress)
        return cudaErrorIllegalAddress;
    if (result.isCompleted)
        return cudaSuccess;
    return hasFinding(result, FindingKind::OutOfBounds) ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
}

} // namespace

ProgramKernels::ProgramKernels(Device& device, const ProgramContext& context, ProgramWatch& watch,
                               ProgramMemory& memory)
    : m_device(device), m_context(context), m_watch(watch),
      m_memory(memory), m_simulation{.options = context.request.simulation,
                                     .userFiles = watch.source().userFiles(),
                                     .isDebug = context.build.options.isDebug,
                                     .timeoutSeconds = context.request.timeoutSeconds.value_or(stalledLaunchSeconds),
                                     .progressRenewsTimeout = true,
                                     .capability = context.gpu.capability,
                                     .multiprocessors = context.gpu.multiprocessors} {
    if (context.request.simulation.checks)
        watch.run().lines.emplace();
    if (context.predictedGpu)
        m_follower.emplace(device, m_context, watch.allocations(), m_simulation.userFiles);
}

std::uint64_t ProgramKernels::loadModule(ByteView fatbins, const SourceLine& place) {
    Module module{readDeviceCode(fatbins, m_context.build, m_context.request.sources.files)};
    ModuleImage whole = module.code.image;
    if (m_context.gpu.can.interpretPtx || !whole.target.runsOn(m_context.gpu.capability)) {
        whole.cubin.clear();
        whole.target.isPtx = true;
    }
    if (whole.ptx.empty() && whole.cubin.empty())
        m_watch.refuse("device code that comes without PTX", place);
    if (!m_context.gpu.can.interpretPtx && contains(whole.ptx, "cudaGraphSetConditional"))
        m_watch.refuse("conditional nodes of graphs on a GPU", place);
    module.id = m_device.load(whole);
    m_modules.push_back(std::move(module));
    return m_modules.size() - 1;
}

const ProgramKernels::Module& ProgramKernels::moduleOf(std::uint64_t module) const {
    if (module >= m_modules.size())
        throw CallFailure{cudaErrorInvalidResourceHandle};
    return m_modules[module];
}

const ProgramKernels::FoundKernel& ProgramKernels::found(std::uint64_t kernel) const {
    if (kernel >= m_kernels.size())
        throw CallFailure{cudaErrorInvalidResourceHandle};
    return m_kernels[kernel];
}

std::uint64_t ProgramKernels::findKernel(std::uint64_t module, std::string_view symbol) {
    const Module& holder = moduleOf(module);
    const auto kernel = std::ranges::find(holder.code.kernels, symbol, &Kernel::symbol);
    if (kernel == holder.code.kernels.end()) {
        throw CallFailure{cudaErrorInvalidDeviceFunction,
                          fmt::format("The device's code has no {}.", demangle(std::string(symbol)))};
    }
    m_kernels.push_back({holder, *kernel});
    return m_kernels.size() - 1;
}

const Kernel& ProgramKernels::kernelOf(std::uint64_t kernel) const {
    return found(kernel).kernel;
}

runtime::KernelFacts ProgramKernels::factsOf(std::uint64_t kernel) const {
    const KernelTraits& traits = kernelOf(kernel).traits;
    const KernelResources resources = kernelOf(kernel).resources.value_or(KernelResources());
    const Dim3 cluster = traits.requiredCluster.value_or(Dim3{0, 0, 0});
    const auto mostThreads =
        std::min<std::uint64_t>(architectureOf(m_context.gpu.capability).mostThreadsWith(resources.registers),
                                traits.maxBlock ? traits.maxBlock->volume() : UINT32_MAX);
    return {m_context.build.target.capability,       static_cast<int>(resources.registers),
            static_cast<int>(resources.sharedBytes), static_cast<int>(resources.localBytes),
            static_cast<int>(mostThreads),           {cluster.x, cluster.y, cluster.z}};
}

DeviceAddress ProgramKernels::findVariable(const runtime::FindVariable& request, const std::string& symbol) {
    const ModuleId module = moduleOf(request.module).id;
    ProgramAllocation* known = m_watch.allocations().holding(request.managedAt);
    if (known != nullptr && m_device.hostMemory() != nullptr) {
        m_device.hostMemory()->moveVariable(module, symbol, request.managedAt);
        known->symbol = symbol;
        known->module = module;
        return request.managedAt;
    }
    const std::optional<DeviceRange> variable = m_device.findVariable(module, symbol);
    if (!variable)
        throw CallFailure{cudaErrorInvalidSymbol};
    known = m_watch.allocations().holding(variable->address);
    if (known == nullptr || known->freedAt)
        m_watch.allocations().add({.range = *variable, .name = demangle(symbol), .symbol = symbol, .module = module});
    return variable->address;
}

std::uint32_t ProgramKernels::residentBlocks(const runtime::CountResidentBlocks& request) const {
    const BlockShape shape{{static_cast<std::uint32_t>(request.threads)},
                           static_cast<std::uint32_t>(request.sharedBytes)};
    const KernelResources resources = kernelOf(request.kernel).resources.value_or(KernelResources());
    // Without __launch_bounds__, since a GPU's runtime answers for a size that those forbid too.
    return occupancyOf({architectureOf(m_context.gpu.capability), resources, shape}).blocks;
}

void ProgramKernels::checkLimits(const runtime::Launch& request, const KernelLaunch& call) const {
    const Kernel& kernel = kernelOf(request.kernel);
    const DeviceInfo& gpu = m_context.gpu;
    if (request.sharedBytes > request.mostSharedBytes) {
        throw CallFailure{
            cudaErrorInvalidValue,
            fmt::format("It gives {} {} of dynamic shared memory, but the limit is {}. cudaFuncSetAttribute "
                        "with cudaFuncAttributeMaxDynamicSharedMemorySize can raise that, up to {} with "
                        "the static part.",
                        kernel.label(), counted(request.sharedBytes, "byte"), groupDigits(request.mostSharedBytes),
                        groupDigits(gpu.maxSharedBytesPerBlock))};
    }
    try {
        checkLaunchByArchitecture(call, gpu, kernel.resources.value_or(KernelResources()), request.isCooperative != 0);
    } catch (const LaunchRefused& refused) {
        throw CallFailure{
            errorOf(refused.where().limit, m_context.environment.toolkit.required().version),
            fmt::format("The {} of {} is refused. {}", nameOf(refused.where().part), kernel.label(), refused.what())};
    }
}

std::optional<LaunchRecorder> ProgramKernels::startRecording(const ProgramLaunch& launch, const FoundKernel& found,
                                                             const KernelLaunch& call) {
    const std::optional<RecordRequest>& record = m_context.request.record;
    if (!record || record->launch != launch.number)
        return std::nullopt;
    LaunchMoment moment{launch,
                        call,
                        found.kernel,
                        found.module.code.sources.at(call.symbol),
                        m_context.request.sources,
                        m_context.build.host->isLinkedSeparately,
                        {},
                        m_memory.textures(),
                        m_context.request.device,
                        m_memory.tensorMaps()};
    moment.sources.options = m_context.build.options;
    for (const ProgramAllocation* memory : m_watch.allocations().live()) {
        const bool isReachable = memory->kind == runtime::MemoryKind::Device || m_device.hostMemory() != nullptr;
        if (isReachable)
            moment.memory.push_back({memory->name, memory->range,
                                     memory->module == found.module.id ? memory->symbol : "", memory->lastWriter});
    }
    return std::optional<LaunchRecorder>(std::in_place, m_context.environment, moment, m_device, record->folder,
                                         m_context.stop);
}

RunResult ProgramKernels::runOnDevice(const ProgramLaunch& launch, const Module& module, const KernelLaunch& call) {
    const auto onProgress = [&](double fraction) { m_watch.events().onProgress(launch, fraction); };
    const RunControl control{.stop = m_context.stop, .onProgress = onProgress};
    try {
        if (m_context.twins != nullptr)
            return m_context.twins->launch(module.id, module.code, call, m_simulation, control);
        return m_device.launch(module.id, call, m_simulation, control);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
        return {.findings = {{FindingKind::Unsupported, error.what()}}};
    }
}

void ProgramKernels::placeFinding(Finding& finding, const ProgramLaunch& launch, ByteView parameters, bool spunInVain) {
    finding.setLaunch(launch.number - 1);
    const bool isAtLaunch = finding.line == 0 || (finding.kind == FindingKind::HostPointer && launch.place.line > 0);
    if (isAtLaunch && finding.kind == FindingKind::HostPointer)
        std::tie(finding.otherFile, finding.otherLine) = std::tie(finding.file, finding.line);
    if (isAtLaunch)
        std::tie(finding.file, finding.line) = std::tie(launch.place.file, launch.place.line);
    for (std::size_t at = 0; at + sizeof(DeviceAddress) <= parameters.size(); at += 4) {
        if (const ProgramAllocation* memory = m_watch.allocations().holding(loadRaw<DeviceAddress>(&parameters[at])))
            explainByArgument(finding, *memory, spunInVain);
    }
    const std::string line = isAtLaunch || launch.place.line == 0 ? "" : fmt::format(" on line {}", launch.place.line);
    const bool isElsewhere = !line.empty() && launch.place.file != finding.file;
    finding.message += fmt::format(" That was launch {}, of {}{}{}.", launch.number, shortKernelName(launch.kernel),
                                   line, isElsewhere ? " of " + fs::path(launch.place.file).filename().string() : "");
}

std::span<const std::string> ProgramKernels::doubts() const {
    return m_follower ? m_follower->doubts() : std::span<const std::string>();
}

ProgramKernels::Outcome ProgramKernels::launch(const runtime::Launch& request, ByteView parameters,
                                               const SourceLine& place) {
    const FoundKernel& chosen = found(request.kernel);
    const Kernel& kernel = chosen.kernel;
    KernelLaunch call{kernel.symbol,
                      kernel.traits,
                      dimensionsOf(request.grid),
                      dimensionsOf(request.block),
                      {},
                      static_cast<std::uint32_t>(request.sharedBytes)};
    if (request.cluster[0] != 0)
        call.cluster = dimensionsOf(request.cluster);
    call.traits.syncsGrid = call.traits.syncsGrid && request.isCooperative != 0;
    if (request.isTrial != 0) {
        checkLimits(request, call);
        return {};
    }
    ByteView rest = parameters;
    for (const Parameter& parameter : kernel.parameters) {
        const ByteView value = rest.first(std::min<std::size_t>(parameter.type.size, rest.size()));
        call.parameters.emplace_back(value.begin(), value.end());
        rest = rest.subspan(value.size());
    }

    ProgramRun& run = m_watch.run();
    ProgramLaunch launch{
        ++run.launchCount, std::string(withoutParameterList(kernel.label())), place, call.grid, call.block,
        call.sharedBytes};
    m_simulation.heapBytes = request.heapBytes;
    std::optional<LaunchRecorder> recorder = startRecording(launch, chosen, call);
    if (m_follower)
        m_follower->beforeLaunch(chosen.module.id, chosen.module.code, call, request.isTimed != 0);
    if (m_context.memoryWatch != nullptr)
        m_context.memoryWatch->beforeLaunch();
    RunResult result = runOnDevice(launch, chosen.module, call);
    if (m_context.memoryWatch != nullptr)
        m_context.memoryWatch->afterLaunch(launch);
    launch.predictedUs = m_follower ? m_follower->afterLaunch(result) : std::nullopt;
    if (recorder) {
        Recording recording = recorder->finish(result);
        run.recordedProject = recording.project;
        for (std::string& note : recording.notes)
            m_watch.events().onDiagnostic({.severity = Severity::Note, .message = std::move(note)});
    }
    if (!result.isCompleted && !m_context.gpu.can.stopKernels)
        m_memory.noteDeviceLost();

    Outcome outcome{faultOf(result),
                    {},
                    result.output + (result.isOutputCut ? describeCutOutput() + '\n' : ""),
                    launch.predictedUs};
    if (result.simulation)
        outcome.hostWrites = std::move(result.simulation->hostWrites);
    if (result.simulation && result.simulation->profile)
        (run.profile ? *run.profile : run.profile.emplace()).add(*result.simulation->profile);
    addLines(run, result);
    const bool endsRun = hasFinding(result, FindingKind::Unsupported) || hasFinding(result, FindingKind::Deadlock) ||
                         hasFinding(result, FindingKind::TimedOut) ||
                         (recorder && m_context.request.record->endsProgram);
    launch.hasFindings = !result.findings.empty();
    constexpr std::size_t mostPrinted = 256U << 10U;
    launch.printed = result.output.substr(0, mostPrinted / launch.number);
    for (Finding& finding : result.findings)
        placeFinding(finding, launch, parameters, result.simulation && result.simulation->spunInVain);
    mergeFindings(run.findings, std::move(result.findings));
    mergeFindings(run.hints, std::move(result.hints));
    m_watch.addStep(launch);
    if (endsRun)
        throw RunEnded{};
    return outcome;
}

} // namespace kp
