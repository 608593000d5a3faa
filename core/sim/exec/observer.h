#pragma once

#include "core/sim/exec/memory.h"
#include "core/sim/exec/memory_barriers.h"
#include "core/sim/exec/program.h"
#include "core/sim/exec/transfer.h"

namespace kp::sim {

/// What some lanes do to one region. Loads are announced after they happen, and the others before.
struct Access {
    const Region& region;
    AccessKind kind = AccessKind::Load;
    Ordering ordering = Ordering::Weak;
    LaneMask lanes = 0;
    unsigned bytes = 0;
    const Lanes<std::uint64_t>& offsets; ///< In the region.
    const LaneData* stored = nullptr;
    /// An asynchronous copy is announced twice, since it may write at any time between its start and the wait for it.
    enum class Phase { Whole, Started, Finished } phase = Phase::Whole;
    bool continuesRequest = false; ///< Other lanes of this instruction went to another region.
    bool isTexel = false;          ///< A GPU lays texels out in tiles, so their offsets say nothing of its traffic.
    bool isMemoryBarrier = false;  ///< A SyncEvent tells the rest.
    bool isBulk = false;           ///< A piece of a bulk copy, which is announced as an AsyncAccess too.
    bool isUpdate = false; ///< An atomic that changes the value whatever it was, unlike a compare-and-swap or adding 0.
};

/// What works on a thread's behalf, while the thread goes on.
enum class Agent : std::uint8_t {
    BulkCopy,
    Product, ///< wgmma.
    Message, ///< st.async and red.async, which unlike the others need no proxy fence.
};

/// The start of work on shared memory. It may go on until its barrier's phase ends, or without one until its group has
/// been waited for.
struct AsyncAccess {
    Agent agent = Agent::BulkCopy;
    AccessKind kind = AccessKind::Load;
    unsigned lane = 0;
    const Pieces& pieces;
    const MemoryBarrier* barrier = nullptr;
};

/// A step that orders asynchronous work, or the blocks of a cluster.
struct SyncEvent {
    enum Kind : std::uint8_t {
        BarrierInit,
        BarrierArrival, ///< It comes before the arrival counts.
        BarrierPass,
        ClusterArrival, ///< Likewise.
        ClusterPass,
        ProxyFence,
        CopyCommit,
        CopyWait,
        ProductFence,
        ProductCommit,
        ProductWait,
        Exit, ///< It comes once the lanes have left.
    };

    Kind kind = Exit;
    LaneMask lanes = 0;
    const MemoryBarrier* barrier = nullptr;
    std::uint32_t groupsLeft = 0;
};

/// An access that was not carried out.
struct BadAccess {
    enum class Problem { OutOfBounds, Misaligned, ReadOnly, NoRegion, WrongSpace };

    Problem problem = Problem::NoRegion;
    AccessKind kind = AccessKind::Load;
    unsigned lane = 0;
    unsigned bytes = 0;
    ptx::Space space = ptx::Space::Generic; ///< The instruction's.
    std::uint64_t address = 0;
    const Region* region = nullptr;
    std::int64_t offset = 0;
    std::uint64_t regionBytes = 0; ///< For local memory, the thread's own part that is in use.
};

enum class BarrierAction : std::uint8_t { Sync, Arrive, CountTrue, AllTrue, AnyTrue };

struct BarrierRequest {
    unsigned barrier = 0;
    unsigned threads = 0; ///< 0 for all that have not exited.
    BarrierAction action = BarrierAction::Sync;
    bool isAligned = false;
    LaneMask votes = 0;
};

/// Lanes that came to a barrier.
struct Arrival {
    const Warp* warp = nullptr;
    LaneMask lanes = 0;
    const Instruction* step = nullptr;
    Site site = 0;
    BarrierRequest request;
};

struct BarrierRelease {
    std::span<const Arrival> arrivals;
    bool isForWholeBlock = false; ///< It has no thread count, so it waits for every thread that has not exited.
    bool mustBeOneInstruction = false;
};

struct Call {
    LaneMask lanes = 0;
    std::uint32_t depth = 0; ///< Of the callee.
    const Function& callee;
    const CallSite& site;
};

struct Shuffled {
    LaneMask lanes = 0;
    LaneMask undefined = 0; ///< Those whose source has exited, or is not in their mask.
    const Lanes<std::uint32_t>& sources;
    const Operand& value;
    const Operand& result;
};

enum class MaskMistake {
    LeavesOutItself,
    DiffersFromPartner, ///< A lane that it names passed another mask.
    ReadsAbsentLane,
    IncompleteWarp, ///< At a matrix instruction.
};

/// Watches one block at a time, on one thread. It changes nothing that the kernel can see.
class Observer {
public:
    virtual ~Observer() = default;

