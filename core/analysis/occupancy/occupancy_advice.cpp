#include "core/analysis/occupancy/occupancy_advice.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>

namespace kp {
namespace {

using enum OccupancyLimit;

constexpr std::uint32_t warpSize = Architecture::threadsPerWarp;

/// The largest value that gives more than `blocks`.
std::optional<std::uint32_t> mostForMoreThan(std::uint32_t blocks, OccupancyAxis axis, const OccupancyInput& input) {
    std::optional<std::uint32_t> most;
    for (const OccupancyStep& step : occupancyCurve(axis, input)) {
        if (step.blocks > blocks)
            most = step.last;
    }
    return most;
}

/// Limits that are reached together must all give way. So each is sought with the others out of the picture.
std::optional<OccupancyRemedy> oneMoreBlock(const OccupancyInput& input, const Occupancy& now) {
    if (now.isLimitedBy(Warps) || now.isLimitedBy(Blocks) || now.isLimitedBy(BlockSize))
        return std::nullopt;
    const OccupancyInput bare{.architecture = input.architecture, .shape = {input.shape.threads}};
    OccupancyInput changed = input;
    std::vector<std::string> parts;
    for (const OccupancyAxis axis : {OccupancyAxis::Registers, OccupancyAxis::SharedMemory}) {
        const bool isRegisters = axis == OccupancyAxis::Registers;
        if (!now.isLimitedBy(isRegisters ? Registers : SharedMemory))
            continue;
        const auto most = mostForMoreThan(now.blocks, axis, bare);
        if (!most)
            return std::nullopt;
        changed = withValue(axis, *most, changed);
        parts.push_back(isRegisters ? fmt::format("at most {} registers a thread", *most)
                                    : fmt::format("at most {} of shared memory a block", counted(*most, "byte")));
    }
    if (now.isLimitedBy(Barriers)) {
        std::uint32_t& barriers = changed.resources.barriers;
        constexpr std::uint32_t mostBarriers = 16;
        barriers = std::min(barriers, mostBarriers);
        while (barriers > 1 && occupancyOf(changed).blocks <= now.blocks)
            --barriers;
        parts.push_back("at most " + counted(barriers, "barrier"));
    }
    return OccupancyRemedy{join(parts, " and "), changed};
}

std::optional<OccupancyRemedy> betterBlockSize(const OccupancyInput& input, const Occupancy& now) {
    if (input.requiredBlock)
        return std::nullopt;
    const auto present = static_cast<double>(input.shape.threads.volume());
    std::optional<OccupancyRemedy> best;
    std::pair<std::uint32_t, double> bestRank{now.warps, 0};
    for (std::uint32_t threads = warpSize; threads <= Architecture::threadsPerBlock; threads += warpSize) {
        const OccupancyInput changed = withValue(OccupancyAxis::BlockSize, threads, input);
        const std::pair rank{occupancyOf(changed).warps, -std::abs(threads - present)};
        if (rank > bestRank) {
            bestRank = rank;
            best = {fmt::format("blocks of {}", counted(threads, "thread")), changed};
        }
    }
    return best;
}

std::string whyNoBlockFits(const OccupancyInput& input, const Occupancy& occupancy) {
    const Architecture& architecture = input.architecture;
    if (occupancy.isLimitedBy(BlockSize))
        return blockSizeProblem(input);
    if (occupancy.isLimitedBy(SharedMemory)) {
        return fmt::format("It asks for {} of shared memory, and sm_{} gives a block {}.",
                           counted(input.sharedBytes(), "byte"), architecture.capability,
                           groupDigits(architecture.sharedBytesPerBlock()));
    }
    if (!occupancy.isLimitedBy(Registers))
        return fmt::format("It has {}.", counted(input.resources.barriers, "barrier"));
    return fmt::format("{} of {} registers, handed out in whole units, take more than a block's {}.",
                       counted(input.shape.threads.volume(), "thread"), input.resources.registers,
                       groupDigits(architecture.registersPerBlock));
}

std::string causeOf(const OccupancyInput& input, const Occupancy& occupancy) {
    if (occupancy.blocks == 0)
        return "This block cannot launch. " + whyNoBlockFits(input, occupancy);
    if (occupancy.isFull())
        return "Every warp slot of the SM is in use.";
    if (occupancy.isLimitedBy(Blocks))
        return fmt::format("Limited by block slots: an SM holds {} blocks, however small.", occupancy.blocks);
    if (occupancy.isLimitedBy(Warps)) {
        return fmt::format("Limited by block size: blocks of {} warps leave {} of the SM's slots over.",
                           occupancy.warps / occupancy.blocks, occupancy.maxWarps - occupancy.warps);
    }
    std::string cause = "Limited by " + replaceAll(describeLimits(occupancy), ", ", " and ");
    if (occupancy.isLimitedBy(SharedMemory)) {
        const bool hasReserve = input.architecture.reservedSharedBytes() > 0;
        cause += fmt::format(": a block takes {}{} of the SM's {}", formatBytes(occupancy.allocatedSharedBytes),
                             hasReserve ? ", counting the driver's 1 KiB," : "",
                             formatBytes(input.architecture.sharedBytes));
    }
    return cause + '.';
}

} // namespace

std::string formatOccupancy(std::uint32_t warps, std::uint32_t maxWarps) {
    return replaceAll(fmt::format("{:.1f}%", 100.0 * warps / maxWarps), ".0%", "%");
}

std::string_view labelOf(OccupancyLimit limit) {
    constexpr std::array labels{"registers", "shared memory", "barriers", "warp slots", "block slots", "block size"};
    return labels.at(static_cast<std::size_t>(limit));
}

std::string describeLimits(const Occupancy& occupancy) {
    if (occupancy.isFull())
        return "none";
    std::vector<std::string> labels;
    for (const OccupancyLimit limit : occupancy.limits())
        labels.emplace_back(labelOf(limit == Warps ? BlockSize : limit));
    return join(labels, ", ");
}

std::vector<OccupancyRemedy> remediesFor(const OccupancyInput& input) {
    const Occupancy now = occupancyOf(input);
    std::vector<OccupancyRemedy> remedies;
    for (const auto& remedy : {oneMoreBlock(input, now), betterBlockSize(input, now)}) {
        if (remedy)
            remedies.push_back(*remedy);
    }
    return remedies;
}

OccupancyAdvice adviseOn(const OccupancyInput& input) {
    const Occupancy occupancy = occupancyOf(input);
    std::vector<std::string> sentences;
    for (const OccupancyRemedy& remedy : remediesFor(input)) {
        const Occupancy raised = occupancyOf(remedy.changed);
        sentences.push_back(fmt::format("{} {}, it would be {}.", sentences.empty() ? "With" : "Or with", remedy.change,
                                        formatOccupancy(raised.warps, raised.maxWarps)));
    }
    if (const auto inLastWarp = input.shape.threads.volume() % warpSize; inLastWarp != 0 && occupancy.blocks > 0)
        sentences.push_back(fmt::format("A block's last warp uses only {} of its {} lanes.", inLastWarp, warpSize));
    return {causeOf(input, occupancy), join(sentences, " ")};
}

std::string describeLocalMemory(const KernelResources& resources, bool knowsSpills) {
    if (resources.spillStoreBytes + resources.spillLoadBytes > 0) {
        return fmt::format("Registers spill: values that do not fit in {} go to local memory, which is as slow as "
                           "global memory ({} of stores, {} of loads). Allow more registers, or keep fewer values "
                           "alive at once.",
                           resources.registers, formatBytes(resources.spillStoreBytes),
                           formatBytes(resources.spillLoadBytes));
    }
    if (resources.localBytes == 0)
        return {};
    return fmt::format("Each thread keeps {} in local memory, which is as slow as global memory. The usual causes are "
                       "{}an array indexed by a variable, a call that is not inlined, and printf.",
                       formatBytes(resources.localBytes), knowsSpills ? "" : "spills, ");
}

} // namespace kp
