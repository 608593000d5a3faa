#include "core/analysis/access/access_explanation.h"

#include "core/analysis/access/access_shape.h"
#include "core/base/text.h"
#include "core/device/bank_schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace kp {
namespace {

std::uint64_t magnitude(std::int64_t step) {
    return step < 0 ? 0 - static_cast<std::uint64_t>(step) : step;
}

/// Without quotes, an array called `in` or `a` would read as a word of the sentence.
std::string mentionOf(const std::string& array) {
    if (array.empty())
        return "the array";
    return contains(array, " ") ? array : quote(array);
}

/// What the lanes do, which reads the same in both kinds of memory.
struct Description {
    explicit Description(const WarpAccess& access)
        : pattern(access.pattern), shape(shapeOf(pattern)), lanes(lanesOf(pattern.lanes)),
          array(mentionOf(access.array)),
          elementBytes(access.elementBytes != 0 ? access.elementBytes : pattern.bytesPerLane) {}

    bool isLine() const { return shape.kind == AccessShape::Kind::Line; }
    bool isRows() const { return shape.kind == AccessShape::Kind::Rows; }
    bool isBroadcast() const { return isLine() && shape.step == 0 && lanes.size() > 1; }
    bool isAdjacent(std::int64_t step) const { return magnitude(step) == pattern.bytesPerLane; }
    bool isMemberWise() const { return elementBytes > pattern.bytesPerLane && magnitude(shape.step) == elementBytes; }
    bool hasIdleLanesBetween() const { return lanes.back() - lanes.front() + 1 != lanes.size(); }

    /// "256 elements (1,024 bytes)".
    std::string distance(std::int64_t step) const {
        const std::uint64_t bytes = magnitude(step);
        if (elementBytes == 1 || bytes % elementBytes != 0)
            return counted(bytes, "byte");
        return fmt::format("{} ({})", counted(bytes / elementBytes, "element"), counted(bytes, "byte"));
    }

    std::string sentence() const {
        if (lanes.size() == 1)
            return fmt::format("Only lane {} {}s {}.", lanes.front(), verb(), array);
        if (isBroadcast())
            return fmt::format("{} lanes {} the same address in {}.", lanes.size(), verb(), array);
        if (isLine() && hasIdleLanesBetween())
            return fmt::format("{} lanes {} {}, with a gap for each idle lane between them.", lanes.size(), verb(),
                               isAdjacent(shape.step) ? array : rowObject());
        if (isLine() && isAdjacent(shape.step))
            return fmt::format("{} lanes {} {}.", lanes.size(), verb(), rowObject());
        if (isLine())
            return fmt::format("Neighbouring lanes {} {}.", verb(), rowObject());
        if (!isRows())
            return fmt::format("{} lanes {} {} with no regular step between them.", lanes.size(), verb(), array);
        const std::string rows = shape.rowStep == 0 ? "every row does the same"
                                                    : fmt::format("the rows start {} apart", distance(shape.rowStep));
        return fmt::format("Each row of {} lanes {}s {}; {}.", shape.rowLanes, verb(), rowObject(), rows);
    }

    std::string adviceForMembers() const {
        return fmt::format("Keep each member of {} in an array of its own (a structure of arrays).", array);
    }

    std::string adviceForShortSteps() const {
        return fmt::format("Give neighbouring threads neighbouring elements of {}. A thread that needs several should "
                           "step by the number of threads.",
                           array);
    }

    const AccessPattern& pattern;
    const AccessShape shape;
    const std::vector<unsigned> lanes;
    const std::string array;
    const std::uint32_t elementBytes;

private:
    std::string_view verb() const {
        return pattern.kind == AccessKind::Load ? "read" : (pattern.kind == AccessKind::Store ? "write" : "update");
    }