    /// The two commonest events are sent only to those that ask.
    virtual bool wantsSteps() const { return false; }
    virtual bool wantsAccesses() const { return false; }
    /// One that wants accesses may be spared those for which this is false. It is not asked again for each.
    virtual bool caresAbout(const Region& /*region*/, AccessKind /*kind*/) const { return true; }

    virtual void onBlockStart() {}
    virtual void onStep(const Warp& /*warp*/, const Instruction& /*step*/) {}
    virtual void onAccess(const Warp& /*warp*/, const Instruction& /*step*/, const Access& /*access*/) {}
    /// An access to another block's shared memory is no onAccess(). The observers of the thread's own block get the
    /// first of these, and those of the block that owns the memory get the second.
    virtual void onRemoteAccess(const Warp& /*warp*/, const Instruction& /*step*/, const Access& /*access*/) {}
    virtual void onVisit(const Warp& /*warp*/, const Instruction& /*step*/, const Access& /*access*/) {}
    /// These two go to the block that owns the memory too. A landing is announced after it has happened.
    virtual void onAsyncAccess(const Warp& /*warp*/, const Instruction& /*step*/, const AsyncAccess& /*access*/) {}
    virtual void onLanding(const Delivery& /*delivery*/) {}
    virtual void onSync(const Warp& /*warp*/, const Instruction& /*step*/, const SyncEvent& /*event*/) {}
    virtual void onBadAccess(const Warp& /*warp*/, const Instruction& /*step*/, const BadAccess& /*access*/) {}
    /// The lanes have entered a function and have its arguments, or have left it and have its results.
    virtual void onCall(const Warp& /*warp*/, const Call& /*call*/) {}
    virtual void onReturn(const Warp& /*warp*/, const Call& /*call*/) {}
    /// Only for those that want steps. It comes before the lanes get their values.
    virtual void onShuffle(const Warp& /*warp*/, const Instruction& /*step*/, const Shuffled& /*shuffle*/) {}
    virtual void onPrint(const Warp& /*warp*/, unsigned /*lane*/, std::string_view /*text*/) {}
    virtual void onFence(const Warp& /*warp*/, LaneMask /*lanes*/, Ordering /*ordering*/) {}
    /// Before a write, and after a read, through which threads can signal to each other. `swapped` are the lanes whose
    /// compare-and-swap has changed the value.
    virtual void onSignal(const Warp& /*warp*/, const Access& /*access*/) {}
    virtual void onListen(const Warp& /*warp*/, const Instruction& /*step*/, const Access& /*access*/,
                          LaneMask /*swapped*/) {}
    virtual void onBarrier(const BarrierRelease& /*release*/) {}
    /// `absent` are the lanes that the mask names but that have exited.
    virtual void onWarpMeeting(const Warp& /*warp*/, const Instruction& /*step*/, LaneMask /*lanes*/,
                               LaneMask /*absent*/) {}
    virtual void onMaskMistake(const Warp& /*warp*/, const Instruction& /*step*/, MaskMistake /*mistake*/,
                               unsigned /*lane*/, unsigned /*otherLane*/, LaneMask /*mask*/) {}
};

} // namespace kp::sim
