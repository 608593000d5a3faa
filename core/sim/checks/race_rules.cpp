#include "core/sim/checks/race_rules.h"

namespace kp::sim {

namespace {

/// Volatile is no atomic: its load can be stale, and its store can undo an update.
bool isLoneVolatileAgainst(const Touch& lone, const Touch& other) {
    return lone.strength() == Strength::LoneVolatile &&
           (!lone.writes() || other.strength() == Strength::Update || other.strength() == Strength::BlockUpdate);
}

std::string_view adviceOnProtocol(Order order, bool isOneBlock) {
    switch (order) {
    case Order::BarrierForFence:
        return "Only a barrier follows the flag or the ticket. That works on today's GPUs, but CUDA's memory model "
               "asks for __threadfence() there, or for a volatile read.";
    case Order::NotAcquired:
    case Order::UnfencedLock:
        return isOneBlock ? "Put __threadfence_block() after taking the lock or the ticket, or after seeing the flag. "
                            "Without it, the access can be made earlier."
                          : "Put __threadfence() after taking the lock or the ticket, or after seeing the flag. "
                            "Without it, the access can be made earlier, or find an old value.";
    case Order::OtherFlag:
        return "The two threads do not use the same lock or flag. Guard each place with one lock.";
    default:
        return isOneBlock ? "Keep the access inside the lock, and put __threadfence_block() before giving up the lock "
                            "or raising the flag."
                          : "Keep the access inside the lock, and put __threadfence() before giving up the lock or "
                            "raising the flag. __threadfence_block() does not reach other blocks.";
    }
}

} // namespace

Strength strengthOf(const Instruction& step, const Access& access, bool synchronises) {
    if (access.ordering == Ordering::Weak)
        return step.use.seedsSwap ? Strength::Polling : Strength::Plain;
    const bool isData = access.kind == AccessKind::Store || step.use.isVolatileData;
    if (includes(access.ordering, Ordering::Volatile) && isData && !step.isSpeculative && !step.use.seedsSwap)
        return synchronises ? Strength::Volatile : Strength::LoneVolatile;
    if (includes(access.ordering, Ordering::BlockScope))
        return access.isUpdate ? Strength::BlockUpdate : Strength::BlockPolling;
    return access.isUpdate ? Strength::Update : Strength::Polling;
}

bool strongAccessesConflict(const Touch& one, const Touch& other) {
    return (one.block != other.block && (one.isBlockScoped() || other.isBlockScoped())) ||
           (one.isVolatile() && other.isVolatile()) || isLoneVolatileAgainst(one, other) ||
           isLoneVolatileAgainst(other, one);
}

std::string_view adviceOnRace(const Touch& main, const Touch& other, Order order) {
    const Distance distance = distanceBetween(main, other);
    const bool areStrong = main.strength() != Strength::Plain && other.strength() != Strength::Plain;
    if (distance == Distance::OtherBlock && areStrong && (main.isBlockScoped() || other.isBlockScoped()))
        return "An atomic whose scope is one block, such as atomicAdd_block(), is not atomic for other blocks. Use the "
               "plain one.";
    if (order != Order::None)
        return adviceOnProtocol(order, distance != Distance::OtherBlock);
    if ((main.kind() == AccessKind::Atomic) != (other.kind() == AccessKind::Atomic) && distance == Distance::OtherBlock)
        return "An atomic protects a place only from other atomics. Use one here too, or a second kernel.";
    if (distance == Distance::SameWarp && other.isVolatile() && !main.writes())
        return "Volatile does not keep lanes in step: put __syncwarp() between the read and the write, or use an "
               "atomic.";
    if (main.site() == other.site() && (main.writes() || distance == Distance::OtherBlock))
        return "Both threads computed the same index. If each is to have an element of its own, check the index, as in "
               "blockIdx.x * blockDim.x + threadIdx.x. If they are to share it, use an atomic.";
    if (distance == Distance::OtherBlock)
        return "Blocks run in any order: use an atomic, a fence and a flag, or a second kernel.";
    if (main.site() == other.site())
        return "If each thread is to have an element of its own, these two computed the same index. If one is to read "
               "the other's, put __syncthreads() between this line's read and its write, and between the turns of a "
               "loop. If several update one place, use an atomic.";
    return distance == Distance::SameWarp
               ? "Put __syncthreads() between them, or __syncwarp() if only lanes of one warp ever share the place."
               : "Put __syncthreads() between them.";
}

} // namespace kp::sim
