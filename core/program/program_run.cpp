#include "core/program/program_run.h"

#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/program/debug_twins.h"
#include "core/program/memory_watch.h"
#include "core/program/program_build.h"
#include "core/program/program_process.h"
#include "core/program/runtime_server.h"
#include "core/sim/simulator.h"

namespace kp {
namespace {

/// CUDA numbers the devices that the variable lists from 0.
std::string visibleGpu(unsigned index) {
    const std::string listed = replaceAll(environmentVariable("CUDA_VISIBLE_DEVICES").value_or(""), ",", "\n");
    const std::vector<std::string_view> names = splitLines(listed);
    return index < names.size() ? std::string(names[index]) : std::to_string(index);
}

ProgramStart startOf(const ProgramRequest& request, Runtime runtime, const Toolkit& toolkit, fs::path executable) {
    ProgramStart start{std::move(executable), "./" + request.sources.files.front().stem().string()};
    if (request.isInteractive)
        start.environment["KERNELPAD_UNBUFFERED"] = "1";
    if (runtime == Runtime::StandIn)
        return start;
    start.usesGpu = true;
    start.libraryFolders = {toolkit.nvrtc.parent_path()};
    const std::optional<std::string> searched = environmentVariable("LD_LIBRARY_PATH");
    start.environment["LD_LIBRARY_PATH"] = (searched ? *searched + ':' : "") + start.libraryFolders.front().string();
    if (toolkit.cupti) {
        start.libraryFolders.push_back(toolkit.cupti->parent_path());
        start.environment["KERNELPAD_CUPTI"] = *toolkit.cupti;
    }
    if (request.device.id.index != 0)
        start.environment["CUDA_VISIBLE_DEVICES"] = visibleGpu(request.device.id.index);
    return start;
}

void remarkOn(const ProgramRun& run, const RuntimeServer& server, const ProgramRequest& request, const Build& build,
              Runtime runtime, const ProgramEvents& events) {
    const auto remark = [&](Severity severity, std::string message) {
        events.onDiagnostic({.severity = severity, .message = std::move(message)});
    };
    if (server.holdsOutput() && run.findings.empty() && !run.recordedProject) {
        remark(Severity::Warning, "The program ended without waiting for its last kernels, so what they printed is "
                                  "lost, as on a GPU. Call cudaDeviceSynchronize() first.");
    }
    if (runtime == Runtime::Nvidia && !server.wasWatched())
        remark(Severity::Note, "CUPTI could not watch the program, so its launches and failed calls are not listed.");
    if (const std::string predicted = server.describeEventTimes(); !predicted.empty()) {
        remark(Severity::Note, predicted);
    } else if (runtime == Runtime::StandIn && build.host->readsClock && run.launchCount > 0) {
        remark(Severity::Note,
               request.device.can.interpretPtx
                   ? "Any time or rate that the program printed is the simulator's, and says nothing about a GPU."
                   : "Any time or rate that the program printed includes each call's way to the GPU and back.");
    }
}

} // namespace

std::string shortKernelName(std::string_view name) {
    constexpr std::size_t longest = 40;
    if (name.size() > longest)
        name = name.substr(0, name.find('<'));
    if (name.size() > longest && contains(name, "::"))
        name.remove_prefix(name.rfind("::") + 2);
    return std::string(name.substr(0, 2 * longest));
}

ProgramRun runProgram(RunFlow& flow, const ProgramRequest& request, const ChildStreams& streams,
                      const ProgramEvents& events, const std::stop_token& stop) {
    if (request.scratchFolder) // Before the time that a build takes.
        requireSandbox();
    const Environment& environment = flow.environment();
    const DeviceInfo& chosen = request.device;
    const bool isLocal = chosen.id.host.empty();
    const Runtime runtime = isLocal && !chosen.can.interpretPtx && !request.record ? Runtime::Nvidia : Runtime::StandIn;
    const PresentedGpu gpu = presentedGpu(chosen, request.gpuModel, request.sources.target);
    const Target target = request.sources.target.value_or(gpu.info.defaultTarget());
    const ProgramBuild built = buildProgram(environment, request.sources, target, runtime, stop);
    std::ranges::for_each(built.diagnostics, events.onDiagnostic);
    if (!built.build || request.onlyBuilds)
        return {};

    const ScratchFolder folder;
    const ProgramStart start = startOf(request, runtime, environment.toolkit.required(), folder.path() / "program");
    writeFileAtomically(start.executable, built.build->host.value().file, FileRole::Disposable);
    fs::permissions(start.executable, fs::perms::owner_all);

    // Kernels reach managed memory only where the simulator shares this process with the server.
    Simulator simulator;
    Device* device = runtime == Runtime::StandIn ? &simulator : nullptr;
    if (runtime == Runtime::StandIn && (!isLocal || !chosen.can.interpretPtx))
        device = &flow.open(chosen, request.timeoutSeconds.value_or(stalledLaunchSeconds), stop);

    std::optional<DebugTwins> twins;
    if (device == &simulator && request.simulation.checks && !request.sources.options.isDebug &&
        !built.build->usesCutlass) {
        ProgramSources unoptimised = request.sources;
        unoptimised.options = built.build->options;
        unoptimised.options.isDebug = true;
        // The source must have the same types and branches as in the program itself.
        unoptimised.options.extraOptions.emplace_back("--undefine-macro=__CUDACC_DEBUG__");
        if (const auto twin = buildProgram(environment, unoptimised, target, runtime, stop).build)
            twins.emplace(simulator, *twin, request.sources);
    }

    HostSource source(start.executable, *built.build, request.sources);
    ProgramWatch watch(source, events);
    std::optional<MemoryWatch> memoryWatch;
    if (device == &simulator && (request.simulation.checks || request.record))
        memoryWatch.emplace(simulator, watch, request.simulation.checks);
    events.onStarted();
    ProgramProcess process(environment, request, start, streams, stop);
    RuntimeServer server(device, gpu,
                         {environment, request, *built.build, gpu.info, twins ? &*twins : nullptr, process.token(),
                          memoryWatch ? &*memoryWatch : nullptr, device == &simulator ? gpu.predicted : std::nullopt},
                         watch);
    try {
        server.serve(process.connection());
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Cancelled)
            throw;
    }
    const ProcessEnding ending = process.wait();
    throwIfStopped(stop);
    for (std::string& refusal : process.refusals())
        events.onDiagnostic({.severity = Severity::Warning, .message = std::move(refusal)});
    if (const std::optional<Finding>& breach = process.breach())
        watch.report(breach->kind, breach->message, server.place());

    for (const ProgramAllocation* allocation : watch.allocations().live()) {
        if (memoryWatch)
            memoryWatch->noteLastUse(*allocation);
    }
    ProgramRun run = watch.finish(ending);
    run.wasBuildCached = built.wasCached;
    run.sawUnoptimisedCode = twins || request.sources.options.isDebug;
    remarkOn(run, server, request, *built.build, runtime, events);
    if (request.record && !run.recordedProject && run.findings.empty()) {
        throw badInput("Launch {} cannot be recorded: the program made {}.", request.record->launch,
                       counted(run.launchCount, "launch", "launches"));
    }
    return run;
}

} // namespace kp
