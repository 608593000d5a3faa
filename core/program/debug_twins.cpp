#include "core/program/debug_twins.h"

#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/ptx/module.h"
#include "core/sim/checks/reconciling.h"
#include "core/source/return_lines.h"

namespace kp {
namespace {

/// Each costs two copies of all memory. Later launches of the kernel go by what these have shown.
constexpr unsigned launchesWithTwin = 4;

/// By name, because a symbol in an anonymous namespace differs from one build to another.
std::map<std::string, std::string> variablesIn(const ptx::Module& module) {
    std::map<std::string, std::string> symbols;
    for (const ptx::Variable& variable : module.variables) {
        const bool isCompilers = variable.name.starts_with('$') || variable.name.starts_with("__unnamed");
        if (!isCompilers && (variable.space == ptx::Space::Global || variable.space == ptx::Space::Constant))
            symbols.emplace(demangle(variable.name), variable.name);
    }
    return symbols;
}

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

std::optional<DebugTwins::Snapshot> DebugTwins::snapshot() {
    const std::span<const sim::Region> regions = m_simulator.memory().regions().subspan(sim::FirstAllocatedRegion);
    std::uint64_t bytes = 0;
    for (const sim::Region& region : regions)
        bytes += region.bytes;
    if (bytes > sim::GlobalMemory::limitBytes() / 8)
        return std::nullopt;
    Snapshot contents;
    for (const sim::Region& region : regions)
        contents[region.index].assign(region.data, region.data + region.bytes);
    return contents;
}

void DebugTwins::restore(const Snapshot& snapshot) {
    for (const auto& [index, bytes] : snapshot) {
        // Another thread of the host's may be using what no kernel writes.
        if (const sim::Region& region = m_simulator.memory().regions()[index]; region.isWritten)
            std::ranges::copy(bytes, region.data);
    }
}

void DebugTwins::copyVariables(ModuleId module, const DeviceCode& code, TwinModule& twin) {
    if (!m_variables.contains(module))
        m_variables[module] = variablesIn(ptx::parseAndLink(code.image.ptx));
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
    simulation.isDebug = true;
    simulation.options = {.checks = true, .threads = simulation.options.threads};
    simulation.progressRenewsTimeout = false;
    simulation.userFiles.insert(simulation.userFiles.begin(), source);
    if (const std::string* text = m_files.text(source))
        simulation.returnLines = linesThatMayReturn(*text);
    return simulation;
}

RunResult DebugTwins::launch(ModuleId module, const DeviceCode& code, const KernelLaunch& launch,
                             const SimulationPlan& simulation, const RunControl& control) {
    Twin& twin = twinOf(module, code, launch.symbol);
    // The heap, and what launches from a kernel do, cannot be taken back. Decoding also places the variables.
    const bool isDue = twin.module != nullptr && twin.launches++ < launchesWithTwin &&
                       !m_simulator.prepare(module, launch, simulation).usesRuntime;
    const std::optional<Snapshot> before = isDue ? snapshot() : std::nullopt;
    RunResult result = m_simulator.launch(module, launch, simulation, control);
    const std::optional<Snapshot> after = before && result.isCompleted ? snapshot() : std::nullopt;
    if (!before || !after) {
        std::erase_if(result.findings, [&](const Finding& each) {
            return twin.refuted.contains({each.kind, each.line});
        });
        return result;
    }

    if (!twin.module->id) {
        const auto parsed = std::make_shared<const ptx::Module>(ptx::parseAndLink(twin.module->code.image.ptx));
        twin.module->id = m_simulator.load(parsed);
        twin.module->variables = variablesIn(*parsed);
    }
    SimulationPlan plan = planOfTwin(simulation, code.sources.at(launch.symbol));
    KernelLaunch call = launch;
    call.symbol = twin.symbol;
    for (const Finding& finding : result.findings)
        twin.refuted.emplace(finding.kind, finding.line);
    try {
        sim::reconcileWithTwin(result, launch.traits.syncsGrid, [&](std::uint64_t blocks, double seconds) {
            restore(*before);
            copyVariables(module, code, *twin.module);
            plan.options.sampleBlocks = blocks;
            plan.timeoutSeconds = seconds;
            return m_simulator.launch(twin.module->id.value(), call, plan, {control.stop});
        });
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput) // Else unoptimised code needs more shared memory than a block has.
            throw;
    }
    restore(*after);
    sim::dropEchoesOfRaces(result.findings);
    for (const Finding& finding : result.findings)
        twin.refuted.erase({finding.kind, finding.line});
    return result;
}

} // namespace kp
