#pragma once

#include "core/sim/exec/async_copies.h"
#include "core/sim/exec/barriers.h"
#include "core/sim/exec/call_stack.h"
#include "core/sim/exec/flow.h"
#include "core/sim/exec/launch.h"
#include "core/sim/exec/memory_barriers.h"

namespace kp::sim {

class Cluster;

/// What came of the turns of some warps.
struct Turns {
    bool haveRun = false;
    bool haveWorked = false; ///< Other than by reading the same values again.
    bool onlyPollBarriers = true;
};

/// What the four warps of a warpgroup share.
struct Warpgroup {
    static constexpr unsigned warps = 4;

    unsigned waitingWarps = 0; ///< At wgmma.wait_group.
    unsigned registers = 0;    ///< For each thread, once setmaxnreg has set them.
};

/// The region that a load or a store with a shortcut has reached before. Until there is one, no address is good.
struct RecentWindow {
    std::uint64_t bias = 0;     ///< Added to the address's register, it gives an offset in the region.
    std::uint64_t accesses = 0; ///< How many of the step's fit there.
    std::uint8_t* data = nullptr;
    const Region* region = nullptr;
    WrittenSpan* hostWrites = nullptr; ///< For a store to attached memory.
    bool isWatched = false;
};

inline WrittenSpan spanOf(const Access& access) {
    WrittenSpan span;
    forEachLaneUnrolled(access.lanes, [&](unsigned lane) {
        span.include({access.offsets[lane], access.offsets[lane]});
    });
    return {span.start, span.end + access.bytes};
}

/// The registers, shared memory and progress of one block. It is started again for one block after another.
class Block {
public:
    Block(Launch& launch, FindingLog& findings, Cluster& cluster, unsigned rank);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    /// Roughly what one takes of the host's memory.
    static std::uint64_t footprint(const Launch& launch);

    void addObserver(std::unique_ptr<Observer> observer);
    void start(std::uint64_t number);
    /// One to each warp that can run. False after a failure.
    bool giveTurns(Turns& turns);
    bool hasEnded() const;

    Launch& launch() const { return m_launch; }
    Cluster& cluster() const { return m_cluster; }
    unsigned rank() const { return m_rank; }
    const Program& program() const { return m_launch.program; }
    std::uint64_t number() const { return m_number; }
    std::uint64_t stepsRun() const { return m_stepsRun; }
    /// Changes with any register, so that a block which only spins can be told from one that counts as it does.
    std::uint64_t fingerprint() const;

    unsigned warpCount() const { return static_cast<unsigned>(m_warps.size()); }
    Warp& warp(unsigned index) { return m_warps[index].warp; }
    const Warp& warp(unsigned index) const { return m_warps[index].warp; }
    CallStack& calls(const Warp& warp) { return m_warps[warp.index].calls; }
    const CallStack& calls(const Warp& warp) const { return m_warps[warp.index].calls; }
    AsyncCopies& copies(const Warp& warp) { return m_warps[warp.index].copies; }
    Barriers& barriers() { return m_barriers; }
    MemoryBarriers& memoryBarriers() { return m_memoryBarriers; }
    const MemoryBarriers& memoryBarriers() const { return m_memoryBarriers; }
    std::span<Warpgroup> warpgroups() { return m_warpgroups; }
    const Region& localMemory(const Warp& warp) const { return m_warps[warp.index].local; }
    std::span<const Region> sharedArrays() const { return m_sharedArrays; }
    /// The array that an offset is in or just outside, or else a number past all arrays.
    std::size_t sharedArrayNear(std::uint32_t offset) const;

    /// The user's line for a lane of the running fragment.
    Site siteOf(const Warp& warp, const Instruction& step, unsigned lane) const {
        return siteOf(warp, step, lane, warp.flow->current.depth);
    }
    Site siteOf(const Warp& warp, const Instruction& step, unsigned lane, std::uint32_t depth) const {
        return step.borrowsSite ? calls(warp).framesAt(depth)[lane].site : step.site;
    }
    std::string describeThread(const Warp& warp, unsigned lane) const {
        return m_launch.describeThread(m_number, warp.threadOf(lane));
    }

