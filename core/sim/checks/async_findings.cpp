#include "core/sim/checks/async_findings.h"

#include "core/sim/checks/wording.h"

#include <fmt/format.h>

namespace kp::sim {
namespace {

/// Only a thread's own access tells the size of an element.
std::string describePlace(const SharedPlace& place, const Block& from) {
    const Region& region = place.region;
    const std::string element = place.step.elementBytes != 0
                                    ? describeElement(region, place.step, static_cast<std::int64_t>(place.offset))
                                    : fmt::format("byte {} of {}", place.offset, region.name);
    return region.owner == &from ? element : fmt::format("{} in the block of rank {}", element, region.owner->rank());
}

} // namespace

std::string AsyncFindings::describeThread(const SharedUse& use) const {
    return m_cluster.block(0).launch().describeThread(threadOf(use).block, use.thread);
}

std::string AsyncFindings::describeUser(const SharedUse& use, Site from) const {
    constexpr std::array names{"the bulk copy", "the wgmma", "the asynchronous store", "", "the cp.async"};
    const std::string line = m_cluster.block(0).launch().describeSite(use.site, from);
    return fmt::format("{} on {}",
                       use.accessor == Accessor::Thread ? describeThread(use)
                                                        : names.at(static_cast<std::size_t>(use.accessor)),
                       line);
}

template <typename Word>
void AsyncFindings::report(FindingKind kind, const SharedUse& main, const SharedUse& other, const SharedPlace& place,
                           const Word& word) const {
    const Block& block = m_cluster.block(main.rank);
    block.report({kind, main.site, other.site, threadOf(main), threadOf(other), place.region.name, place.offset}, [&] {
        return word(describeUser(main, main.site), describePlace(place, block), describeUser(other, main.site));
    });
}

std::string AsyncFindings::adviceOnWaiting(const SharedUse& work, const SharedUse& other, Site from) {
    if (work.accessor == Accessor::ThreadCopy)
        return "Wait for it with cp.async.wait_group, and then pass a barrier.";
    if (work.accessor == Accessor::Product)
        return "Commit it and wait for it with wgmma.wait_group, and only then give the tile back through a barrier.";
    const MemoryBarrier* const barrier = m_order.barrierOf(work.end.track);
    if (barrier == nullptr)
        return "The thread that started it must commit it and wait with cp.async.bulk.wait_group.read, and the others "
               "must then meet that thread at a barrier.";
    const Block& block = m_cluster.block(other.rank);
    const auto idle = m_order.idleWaitOf(m_order.trackOf(block.warp(other.thread / warpLanes)), *barrier);
    if (idle && idle->phase + 1 == work.end.clock)
        return fmt::format("The wait on {} let the thread through at once, since it gave the parity of the phase "
                           "before. This phase of the mbarrier {} needs parity {}.",
                           block.launch().describeSite(idle->site, from), barrier->name(),
                           (idle->phase - barrier->firstPhase) % 2);
    return fmt::format("Wait for that phase of its mbarrier {} first.", barrier->name());
}

void AsyncFindings::reportRace(const SharedUse& earlier, const SharedUse& later, const SharedPlace& place) {
    const auto verb = [](const SharedUse& use) { return use.writes() ? "write" : "read"; };
    const auto isThreads = [](const SharedUse& use) { return use.accessor == Accessor::Thread; };
    if (!earlier.isAsync() && !later.isAsync()) {
        const SharedUse& main = earlier.writes() ? later : earlier;
        const SharedUse& other = earlier.writes() ? earlier : later;
        return report(FindingKind::Race, main, other, place, [&](const auto& who, const auto& what, const auto& whom) {
            return fmt::format(
                "Race in a cluster's shared memory: {} {} {}, and {} {} it, in no fixed order. Put a "
                "barrier of the whole cluster between them, such as cluster.sync(), or update it with atomics "
                "whose scope reaches other blocks.",
                who, pastTenseOf(main.kind), what, whom, pastTenseOf(other.kind));
        });
    }
    // Whichever came first in this run, a read of a tile that nothing had filled did not wait for the filling.
    const bool isEarlyRead = earlier.foundNothing && later.writes() && !isThreads(later);
    const SharedUse& main = isEarlyRead ? earlier : later;
    const SharedUse& other = isEarlyRead ? later : earlier;
    report(FindingKind::AsyncRace, main, other, place, [&](const auto& who, const auto& what, const auto& whom) {
        if (isThreads(other) && main.writes())
            return fmt::format("{} may refill {} while {} still {}s it. Every thread that uses the tile must give it "
                               "back through a barrier before the copy starts.",
                               who, what, whom, verb(other));
        if (isThreads(other))
            return fmt::format(
                "{} may read {} before {} has written it. Put fence.proxy.async after the write, and then a barrier.",
                who, what, whom);
        return fmt::format("{} {}s {} while {} may still {} it. {}", who, verb(main), what, whom, verb(other),
                           adviceOnWaiting(other, main, main.site));
    });
}

void AsyncFindings::reportMissingProxyFence(const SharedUse& write, const SharedUse& read,
                                            const SharedPlace& place) const {
    // NVIDIA's own examples leave the fence out after cp.async.
    const bool isHint = write.accessor == Accessor::ThreadCopy;
    report(isHint ? FindingKind::MissingFence : FindingKind::AsyncFence, read, write, place,
           [&](const auto& who, const auto& what, const auto& whom) {
               return fmt::format("{} reads {}, which {} wrote, with no proxy fence between them. {} Put "
                                  "fence.proxy.async after the {}, before the barrier.",
                                  who, what, whom,
                                  isHint ? "That works on today's GPUs, but PTX asks for one."
                                         : "It may find the old value, even after a barrier.",
                                  isHint ? "wait for the copy" : "write");
           });
}

void AsyncFindings::reportEarlyUse(const SharedUse& use, const MemoryBarrier& barrier) const {
    const Block& block = m_cluster.block(use.rank);
    const bool isOwn = barrier.region->owner == &block;
    block.report({FindingKind::Mbarrier, use.site, barrier.initSite, threadOf(use)}, [&] {
        return fmt::format("{} may use the mbarrier {}{} before {} has set it up. Put {} between the two.",
                           describeUser(use, use.site), barrier.name(), isOwn ? "" : " of another block",
                           block.launch().describeSite(barrier.initSite, use.site),
                           isOwn ? "__syncthreads()" : "a barrier of the whole cluster");
    });
}

void AsyncFindings::reportUseBeforeStart(const SharedUse& use, const Region& region) const {
    m_cluster.block(use.rank).report({FindingKind::AbsentBlock, use.site, 0, threadOf(use)}, [&] {
        return fmt::format("{} uses {} in the block of rank {}, which may not have started yet. Put a barrier of the "
                           "whole cluster, such as cluster.sync(), before the first such use.",
                           describeUser(use, use.site), region.name, region.owner->rank());
    });
}

void AsyncFindings::reportUseAfterExit(const SharedUse& use, const Region& region, Site exit) const {
    const Block& block = m_cluster.block(use.rank);
    if (region.owner == &block) {
        return block.report({FindingKind::MissingWait, exit, use.site, threadOf(use)}, [&] {
            return fmt::format("The block exits while {} may still {} {}. That mostly works on today's GPUs, but the "
                               "memory is no longer the block's. Wait for it first.",
                               describeUser(use, exit), use.writes() ? "write" : "read", region.name);
        });
    }
    block.report({FindingKind::AbsentBlock, use.site, exit, threadOf(use)}, [&] {
        return fmt::format("{} uses {} in the block of rank {}, which may have exited by then, on {}. Keep that block "
                           "waiting, as with cluster.sync() at the kernel's end.",
                           describeUser(use, use.site), region.name, region.owner->rank(),
                           block.launch().describeSite(exit, use.site));
    });
}

} // namespace kp::sim
