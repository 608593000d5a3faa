#include "core/program/debug_twins.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/binary/demangle.h"
#include "core/ptx/module.h"
#include "core/source/return_lines.h"

namespace kp {
namespace {

/// Each costs two copies of all memory. Later launches of the kernel go by what these have shown.
constexpr unsigned launchesWithTwin = 4;
/// Finding the lines that never ran may take this many times as long as the check itself.
constexpr double spareTimeFactor = 2;

} // namespace

DebugTwins::DebugTwins(Simulator& simulator, const Build& debugBuild, const ProgramSources& sources)
    : m_simulator(simulator), m_files(sources.unsavedFiles) {
    for (DeviceCode& code : deviceCodeIn(debugBuild, sources.files))
        m_modules.push_back({std::move(code)});
}

DebugTwins::Twin& DebugTwins::twinOf(ModuleId module, const DeviceCode& code, const std::string& symbol) {
    const auto [known, isNew] = m_twins.try_emplace({module, symbol});
    // A pointer to a function in memory would lead the twin into other code.
    if (!isNew || contains(code.image.ptx, ".callprototype"))
        return known->second;
    const std::string name = demangle(symbol);
    for (TwinModule& twin : m_modules) {
        for (const auto& [twinSymbol, source] : twin.code.sources) {
            if (source == code.sources.at(symbol) && demangle(twinSymbol) == name)
                return known->second = {&twin, twinSymbol};
        }
    }
    return known->second;
}

bool DebugTwins::seeksLines(const Twin& twin) const {
    return twin.lines && !twin.lines->notRun.empty() && m_knowsLines && m_spareMilliseconds > 0;
}

std::optional<DebugTwins::Snapshot> DebugTwins::snapshot() {
    const std::span<const sim::Region> regions = m_simulator.memory().regions().subspan(sim::FirstAllocatedRegion);
    std::uint64_t bytes = 0;
    for (const sim::Region& region : regions)
        bytes += region.bytes;
    if (bytes > sim::GlobalMemory::limitBytes() / 8)
        return std::nullopt;
    Snapshot contents;
    for (const sim::Region& region : regions)
        contents[region.index] = {Bytes(region.data, region.data + region.bytes),
                                  region.writtenBytes ? region.writtenBytes->clone() : nullptr};
    return contents;
}

void DebugTwins::restore(const Snapshot& snapshot) {
    for (const auto& [index, contents] : snapshot) {
        // Another thread of the host's may be using what no kernel writes.
        if (const sim::Region& region = m_simulator.memory().regions()[index]; region.isWritten) {
            std::ranges::copy(contents.bytes, region.data);
            region.writtenBytes = contents.written ? contents.written->clone() : nullptr;
        }
    }
}

void DebugTwins::copyVariables(ModuleId module, const DeviceCode& code, TwinModule& twin) {
    if (!m_variables.contains(module))
        m_variables[module] = sim::variableSymbolsOf(ptx::parseAndLink(code.image.ptx));
    for (const auto& [name, symbol] : m_variables.at(module)) {
        const auto twinSymbol = twin.variables.find(name);
        if (twinSymbol == twin.variables.end())
            continue;
        const auto source = m_simulator.findVariable(module, symbol);
        const auto target = m_simulator.findVariable(twin.id.value(), twinSymbol->second);
        if (source && target && source->bytes == target->bytes)
            m_simulator.write(target->address, m_simulator.memory().bytesAt(source->address, source->bytes));
    }
}

SimulationPlan DebugTwins::planOfTwin(SimulationPlan simulation, const fs::path& source) {
    simulation.isDebug = simulation.isTwin = true;
    simulation.progressRenewsTimeout = false;
    simulation.userFiles.insert(simulation.userFiles.begin(), source);
    if (const std::string* text = m_files.text(source)) {
        simulation.returnLines = linesThatMayReturn(*text);
        simulation.castLines = linesWithPointerCasts(*text);
    }
    return simulation;
}

void DebugTwins::reconcile(RunResult& result, Twin& twin, bool needsAllBlocks, const sim::TwinRun& runTwin) {
    const std::vector<Finding> claimed = result.findings;
    sim::reconcileWithTwin(result, needsAllBlocks, runTwin, twin.lines.value_or(LineCoverage()));
    sim::dropEchoesOfRaces(result.findings);
    for (const Finding& finding : claimed)
        twin.refuted.emplace(finding.kind, finding.line);
    for (const Finding& finding : result.findings)
        twin.refuted.erase({finding.kind, finding.line});
}

RunResult DebugTwins::launch(ModuleId module, const DeviceCode& code, const KernelLaunch& launch,
                             const SimulationPlan& simulation, const RunControl& control) {
    Twin& twin = twinOf(module, code, launch.symbol);
    // The heap, and what launches from a kernel do, cannot be taken back. Decoding also places the variables.
    const bool isUsable = twin.module != nullptr && !m_simulator.prepare(module, launch, simulation).usesRuntime;
    const bool checksTwin = isUsable && twin.launches++ < launchesWithTwin;
    const bool isDue = checksTwin || (isUsable && seeksLines(twin));
    const Stopwatch watch;
    const std::optional<Snapshot> before = isDue ? snapshot() : std::nullopt;
    RunResult result = m_simulator.launch(module, launch, simulation, control);
    const double ownMilliseconds = result.simulation.value().milliseconds;
    m_spareMilliseconds += spareTimeFactor * ownMilliseconds;
    const std::optional<Snapshot> after = before && result.isCompleted ? snapshot() : std::nullopt;
    if (!checksTwin || !before || !after) {
        std::erase_if(result.findings, [&](const Finding& each) {
            return twin.refuted.contains({each.kind, each.line});
        });
    }
    if (!before || !after) {
        if (twin.lines && twin.lines->notRun.empty())
            result.simulation->lines.emplace(); // It has none left to add.
        m_knowsLines = m_knowsLines && result.simulation->lines;
        return result;
    }

    if (!twin.module->id) {
        const auto parsed = std::make_shared<const ptx::Module>(ptx::parseAndLink(twin.module->code.image.ptx));
        twin.module->id = m_simulator.load(parsed);
        twin.module->variables = sim::variableSymbolsOf(*parsed);
    }
    SimulationPlan plan = planOfTwin(simulation, code.sources.at(launch.symbol));
    KernelLaunch call = launch;
    call.symbol = twin.symbol;
    plan.resources[call.symbol] = {}; // What unoptimised code uses besides is no reason to refuse it.
    const auto runTwin = [&](const SimulationOptions& options, double seconds) {
        restore(*before);
        copyVariables(module, code, *twin.module);
        plan.options = options;
        plan.options.threads = simulation.options.threads;
        plan.timeoutSeconds = seconds;
        return m_simulator.launch(twin.module->id.value(), call, plan, {control.stop});
    };
    try {
        if (checksTwin)
            reconcile(result, twin, launch.traits.syncsGrid, runTwin);
        else
            sim::findLinesWithTwin(result, runTwin, twin.lines.value_or(LineCoverage()));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput) // Else unoptimised code is past one of the simulator's limits.
            throw;
    }
    restore(*after);
    if (!checksTwin)
        m_spareMilliseconds -= watch.milliseconds() - ownMilliseconds;
    if (result.simulation->lines)
        twin.lines = result.simulation->lines;
    else
        m_knowsLines = false;
    return result;
}

} // namespace kp
