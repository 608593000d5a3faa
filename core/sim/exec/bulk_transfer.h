#pragma once

#include "core/sim/exec/cluster.h"
#include "core/sim/exec/tensor_box.h"

namespace kp::sim {

/// The work that one lane hands to the copy engine. Every address is checked; a bad one ends the run.
///
/// The source is read at once, and global memory is written at once. Only deliveries to shared memory wait. So a
/// kernel that lacks a wait for a store gets the result that it mostly gets on a GPU, and the checks tell of it.
class BulkTransfer {
public:
    static constexpr unsigned pieceBytes = 16;

    BulkTransfer(Warp& warp, const Instruction& step, unsigned lane) : m_warp(warp), m_step(step), m_lane(lane) {}

    /// `what` follows the thread's name.
    void fail(FindingKind kind, std::string_view what);
    bool hasFailed() const { return m_hasFailed; }

    /// Where a generic address of shared memory is in the block that it leads to.
    std::uint32_t sharedAddressOf(std::uint64_t address) const;
    /// The pieces at those shared addresses, in the block and the array that `address` leads to.
    Pieces piecesAt(std::uint64_t address, std::vector<std::uint32_t> sharedAddresses, AccessKind kind,
                    unsigned bytes = pieceBytes);
    Pieces piecesAt(std::uint64_t address, std::uint32_t bytes, AccessKind kind);
    /// Null for a bad address.
    MemoryBarrier* barrierAt(std::uint64_t address);

    void readGlobal(std::span<const BoxRun> runs, Bytes& box);
    void writeGlobal(std::span<const BoxRun> runs, const Bytes& box, const Reducer& reducer, bool keepsSubnormals);
    /// Without a barrier, the read belongs to the lane's open group.
    Bytes readShared(const Pieces& source, const MemoryBarrier* barrier);
    /// To the block of the target, or with `ranks` to the same places in each block that it has a bit for.
    void deliver(Agent agent, Delivery delivery, std::uint64_t barrierAddress, std::optional<std::uint32_t> ranks);

private:
    /// Null for a bad one.
    std::uint8_t* reachGlobal(const BoxRun& run, AccessKind kind, const std::uint8_t* stored);
    void reject(AccessKind kind, ptx::Space space, std::uint64_t address, unsigned bytes);
    void deliverTo(Block& block, Agent agent, Delivery delivery, const MemoryBarrier& like);

    Warp& m_warp;
    const Instruction& m_step;
    unsigned m_lane;
    bool m_hasFailed = false;
};

} // namespace kp::sim
