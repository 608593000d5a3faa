#pragma once

#include "core/program/device_code.h"
#include "core/program/program.h"
#include "core/sim/checks/reconciling.h"
#include "core/sim/simulator.h"

#include <set>

namespace kp {

/// Checks a program's launches against the same kernels built with -G, as core/sim/checks/reconciling.h describes.
/// A twin runs on the memory that the launch started with, and leaves no trace in it.
class DebugTwins {
public:
    DebugTwins(Simulator& simulator, const Build& debugBuild, const ProgramSources& sources);

    /// As Device::launch(), for a kernel of `code`, which is loaded as `module`.
    RunResult launch(ModuleId module, const DeviceCode& code, const KernelLaunch& launch,
                     const SimulationPlan& simulation, const RunControl& control);

private:
    struct TwinModule {
        DeviceCode code;
        std::optional<ModuleId> id;
        std::map<std::string, std::string> variables; ///< Their symbols, by name.
    };

    /// What has been learned of one kernel.
    struct Twin {
        TwinModule* module = nullptr; ///< Null where it has none.
        std::string symbol;
        unsigned launches = 0;
        std::set<std::pair<FindingKind, int>> refuted; ///< With their lines.
        std::optional<LineCoverage> lines;             ///< Over all of its launches.
    };

    struct Contents {
        Bytes bytes;
        std::shared_ptr<const sim::WrittenBytes> written;
    };
    using Snapshot = std::map<std::uint32_t, Contents>; ///< By region.

    Twin& twinOf(ModuleId module, const DeviceCode& code, const std::string& symbol);
    static void reconcile(RunResult& result, Twin& twin, bool needsAllBlocks, const sim::TwinRun& runTwin);
    /// Whether a launch past the first few must be repeated by the twin, to see if it runs a line that none has yet.
    bool seeksLines(const Twin& twin) const;
    /// Nothing where this machine has no room for it.
    std::optional<Snapshot> snapshot();
    void restore(const Snapshot& snapshot);
    void copyVariables(ModuleId module, const DeviceCode& code, TwinModule& twin);
    SimulationPlan planOfTwin(SimulationPlan simulation, const fs::path& source);

    Simulator& m_simulator;
    SourceFiles m_files;
    std::vector<TwinModule> m_modules;
    std::map<std::pair<ModuleId, std::string>, Twin> m_twins;
    std::map<ModuleId, std::map<std::string, std::string>> m_variables; ///< Of the program's own modules.
    /// How much longer such repeats may take. It grows with the time of the launches themselves.
    double m_spareMilliseconds = 2000;
    bool m_knowsLines = true; ///< Of every launch so far.
};

} // namespace kp
