#include "core/sim/checks/stalls.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp::sim {
namespace {

/// Threads that are held up in one way on one line.
struct Party {
    const Block* block = nullptr;
    Wait wait = Wait::Nothing;
    Site site = 0;
    unsigned firstThread = 0;
    unsigned threads = 0;
    const Instruction* step = nullptr;
    const MemoryBarrier* barrier = nullptr; ///< That they poll.

    /// Those that run come first, since the others wait for them. Of those, one that lacks only bytes waits for no
    /// thread.
    int urgency() const {
        if (wait == Wait::Nothing)
            return barrier == nullptr || barrier->pending == 0 ? 0 : 1;
        return wait == Wait::Warp ? 2 : 3;
    }
};

Party partyOf(const Warp& warp, const Fragment& fragment) {
    const Block& block = *warp.block;
    const Wait wait = fragment.wait == Wait::Turn ? Wait::Nothing : fragment.wait;
    const Instruction& step = block.program().code[fragment.pc - (wait == Wait::Barrier ? 1 : 0)];
    const unsigned lane = firstLane(fragment.lanes);
    Party party{&block, wait, block.siteOf(warp, step, lane, fragment.depth), warp.threadOf(lane), 0, &step};
    for (const auto& [address, barrier] : block.memoryBarriers().all()) {
        const auto waiters = barrier.waiters.find(warp.index);
        if (wait == Wait::Nothing && waiters != barrier.waiters.end() && hasLane(waiters->second.lanes, lane)) {
            party.barrier = &barrier;
            party.site = waiters->second.site;
        }
    }
    return party;
}

void addParties(const Block& block, std::vector<Party>& parties) {
    for (unsigned index = 0; index < block.warpCount(); ++index) {
        const Warp& warp = block.warp(index);
        for (const Fragment& fragment : warp.flow->others()) {
            const Party own = partyOf(warp, fragment);
            auto party = std::ranges::find_if(parties, [&](const Party& known) {
                return known.wait == own.wait && known.site == own.site &&
                       (known.barrier == own.barrier || known.block != own.block);
            });
            if (party == parties.end())
                party = parties.insert(party, own);
            party->threads += std::popcount(fragment.lanes);
        }
    }
    std::ranges::stable_sort(parties, {}, &Party::urgency);
}

std::string describeLack(const MemoryBarrier& barrier, const Launch& launch, Site from) {
    const std::uint64_t phase = barrier.phase - barrier.firstPhase;
    const std::string start =
        fmt::format("for phase {} (parity {}) of the mbarrier {}", phase, phase % 2, barrier.name());
    if (barrier.pending > 0)
        return fmt::format("{}, which has had {} of the {} that {} set", start, barrier.count - barrier.pending,
                           counted(barrier.count, "arrival"), launch.describeSite(barrier.initSite, from));
    return fmt::format("{}, to which copies bring {} of the {} bytes that {} expects", start, barrier.landedBytes,
                       barrier.expectedBytes, launch.describeSite(barrier.expectSite, from));
}

std::string describe(const Party& party, Site from) {
    const Launch& launch = party.block->launch();
    const bool isOne = party.threads == 1;
    const std::string start =
        fmt::format("{}{} {} on {} ", launch.describeThread(party.block->number(), party.firstThread),
                    isOne ? "" : " and " + counted(party.threads - 1, "other"), isOne ? "waits" : "wait",
                    launch.describeSite(party.site, from));
    if (party.barrier != nullptr)
        return start + describeLack(*party.barrier, launch, from);
    if (party.wait != Wait::Barrier)
        return start +
               (party.wait == Wait::Warp ? "for other lanes of the warp" : "for a value that no thread will write");
    const std::string& opcode = launch.program.opcodes[party.step->opcode];
    if (opcode.starts_with("wgmma"))
        return start + "for the other warps of the warpgroup";
    return start + (contains(opcode, "cluster") ? "at the cluster's barrier" : "at a barrier");
}

} // namespace

void reportDeadlock(const Cluster& cluster, bool areBlocksHeldBack) {
    constexpr std::size_t mostNamed = 3;
    std::vector<Party> parties;
    for (const auto& block : cluster.blocks())
        addParties(*block, parties);
    const Party& first = parties.at(0);
    const Block& block = *first.block;
    const bool spins = first.wait == Wait::Nothing && first.barrier == nullptr;
    if (first.wait == Wait::Nothing)
        block.launch().spunInVain = true;
    const bool lacksBytes = first.barrier != nullptr && first.barrier->pending == 0;
    const Site otherSite = lacksBytes ? first.barrier->expectSite : (parties.size() > 1 ? parties[1].site : 0);
    block.report({lacksBytes ? FindingKind::Mbarrier : FindingKind::Deadlock, first.site, otherSite,
                  ThreadNumber{block.number(), first.firstThread}},
                 [&] {
                     std::string text = "Deadlock: " + describe(first, first.site);
                     for (std::size_t index = 1;
                          index < std::min(parties.size(), first.barrier != nullptr ? mostNamed : 2); ++index)
                         text += (index == 1 ? ", while " : ", and ") + describe(parties[index], first.site);
                     if (parties.size() == 1 && first.wait == Wait::Barrier && text.ends_with("barrier"))
                         text += " that expects more threads than will come";
                     if (first.barrier != nullptr)
                         return text + (lacksBytes ? ". Check the byte count: a tensor copy counts its whole box, even "
                                                     "beyond the tensor's edges."
                                                   : ". Check each wait's parity, and the number of arrivals.");
                     if (spins && areBlocksHeldBack)
                         return text +
                                ". Later blocks cannot start until these end, since no GPU holds this many at once.";
                     if (spins && block.launch().isSampled())
                         return text + ". The value may be due from a block outside the sample.";
                     return text + '.';
                 });
}

void reportTimeOut(const Launch& launch, const Block* first, double seconds, std::uint64_t blocksEnded,
                   FindingLog& log) {
    const std::string start = fmt::format("The simulation was stopped at the time-out of {} s, after {} of {}", seconds,
                                          groupDigits(blocksEnded), counted(launch.blockCount, "block"));
    // Where blocks end one after another, the line at which the time ran out is mere chance.
    const bool isStuck = first != nullptr && (blocksEnded == 0 || first->number() < blocksEnded / 2 ||
                                              blocksEnded + 1 == launch.blockCount);
    if (!isStuck) {
        return log.add({FindingKind::TimedOut}, 0, 0, [&] {
            return start + ". The simulator is far slower than a GPU: use a smaller problem, sample the blocks, or "
                           "raise the time-out.";
        });
    }
    std::vector<Party> parties;
    addParties(*first, parties);
    const Party& party = parties.at(0);
    log.add({FindingKind::TimedOut, party.site, 0, ThreadNumber{first->number(), party.firstThread}}, 0, 0, [&] {
        return fmt::format("{}, with {} on {}. Look for a loop that never ends, or raise the time-out.", start,
                           launch.describeThread(first->number(), party.firstThread),
                           launch.describeSite(party.site, party.site));
    });
}

} // namespace kp::sim
