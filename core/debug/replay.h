#pragma once

#include "core/debug/block_trace.h"
#include "core/run/run.h"
#include "core/sim/simulated_plan.h"

namespace kp::debug {

enum class Direction { Forward, Backward };

/// A block of one of a run's launches. They are ordered as they start.
struct BlockId {
    std::uint64_t launch = 0;
    std::uint64_t number = 0; ///< Counted with x fastest.

    auto operator<=>(const BlockId&) const = default;
};

/// Repeats a run on a simulator in this process, as often as the debugger needs to. Each call throws Error for a stop.
///
/// A block of most kernels depends only on what was in memory before its launch, so it is run by itself, and the other
/// launches use the optimised build. A kernel whose blocks listen to each other runs whole, in its -G build and on one
/// thread, which takes the same course every time.
class Replay {
public:
    /// The run needs its plan, and a -G build or twin. Throws Error without, and as SimulatedPlan does.
    Replay(const RunRequest& run, const std::stop_token& stop);

    const LaunchPlan& plan() const { return m_plan.plan(); }
    std::uint64_t launchCount() const { return m_calls.size(); }
    const KernelCall& callOf(std::uint64_t launch) const { return plan().calls[m_calls.at(launch)]; }
    /// The -G build of its kernel.
    const sim::Program& programOf(std::uint64_t launch);
    bool listensToBlocks(std::uint64_t launch);
    /// The memory that a buffer has before a launch, or with launchCount() once the run has ended.
    MemoryId memoryOf(std::size_t buffer, std::uint64_t launch) const;

    std::shared_ptr<const BlockTrace> record(BlockId block, const std::stop_token& stop);

    struct Writer {
        BlockId block;
        std::uint64_t writes = 0; ///< To the spot, by all threads of that launch.
    };
    /// The nearest block after or before `from` that writes a spot of global memory.
    std::optional<Writer> findWriter(const Spot& spot, BlockId from, Direction direction, const std::stop_token& stop);
    /// The block of the same launch that had written it last when this one came to that moment, unless that is this
    /// one.
    std::optional<BlockId> findWriterMeanwhile(const Spot& spot, BlockId block, Tick moment,
                                               const std::stop_token& stop);

    struct Printer {
        BlockId block;
        std::size_t earlier = 0; ///< How often that block had printed the same line before.
    };
    /// Of a line of output, without its end, that `earlier` equal lines came before.
    std::optional<Printer> findPrinter(std::string_view line, std::size_t earlier, const std::stop_token& stop);

private:
    enum class Build { Optimised, Debug };

    struct Prepared {
        ModuleId module = 0;
        const sim::Program* program = nullptr;
        KernelLaunch launch;
        SimulationPlan simulation;
    };

    Prepared prepare(std::uint64_t launch, Build build);
    RunResult launchNext(Build build, std::optional<Dim3> onlyBlock, const Simulator::Equipper& watch,
                         const std::stop_token& stop);
    /// Runs the next launch for good. False where it did not complete, and so no later one would have run.
    bool advance(const Simulator::Equipper& watch, const std::stop_token& stop);
    void seek(std::uint64_t launch, const std::stop_token& stop);
    /// Runs the next launch or one of its blocks, and takes its writes back once `look` has seen them.
    RunResult tryNext(Build build, const Dim3& block, const Simulator::Equipper& watch,
                      const std::function<void()>& look, const std::stop_token& stop);
    void compareWithOptimised(BlockTrace& trace, const std::stop_token& stop);

    sim::SimulatedPlan m_plan;
    std::optional<DebugTwin> m_twin; ///< Without its PTX. None where the plan's own build has -G.
    ModuleId m_debugModule = 0;
    std::vector<std::size_t> m_calls;                ///< For each launch.
    std::map<std::uint32_t, Bytes> m_otherVariables; ///< The first values of those that are no buffers, by region.
    std::optional<std::uint64_t> m_next = 0;         ///< The launch that memory is ready for, if any.
};

/// Calls `visit(line, print)` for each whole line, with the call of printf that started it.
void forEachPrintedLine(std::span<const TracedPrint> prints,
                        const std::function<void(std::string_view, const TracedPrint&)>& visit);

} // namespace kp::debug
