#include "core/sim/checks/stalls.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp::sim {
namespace {

/// Threads that are held up in one way on one line.
struct Party {
    Wait wait = Wait::Nothing;
    Site site = 0;
    unsigned firstThread = 0;
    unsigned threads = 0;
};

/// Those that run come first, since the others wait for them.
std::vector<Party> partiesOf(const Block& block) {
    std::vector<Party> parties;
    for (unsigned index = 0; index < block.warpCount(); ++index) {
        const Warp& warp = block.warp(index);
        for (const Fragment& fragment : warp.flow->others()) {
            const Wait wait = fragment.wait == Wait::Turn ? Wait::Nothing : fragment.wait;
            const Instruction& step = block.program().code[fragment.pc - (wait == Wait::Barrier ? 1 : 0)];
            const Site site = block.siteOf(warp, step, firstLane(fragment.lanes), fragment.depth);
            auto party = std::find_if(parties.begin(), parties.end(),
                                      [&](const Party& known) { return known.wait == wait && known.site == site; });
            if (party == parties.end())
                party = parties.insert(party, {wait, site, warp.threadOf(firstLane(fragment.lanes))});
            party->threads += std::popcount(fragment.lanes);
        }
    }
    const auto urgency = [](const Party& party) {
        return party.wait == Wait::Nothing ? 0 : (party.wait == Wait::Warp ? 1 : 2);
    };
    std::stable_sort(parties.begin(), parties.end(),
                     [&](const Party& left, const Party& right) { return urgency(left) < urgency(right); });
    return parties;
}

std::string describe(const Block& block, const Party& party, Site from) {
    const bool isOne = party.threads == 1;
    const std::string who = block.launch().describeThread(block.number(), party.firstThread) +
                            (isOne ? "" : " and " + counted(party.threads - 1, "other"));
    const std::string line = block.launch().describeSite(party.site, from);
    if (party.wait == Wait::Nothing)
        return fmt::format("{} {} on {} for a value that no thread will write", who, isOne ? "waits" : "wait", line);
    return fmt::format("{} {} on {} {}", who, isOne ? "waits" : "wait", line,
                       party.wait == Wait::Barrier ? "at a barrier" : "for other lanes of the warp");
}

} // namespace

void reportDeadlock(const Block& block, bool areBlocksHeldBack) {
    const std::vector<Party> parties = partiesOf(block);
    const Party& first = parties.at(0);
    if (first.wait == Wait::Nothing)
        block.launch().spunInVain = true;
    const Site otherSite = parties.size() > 1 ? parties[1].site : 0;
    block.report({FindingKind::Deadlock, first.site, otherSite, ThreadNumber{block.number(), first.firstThread}}, [&] {
        std::string text = "Deadlock: " + describe(block, first, first.site);
        if (parties.size() > 1)
            text += ", while " + describe(block, parties[1], first.site);
        else if (first.wait == Wait::Barrier)
            text += " that expects more threads than will come";
        if (first.wait == Wait::Nothing && areBlocksHeldBack)
            return text + ". Later blocks cannot start until these end, since no GPU holds this many at once.";
        if (first.wait == Wait::Nothing && block.launch().isSampled())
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
    const Party party = partiesOf(*first).at(0);
    log.add({FindingKind::TimedOut, party.site, 0, ThreadNumber{first->number(), party.firstThread}}, 0, 0, [&] {
        return fmt::format("{}, with {} on {}. Look for a loop that never ends, or raise the time-out.", start,
                           launch.describeThread(first->number(), party.firstThread),
                           launch.describeSite(party.site, party.site));
    });
}

} // namespace kp::sim