    std::string rowObject() const {
        if (shape.step == 0)
            return fmt::format("one address in {}", array);
        if (isMemberWise())
            return fmt::format("only {} of each {}-byte element of {}", counted(pattern.bytesPerLane, "byte"),
                               elementBytes, array);
        if (!isAdjacent(shape.step))
            return fmt::format("{} at steps of {}", array, distance(shape.step));
        const std::string pieces =
            pattern.bytesPerLane == elementBytes ? "elements" : fmt::format("{}-byte pieces", pattern.bytesPerLane);
        return fmt::format("consecutive {} of {}{}", pieces, array, shape.step < 0 ? ", backwards" : "");
    }
};

/// How far into its sector the first row lies that is cut by one more sector boundary than it need be; else 0.
std::uint64_t misalignmentOf(const Description& access) {
    if (!access.isAdjacent(access.shape.step) || access.hasIdleLanesBetween())
        return 0;
    std::map<std::int64_t, std::set<std::uint64_t>> rows;
    for (const unsigned lane : access.lanes)
        rows[access.shape.row(lane)].insert(access.pattern.offsets[lane]);
    for (const auto& [row, offsets] : rows) {
        const std::uint64_t start = *offsets.begin() % sectorBytes;
        const std::uint64_t bytes = offsets.size() * access.pattern.bytesPerLane;
        if ((start + bytes - 1) / sectorBytes > (bytes - 1) / sectorBytes)
            return start;
    }
    return 0;
}

std::string adviseOnSectors(const Description& access) {
    const AccessShape& shape = access.shape;
    if (!access.isLine() && !access.isRows())
        return fmt::format(
            "Order the work or the data so that the lanes of a warp use elements of {} that lie together.",
            access.array);
    if (access.isMemberWise())
        return access.adviceForMembers();
    if (access.isAdjacent(shape.step) && access.hasIdleLanesBetween())
        return "Give the work to consecutive threads, so that no lane between them is idle.";
    if (misalignmentOf(access) != 0)
        return fmt::format("Start each {} of {} at a multiple of {} bytes, by padding or by shifting the index.",
                           access.isRows() ? "row" : "warp's part", access.array, sectorBytes);
    if (shape.step == 0)
        return fmt::format(
            "If the lanes go on to the next elements of {}, let each load a different one, and share them "
            "through a tile in shared memory.",
            access.array);
    if (access.isAdjacent(shape.step))
        return fmt::format("Let threadIdx.x run along a row of {} for at least {} bytes: widen the block, or swap the "
                           "indices.",
                           access.array, sectorBytes);
    if (magnitude(shape.step) <= sectorBytes)
        return access.adviceForShortSteps();
    return fmt::format(
        "Swap the indices so that threadIdx.x runs along a row of {}. Where the work needs columns, as a "
        "transpose does, pass them through a tile in shared memory.",
        access.array);
}

AccessExplanation explainSectors(const Description& access) {
    const AccessPattern& pattern = access.pattern;
    AccessExplanation result{.cost = costOf(pattern), .sentence = access.sentence()};
    const bool wastes = result.cost.actual > result.cost.ideal;
    std::set<std::uint64_t> places;
    std::map<std::uint64_t, unsigned> bytesInSector;
    for (const unsigned lane : access.lanes) {
        if (places.insert(pattern.offsets[lane]).second)
            bytesInSector[pattern.offsets[lane] / sectorBytes] += pattern.bytesPerLane;
    }
    for (const unsigned lane : access.lanes) {
        const std::uint64_t sector = pattern.offsets[lane] / sectorBytes;
        result.lanes.push_back(
            {lane, pattern.offsets[lane], sector, 0, wastes && 2 * bytesInSector[sector] <= sectorBytes});
    }

    const std::uint64_t used = places.size() * pattern.bytesPerLane;
    const std::uint64_t moved = std::uint64_t{result.cost.actual} * sectorBytes;
    const std::string sectors = counted(result.cost.actual, "sector");
    if (wastes) {
        result.headline = fmt::format("{} where {} would do", sectors, result.cost.ideal);
        if (const std::uint64_t start = misalignmentOf(access))
            result.sentence += fmt::format(" {} {} into a sector.", access.isRows() ? "A row starts" : "They start",
                                           counted(start, "byte"));
        result.sentence +=
            fmt::format(" Memory moves in whole sectors of {} bytes, so the warp moves {} bytes to use {} "
                        "({:.3g}%).",
                        sectorBytes, groupDigits(moved), groupDigits(used),
                        100.0 * static_cast<double>(used) / static_cast<double>(moved));
        result.advice = adviseOnSectors(access);
    } else if (access.isBroadcast() && pattern.kind == AccessKind::Atomic) {
        result.headline = fmt::format("{} atomics on one address", access.lanes.size());
        result.sentence += " They need only one sector, but take effect one after another.";
    } else if (access.isBroadcast()) {
        result.headline = pattern.kind == AccessKind::Load ? "Broadcast" : "One address for all lanes";
        result.sentence += " One sector serves them all.";
    } else {
        result.headline = access.lanes.size() == 1 ? "One lane, one sector" : "Fully coalesced";
        result.sentence +=
            used == moved
                ? fmt::format(" The {} bytes fill {}, so every byte moved is used.", groupDigits(used), sectors)
                : fmt::format(" That takes {}, the fewest that can hold {}.", sectors, counted(used, "byte"));
    }
    return result;
}

/// Takes the longer step for a row of the array, and tries longer rows until the conflict is gone.
std::optional<std::string> adviseOnPadding(const Description& access) {
    AccessShape padded = access.shape;
    std::int64_t& longer = magnitude(padded.step) > magnitude(padded.rowStep) ? padded.step : padded.rowStep;
    const std::uint64_t rowBytes = magnitude(longer);
    const std::int64_t unit = std::max(access.pattern.bytesPerLane, access.elementBytes);
    if (rowBytes < 2 * sectorBytes || rowBytes > UINT32_MAX || rowBytes % unit != 0)
        return std::nullopt;
    constexpr unsigned mostPadding = 16; // More than this tends to make the conflicts of other accesses worse.
    AccessPattern trial = access.pattern;
    for (unsigned attempt = 0; attempt < mostPadding; ++attempt) {
        longer += longer < 0 ? -unit : unit;
        for (const unsigned lane : access.lanes)
            trial.offsets[lane] = access.pattern.offsets[lane] - access.shape.placeOf(lane) + padded.placeOf(lane);
        if (const AccessCost cost = costOf(trial); cost.actual == cost.ideal)
            return fmt::format("If {} has rows of {} elements, pad them to {}. These lanes then fall into different "
                               "banks.",
                               access.array, groupDigits(rowBytes / access.elementBytes),
                               groupDigits(magnitude(longer) / access.elementBytes));
    }
    return std::nullopt;
}

std::string adviseOnBanks(const Description& access) {
    if (access.isMemberWise())
        return access.adviceForMembers();
    if (!access.isLine() && !access.isRows())
        return fmt::format("Arrange {} so that the elements that one warp uses lie in different banks.", access.array);
    if (const auto padding = adviseOnPadding(access))
        return *padding;
    if (access.isRows() && magnitude(access.shape.step) == access.pattern.bytesPerLane)
        return "The rows of this warp overlap in some banks. With a block that is 32 threads wide, a warp has one row.";
    return access.adviceForShortSteps();
}

AccessExplanation explainBanks(const Description& access) {
    const AccessPattern& pattern = access.pattern;
    const BankSchedule schedule = scheduleBanks(pattern);
    AccessExplanation result{.cost = schedule.cost, .sentence = access.sentence()};
    std::map<std::uint64_t, unsigned> lanesOnWord;
    std::set<std::uint64_t> banks;
    unsigned mostOnWord = 0;
    for (const unsigned lane : access.lanes) {
        const std::uint64_t word = pattern.offsets[lane] / bankBytes;
        const bool conflicts = (schedule.conflicts >> lane & 1U) != 0;
        result.lanes.push_back({lane, pattern.offsets[lane], word % bankCount, schedule.turns[lane], conflicts});
        banks.insert(word % bankCount);
        mostOnWord = std::max(mostOnWord, ++lanesOnWord[word]);
    }

    const std::string turns = counted(result.cost.actual, "turn");
    if (schedule.ways == 1) {
        result.headline = access.isBroadcast() && pattern.kind == AccessKind::Load ? "Broadcast" : "No bank conflict";
        result.sentence += result.cost.actual == 1
                               ? " No bank is asked for two different words, so one turn is enough."
                               : fmt::format(" At {} bytes a lane the warp is served in {} parts, each in one turn.",
                                             pattern.bytesPerLane, result.cost.actual);
    } else if (pattern.kind == AccessKind::Atomic && mostOnWord >= schedule.ways) {
        result.headline =
            fmt::format("{} atomics on one {}", mostOnWord, pattern.bytesPerLane < bankBytes ? "word" : "address");
        result.sentence += fmt::format(" Atomics on one word go one after another, so the warp takes {} instead of {}.",
                                       turns, result.cost.ideal);
        result.advice = "Combine the lanes' values first, with a warp reduction, and let one lane do the atomic.";
    } else {
        result.headline = fmt::format("{}-way bank conflict", schedule.ways);
        const std::string crowding =
            banks.size() == 1 && pattern.bytesPerLane <= bankBytes
                ? fmt::format("All of them fall into bank {}, which", *banks.begin())
                : fmt::format("{} different words meet in the busiest bank, which", schedule.ways);
        result.sentence += fmt::format(" {} serves one word at a time, so the warp takes {} instead of {}.", crowding,
                                       turns, result.cost.ideal);
        result.advice = adviseOnBanks(access);
    }
    return result;
}

} // namespace

AccessExplanation explain(const WarpAccess& access) {
    if (access.pattern.lanes == 0)
        return {.headline = "No access", .sentence = "No lane takes part."};
    const Description description(access);
    return access.pattern.space == MemorySpace::Global ? explainSectors(description) : explainBanks(description);
}

} // namespace kp