    FindingKey keyOf(FindingKind kind, const Warp& warp, const Instruction& step, unsigned lane) const {
        return {kind, siteOf(warp, step, lane), 0, ThreadNumber{m_number, warp.threadOf(lane)}};
    }
    /// A thread got an undefined value there.
    void noteSuspicion(Site site) const {
        if (std::exchange(m_lastSuspicion, site) != site)
            m_launch.noteSuspicion(site, m_number);
    }
    /// `word()` gives the message, which may start in lower case.
    template <typename Word>
    void report(const FindingKey& key, const Word& word) const {
        m_findings.add(key, m_number, m_stepsRun, [&] { return capitalised(word()); });
    }
    /// Ends the run, as a fault does on a GPU.
    void fail(Warp& warp, const FindingKey& key, const std::string& message);
    /// The same, for what the lane did. `what` follows the thread's name.
    void fail(Warp& warp, const Instruction& step, unsigned lane, FindingKind kind, std::string_view what);
    /// The same, where the finding has been made.
    void stop(Warp& warp);
    void noteBadAccess(Warp& warp, const Instruction& step, const BadAccess& access);
    void noteGlobalWrite(const Access& access) {
        GlobalMemory::noteWrite(access.region);
        if (access.region.hostAddress != 0)
            noteHostWrite(access);
    }
    WrittenSpan& hostWritesTo(const Region& attached) { return m_hostWrites[attached.hostAddress]; }
    /// A wait on an mbarrier did not succeed.
    void noteBarrierPoll() { ++m_barrierPolls; }
    void noteStrongRead() { m_hasPolled = true; }
    /// Whether it has read memory in a way that could be a wait for another block.
    bool hasPolled() const { return m_hasPolled; }

    /// Counts steps rather than time, so that a run can be repeated.
    /// It runs faster the more often it is read, so that a kernel that only lets a second of a GPU's pass soon ends.
    std::uint64_t readClock() {
        return m_stepsRun + (m_clockSkew += 16 + std::min<std::uint64_t>(m_clockSkew >> 16U, 4096));
    }
    void sleep(std::uint32_t ticks) { m_clockSkew += ticks; }

    template <typename... Parameters, typename... Arguments>
    void announce(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
        for (const auto& observer : m_observers)
            ((*observer).*event)(arguments...);
    }
    bool isWatched() const { return !m_accessObservers.empty(); }
    bool isWatched(const Region& region, AccessKind kind) const;
    void announceAccess(const Warp& warp, const Instruction& step, const Access& access);
    void announceShuffle(const Warp& warp, const Instruction& step, const Shuffled& shuffle) {
        for (Observer* observer : m_stepObservers)
            observer->onShuffle(warp, step, shuffle);
    }

private:
    struct WarpParts {
        Warp warp;
        Flow flow;
        CallStack calls;
        AsyncCopies copies;
        Region local;
    };

    static std::string capitalised(std::string message);
    void noteHostWrite(const Access& access);
    void runPrologue(Variation variation, Warp& warp, const Dim3& index);
    void startWarp(WarpParts& parts, const Dim3& index);
    template <bool MarksSteps>
    Pause runTurn(Warp& warp);
    template <bool AnnouncesSteps, bool MarksSteps>
    Pause takeTurn(Warp& warp);

    Launch& m_launch;
    FindingLog& m_findings;
    Cluster& m_cluster;
    unsigned m_rank;
    ZeroedMemory m_registers;
    ZeroedMemory m_uniform;
    ZeroedMemory m_scratch;
    std::vector<RecentWindow> m_windows;
    ZeroedMemory m_shared;
    std::vector<Region> m_sharedArrays;
    std::vector<WarpParts> m_warps;
    Barriers m_barriers{*this};
    MemoryBarriers m_memoryBarriers{*this};
    std::array<Warpgroup, 32 / Warpgroup::warps> m_warpgroups;
    std::vector<std::unique_ptr<Observer>> m_observers;
    std::vector<Observer*> m_stepObservers;
    std::vector<Observer*> m_accessObservers;

    HostWrites m_hostWrites; ///< The launch gets them at the end, so that threads share nothing before.
    Bytes m_stepsReached;    ///< Likewise.
    std::uint64_t m_number = 0;
    std::uint64_t m_stepsRun = 0;
    std::uint64_t m_clockSkew = 0;
    std::uint64_t m_badAccesses = 0;
    std::uint64_t m_barrierPolls = 0;
    mutable std::optional<Site> m_lastSuspicion;
    bool m_hasFailed = false;
    bool m_hasPolled = false;
};

} // namespace kp::sim
