#include "core/device/bank_schedule.h"

#include <algorithm>
#include <bit>

namespace kp {
namespace {

/// Whether each lane's partner, the lane whose number differs in the bit `distance`, is idle or has the same address.
bool partnersAgree(const AccessPattern& pattern, unsigned distance) {
    for (LaneMask rest = pattern.lanes; rest != 0; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest);
        const unsigned partner = lane ^ distance;
        if ((pattern.lanes >> partner & 1U) != 0 && pattern.offsets[lane] != pattern.offsets[partner])
            return false;
    }
    return true;
}

unsigned lanesInPhase(const AccessPattern& pattern) {
    if (pattern.bytesPerLane <= bankBytes)
        return warpLanes;
    const unsigned lanes = bankCount * bankBytes / pattern.bytesPerLane;
    // Pairs of lanes that read the same thing share its way back, so two phases become one.
    const bool merges = pattern.kind == AccessKind::Load && (partnersAgree(pattern, 1) || partnersAgree(pattern, 2));
    return merges ? 2 * lanes : lanes;
}

void schedulePhase(const AccessPattern& pattern, LaneMask lanes, BankSchedule& schedule) {
    // Aligned accesses of one width cover the same banks or none in common, so the first word stands for the rest.
    const auto wordOf = [&](unsigned lane) { return pattern.offsets[lane] / bankBytes; };
    const bool sharesWords = pattern.kind != AccessKind::Atomic;
    std::array<LaneMask, bankCount> leaders{}; // For each bank, the lanes that opened a turn.
    std::array<std::uint8_t, bankCount> turnCounts{};
    unsigned ways = 1;
    for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest);
        const std::uint64_t word = wordOf(lane);
        const unsigned bank = word % bankCount;
        LaneMask candidates = sharesWords ? leaders[bank] : 0;
        while (candidates != 0 && wordOf(std::countr_zero(candidates)) != word)
            candidates &= candidates - 1;
        if (candidates != 0) {
            schedule.turns[lane] = schedule.turns[std::countr_zero(candidates)];
        } else {
            schedule.turns[lane] = static_cast<std::uint8_t>(schedule.cost.actual + turnCounts[bank]++);
            leaders[bank] |= 1U << lane;
            ways = std::max<unsigned>(ways, turnCounts[bank]);
        }
    }
    for (LaneMask rest = ways > 1 ? lanes : 0; rest != 0; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest);
        schedule.conflicts |= turnCounts[wordOf(lane) % bankCount] > 1 ? 1U << lane : 0;
    }
    schedule.ways = std::max(schedule.ways, ways);
    schedule.cost.actual += ways;
    ++schedule.cost.ideal;
}

} // namespace

BankSchedule scheduleBanks(const AccessPattern& pattern) {
    BankSchedule schedule;
    const unsigned width = lanesInPhase(pattern);
    for (unsigned first = 0; first < warpLanes; first += width) {
        if (const LaneMask lanes = pattern.lanes & (~LaneMask{0} >> (warpLanes - width) << first))
            schedulePhase(pattern, lanes, schedule);
    }
    return schedule;
}

} // namespace kp
