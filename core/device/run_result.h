#pragma once

#include "core/base/members.h"
#include "core/device/simulation.h"

#include <span>

namespace kp {

enum class FindingKind {
    OutOfBounds,
    Misaligned,
    Assert,
    Fault,
    TimedOut,
    Race,
    Uninitialized,
    Barrier,
    WarpMask,
    Deadlock,
    NotFinite,
    Unsupported, ///< No fault of the kernel's: the simulator met an instruction that it lacks.
    HostPointer, ///< A kernel used one.
    DivisionByZero,
    Overlap,     ///< Of two `extern __shared__` arrays.
    AsyncRace,   ///< A tile or an accumulator is touched while a bulk copy or a wgmma may be at work on it.
    AsyncFence,  ///< A wgmma.fence or a proxy fence is missing.
    Mbarrier,    ///< An mbarrier is used before it is set up, or its counts do not add up.
    AbsentBlock, ///< Shared memory is used whose block may not have started, or may have exited.
    // These four are hints, which fail no run.
    UnwrittenOutput,
    DoubleArithmetic,
    MissingWait,
    MissingFence,
    // The rest are a whole program's, on the host.
    DevicePointer,
    BadCopy,
    UseAfterFree,
    IgnoredError,
    Crash,
};

constexpr auto enumNames(FindingKind /*tag*/) {
    using enum FindingKind;
    return EnumNames<FindingKind, 28>{{{OutOfBounds, "out-of-bounds"},
                                       {Misaligned, "misaligned"},
                                       {Assert, "assert"},
                                       {Fault, "fault"},
                                       {TimedOut, "timeout"},
                                       {Race, "race"},
                                       {Uninitialized, "uninitialized"},
                                       {Barrier, "barrier"},
                                       {WarpMask, "warp-mask"},
                                       {Deadlock, "deadlock"},
                                       {NotFinite, "not-finite"},
                                       {Unsupported, "unsupported"},
                                       {HostPointer, "host-pointer"},
                                       {DivisionByZero, "division-by-zero"},
                                       {Overlap, "overlap"},
                                       {AsyncRace, "async-race"},
                                       {AsyncFence, "async-fence"},
                                       {Mbarrier, "mbarrier"},
                                       {AbsentBlock, "absent-block"},
                                       {UnwrittenOutput, "unwritten-output"},
                                       {DoubleArithmetic, "double-arithmetic"},
                                       {MissingWait, "missing-wait"},
                                       {MissingFence, "missing-fence"},
                                       {DevicePointer, "device-pointer"},
                                       {BadCopy, "bad-copy"},
                                       {UseAfterFree, "use-after-free"},
                                       {IgnoredError, "ignored-error"},
                                       {Crash, "crash"}}};
}

constexpr bool isHint(FindingKind kind) {
    return kind >= FindingKind::UnwrittenOutput && kind <= FindingKind::MissingFence;
}

/// Where the simulator first saw a finding, for the debugger to go to.
struct Culprit {
    ThreadId thread;
    std::optional<ThreadId> other; ///< On the other line.
    std::string array;             ///< What the two of a race touched, at `offset`.
    std::uint64_t offset = 0;
    std::uint64_t stepsTaken = 0; ///< By its block. It holds only for the same build.
};
KP_MEMBERS(Culprit, thread, other, array, offset, stepsTaken)

/// Something that a kernel, or the program round it, did wrong.
struct Finding {
    FindingKind kind = FindingKind::Fault;
    std::string message; ///< One or more whole sentences.
    std::string file;    ///< Empty when the place is unknown.
    int line = 0;
    /// A second place, which describeOtherPlace() explains.
    std::string otherFile;
    int otherLine = 0;
    std::uint64_t count = 1; ///< How often the simulator saw this on the line; the message tells of the first time.
    std::optional<Culprit> culprit;

    /// For one of the launch with this number, from 0.
    void setLaunch(std::uint64_t launch);
};
KP_MEMBERS(Finding, kind, message, file, line, otherFile, otherLine, count, culprit)

/// By their places, but a deadlock last, since any other finding may be its cause.
void sortFindings(std::vector<Finding>& findings);

/// False for a time-out and for an instruction that the simulator lacks, which need be no bug.
inline bool blamesKernel(const Finding& finding) {
    return finding.kind != FindingKind::Unsupported && finding.kind != FindingKind::TimedOut;
}

/// What a finding of this kind has at its other place: "The other access is here."
std::string_view describeOtherPlace(FindingKind kind);

/// Adds the findings of a later launch. One of the same kind and place as an earlier one only raises its count.
void mergeFindings(std::vector<Finding>& findings, std::vector<Finding> later);

struct ModuleLoad {
    bool wasReused = false;
    double milliseconds = 0; ///< Of the load, whenever that was.
    std::string jitLog;      ///< The driver's, for a PTX build.
};
KP_MEMBERS(ModuleLoad, wasReused, milliseconds, jitLog)

/// The elements of a buffer that no thread wrote, although some were written.
struct UnwrittenPart {
    std::size_t buffer = 0;
    std::uint64_t first = 0;
    std::uint64_t count = 0;
};
KP_MEMBERS(UnwrittenPart, buffer, first, count)

/// The outcome of exactly one launch on fresh inputs.
struct RunResult {
    /// False after a fault or a time-out, which a finding then describes. Only a completed launch has buffers to
    /// read. It can still have findings: a write into a guard zone, or anything that the simulator went on from.
    bool isCompleted = false;
    std::vector<Finding> findings;
    std::vector<Finding> hints;           ///< From a check.
    std::vector<UnwrittenPart> unwritten; ///< Likewise.
    std::string output;                   ///< From printf.
    bool isOutputCut = false;
    std::string assertOutput; ///< The driver's line for each thread that failed an assert.
    ModuleLoad moduleLoad;
    KernelResources resources;                  ///< As the driver reports them, without spills.
    std::vector<bool> isBufferWritten;          ///< For each of the plan's buffers: whether the launch changed it.
    std::optional<SimulationResult> simulation; ///< From the simulator, which reports no load time or resources.
};
KP_MEMBERS(RunResult, isCompleted, findings, hints, unwritten, output, isOutputCut, assertOutput, moduleLoad, resources,
           isBufferWritten, simulation)

/// Empty unless a check has found some.
std::span<const SourceLine> linesNotRunOf(const RunResult& result);

/// Adds a simulated launch's result to that of those before. `when` is "launch 2 of 3", or else empty.
void appendResult(RunResult& whole, RunResult next, const std::string& when);

/// What to tell the user where `isOutputCut` is set.
std::string describeCutOutput();

} // namespace kp
