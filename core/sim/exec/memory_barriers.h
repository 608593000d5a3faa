#pragma once

#include "core/sim/exec/finding_log.h"
#include "core/sim/exec/memory.h"
#include "core/sim/exec/warp.h"

namespace kp::sim {

/// Combines `value` into the element at `place`, as a reduction does.
struct Reducer {
    void (*apply)(std::uint8_t* place, const std::uint8_t* value, bool keepsSubnormals) = nullptr;
    unsigned bytes = 0;
};

/// Pieces of one size in a shared array.
struct Pieces {
    const Region* region = nullptr;
    std::vector<std::uint32_t> offsets;
    unsigned bytes = 16;
};

/// Bytes on their way to shared memory, which count towards an mbarrier.
struct Delivery {
    Pieces target;
    Bytes data;      ///< For each piece in turn.
    Reducer reducer; ///< Without one, they replace what is there.
    Site site = 0;
    ThreadNumber thread;
};

/// An mbarrier. PTX leaves the layout of its eight bytes open, so its state is kept beside them.
struct MemoryBarrier {
    struct Waiters {
        LaneMask lanes = 0;
        Site site = 0;
    };

    const Region* region = nullptr;
    std::uint64_t offset = 0;
    bool isValid = false;
    std::uint64_t phase = 0;      ///< How many have ended. It goes on counting when the barrier is set up again.
    std::uint64_t firstPhase = 0; ///< Since it was last set up.
    std::uint32_t count = 0;      ///< Of the arrivals that a phase needs.
    std::uint32_t pending = 0;
    std::uint64_t expectedBytes = 0; ///< In this phase, as are the next three.
    std::uint64_t landedBytes = 0;
    std::vector<Delivery> inFlight;
    std::map<unsigned, Waiters> waiters; ///< By warp.
    Site initSite = 0;
    Site expectSite = 0;
    Site copySite = 0;

    unsigned parity() const { return (phase - firstPhase) % 2; }
    /// "full[1]".
    std::string name() const;
};

/// A block's mbarriers. A delivery lands as late as it may, when its barrier is tested and has all its arrivals, so
/// that a missing wait shows in the result.
class MemoryBarriers {
public:
    explicit MemoryBarriers(Block& block) : m_block(block) {}

    void clear() { m_barriers.clear(); }
    /// It lasts until the block starts again.
    MemoryBarrier& at(const Region& region, std::uint64_t offset);
    /// The same, for the lane to use. Null, with the run ended, where none has been set up there.
    MemoryBarrier* validAt(const Region& region, std::uint64_t offset, Warp& warp, const Instruction& step,
                           unsigned lane);
    const std::map<std::uint64_t, MemoryBarrier>& all() const { return m_barriers; }

    static void initialise(MemoryBarrier& barrier, std::uint32_t count, Site site);
    /// Ends the phase if it now can. False, with nothing changed, where the phase has no room for that many.
    bool arrive(MemoryBarrier& barrier, std::uint32_t arrivals, std::uint32_t expectedBytes, bool drops);
    /// Lands what is in flight, if nothing else keeps the phase from ending, and ends it.
    void settle(MemoryBarrier& barrier);

private:
    void land(const Delivery& delivery);
    void endPhaseIfDue(MemoryBarrier& barrier);
    void reportExcess(const MemoryBarrier& barrier) const;

    Block& m_block;
    std::map<std::uint64_t, MemoryBarrier> m_barriers; ///< By their shared addresses.
};

} // namespace kp::sim
