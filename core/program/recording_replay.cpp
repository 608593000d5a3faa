#include "core/program/recording_replay.h"

#include "core/base/sha256.h"
#include "core/compile/kernel_list.h"
#include "core/sim/exec/address_map.h"

#include <algorithm>

namespace kp {
namespace {

bool isMatterOfChance(const Finding& finding) {
    using enum FindingKind;
    return finding.kind == Race || finding.kind == Uninitialized || finding.kind == Barrier || finding.kind == WarpMask;
}

/// The simulator gives out the same addresses in every run, so one that the recording failed to move could still lead
/// to the right buffer. Empty buffers take all those that the program had.
void avoidProgramsAddresses(const LaunchMoment& moment, PlannedLaunch& planned) {
    constexpr std::uint64_t spare = 256; // For what a kernel or the module's loading allocated since.
    std::uint64_t highest = sim::addresses::FirstRegionSlot;
    for (const LiveMemory& memory : moment.memory)
        highest = std::max(highest, sim::addresses::slotOf(memory.range.address));
    const std::size_t count = highest - sim::addresses::FirstRegionSlot + spare;

    const BufferSpec empty{
        .name = "memory that was not recorded", .element = ElementType::packed(Scalar::U8), .shape = {0}};
    planned.plan.buffers.insert(planned.plan.buffers.begin(), count, empty);
    for (BufferArgument& argument : planned.plan.calls.front().buffers)
        argument.buffer += count;
    for (Expectation& expectation : planned.checks.expectations)
        expectation.buffer += count;
    planned.outputs.clear();
}

} // namespace

const Finding* firstFaultOf(const RunResult& result) {
    const auto fault = std::ranges::find_if_not(result.findings, isMatterOfChance);
    if (fault != result.findings.end())
        return &*fault;
    return result.isCompleted || result.findings.empty() ? nullptr : &result.findings.front();
}

bool showsChance(const RunResult& result) {
    return std::ranges::any_of(result.findings, isMatterOfChance);
}

Replay::Replay(Workers workers, const Project& project, const LaunchMoment& moment, const RunResult& original,
               const std::stop_token& stop)
    : m_workers(workers), m_original(original),
      m_stop(stop), m_request{.input = {.project = project, .usesCache = moment.sources.usesCache}} {
    const bool isLocalGpu = moment.device.id.host.empty() && !moment.device.can.interpretPtx;
    m_request.device = isLocalGpu ? moment.device : simulatorInfo();
    const BuildResult built = workers.builds.build(m_request.input, targetToRun(project, m_request.device), stop);
    if (!built.build)
        throw badInput("The copy of its source does not compile. {}", firstErrorOf(built));
    m_request.build = built.build;
    planRun(m_request, findKernel(built.build->kernels, project.kernel));
    if (moment.device.can.interpretPtx) {
        PlannedLaunch planned = *m_request.planned;
        avoidProgramsAddresses(moment, planned);
        m_request.planned = std::make_shared<PlannedLaunch>(std::move(planned));
    }
}

Run Replay::run() {
    RunRequest request = m_request;
    // Only a check finds a faulty access that the optimiser has removed.
    request.simulation.checks =
        m_original.simulation && m_original.simulation->wasChecked && firstFaultOf(m_original) != nullptr;
    return runPatiently(std::move(request));
}

std::optional<Run> Replay::runInstead(std::string ptx) {
    Build build = *m_request.build;
    build.ptx = std::move(ptx);
    PlannedLaunch planned = *m_request.planned;
    planned.plan.module = {.id = sha256Hex(build.ptx), .target = build.target, .ptx = build.ptx};
    RunRequest request = m_request;
    request.build = std::make_shared<Build>(std::move(build));
    request.planned = std::make_shared<PlannedLaunch>(std::move(planned));
    request.simulation.profiles = request.device.can.interpretPtx;
    try {
        return runPatiently(std::move(request));
    } catch (const Error& error) { // A driver may be too old for NVRTC's PTX.
        if (error.kind() == ErrorKind::Cancelled)
            throw;
        return std::nullopt;
    }
}

Run Replay::runPatiently(RunRequest request) {
    constexpr double shortestSeconds = 60;
    constexpr double longestSeconds = 86'400;
    constexpr double leeway = 20;
    request.timeoutSeconds = std::clamp(m_original.simulation ? leeway * m_original.simulation->milliseconds / 1000 : 0,
                                        shortestSeconds, longestSeconds);
    return execute(m_workers, std::move(request), {}, m_stop);
}

RunResult Replay::check() {
    constexpr double seconds = 5;
    LaunchPlan plan = m_request.plan();
    try {
        prepareSimulation(plan, {.checks = true}, *m_request.build, nullptr);
        return m_workers.runs.launch(simulatorInfo(), std::move(plan), seconds, m_stop);
    } catch (const Error& error) { // What a GPU ran can be too large for the simulator.
        if (error.kind() != ErrorKind::BadInput)
            throw;
        return {};
    }
}

} // namespace kp
