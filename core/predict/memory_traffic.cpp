#include "core/predict/memory_traffic.h"

#include <bit>

namespace kp::predict {

namespace {

/// The memory moves pairs of sectors.
constexpr double burstBytes = 2 * sectorBytes;
/// Neighbouring lines that one unit of L2 serves.
constexpr std::uint32_t linesInSlice = 2;
/// L2 keeps all of a working set up to the first share of its size, and none from the second.
constexpr double keptShare = 0.72;
constexpr double lostShare = 0.95;

double bytesIn(unsigned sectors) {
    return std::popcount(sectors) * static_cast<double>(sectorBytes);
}

double bytesToRead(unsigned sectors) {
    return (((sectors & 3U) != 0 ? 1 : 0) + ((sectors & 12U) != 0 ? 1 : 0)) * burstBytes;
}

double bytesToWrite(unsigned sectors) {
    constexpr double leastOfLine = 80;
    return std::max(bytesIn(sectors), leastOfLine);
}

/// One array's reads, or its writes.
struct Use {
    struct Line {
        std::uint8_t sectors = 0;
        std::uint8_t ofBlock = 0;
        std::uint32_t block = 0;
        bool isCommon = false;
    };

    std::unordered_map<std::uint32_t, Line> lines;
    double freshSectors = 0;
    double irregularSectors = 0;
    double usefulSectors = 0;

    void add(const sass::Request& request, std::span<sass::LineUse> uses, std::uint32_t block) {
        usefulSectors += request.idealSectors;
        for (sass::LineUse& use : uses) {
            Line& line = lines[use.line];
            if (std::exchange(line.block, block) != block) {
                line.isCommon = line.isCommon || (line.sectors & use.sectors) != 0;
                line.ofBlock = 0;
            }
            use.freshSectors = use.sectors & ~line.ofBlock;
            line.ofBlock |= use.sectors;
            line.sectors |= use.sectors;
            freshSectors += std::popcount(use.freshSectors);
            irregularSectors += request.isIrregular ? std::popcount(use.freshSectors) : 0;
        }
    }

    /// The whole grid's, with each place once.
    double footprint(double scale, double arrayBytes, double (*bytesOf)(unsigned sectors)) const {
        double bytes = 0;
        for (const auto& [address, line] : lines)
            bytes += bytesOf(line.sectors) * (line.isCommon ? 1 : scale);
        return std::min(bytes, arrayBytes);
    }

    bool isIrregular() const { return irregularSectors > freshSectors / 2; }
};

struct ArrayUse {
    Use reads;
    Use writes;
};

class AtomicTally {
public:
    void add(const StepCost& cost, std::span<const sass::LineUse> uses, const GpuProfile& gpu) {
        for (const sass::LineUse& use : uses) {
            Slice& slice = m_slices[use.line / linesInSlice];
            slice.cycles += use.passes * (cost.isFloat ? gpu.floatAtomicCycles : gpu.atomicCycles);
            slice.line = cost.line;
            slice.blocks += std::exchange(slice.block, block) != block ? 1 : 0;
        }
    }

    /// Only a place that most of the sample uses is taken to be the whole grid's.
    void report(MemoryTraffic& traffic, double scale) const {
        for (const auto& [address, slice] : m_slices) {
            const double cycles = slice.cycles * (2 * slice.blocks > block ? scale : 1);
            traffic.atomicLine = cycles > traffic.atomicCycles ? slice.line : traffic.atomicLine;
            traffic.atomicCycles = std::max(traffic.atomicCycles, cycles);
        }
    }

    std::uint32_t block = 0; ///< From 1.

private:
    struct Slice {
        double cycles = 0;
        std::uint32_t line = 0;
        std::uint32_t block = 0;
        std::uint32_t blocks = 0;
    };

    std::unordered_map<std::uint32_t, Slice> m_slices;
};

/// L1 merges a store into the one just before it, if both go to the same few lines.
void mergeStores(std::span<const sass::LineUse> former, std::span<sass::LineUse> lines) {
    constexpr std::size_t mostLines = 6;
    if (lines.size() > mostLines || former.size() > mostLines)
        return;
    for (sass::LineUse& use : lines) {
        if (const auto same = std::ranges::find(former, use.line, &sass::LineUse::line); same != former.end())
            use.passes = static_cast<std::uint8_t>(std::popcount(static_cast<unsigned>(use.sectors & ~same->sectors)));
    }
}

void tally(sass::WarpTrace& warp, std::span<const StepCost> costs, std::span<ArrayUse> uses, AtomicTally& atomics,
           const GpuProfile& gpu) {
    auto request = warp.requests.begin();
    std::span<const sass::LineUse> lastStore;
    unsigned sinceStore = 0;
    for (const sass::Issue issue : warp.issues) {
        const StepCost& cost = costs[issue.instruction];
        ++sinceStore;
        if (!issue.hasLanes || !makesRequest(cost))
            continue;
        if (request->array < uses.size()) {
            const std::span<sass::LineUse> lines =
                std::span(warp.lines).subspan(request->firstLine, request->lineCount);
            (cost.writes() ? uses[request->array].writes : uses[request->array].reads)
                .add(*request, lines, atomics.block);
            if (cost.effect == Effect::Atomic)
                atomics.add(cost, lines, gpu);
            if (cost.effect == Effect::Store && std::exchange(sinceStore, 0) <= 2)
                mergeStores(lastStore, lines);
            lastStore = cost.effect == Effect::Store ? lines : lastStore;
        }
        ++request;
    }
}

} // namespace

MemoryTraffic estimateTraffic(std::span<sass::BlockIssues> sample, std::uint64_t blocksInGrid,
                              std::span<const StepCost> costs, std::span<const sass::DeviceImage::Array> arrays,
                              const GpuProfile& gpu, L2State l2) {
    std::vector<ArrayUse> uses(arrays.size());
    AtomicTally atomics;
    for (sass::BlockIssues& block : sample) {
        ++atomics.block;
        for (sass::WarpTrace& warp : block.warps)
            tally(warp, costs, uses, atomics, gpu);
    }
    const double scale = static_cast<double>(blocksInGrid) / static_cast<double>(sample.size());
    MemoryTraffic traffic;
    atomics.report(traffic, scale);

    std::vector<std::pair<double, double>> footprints;
    double working = 0;
    double cycled = 0; // From one launch to the next.
    for (std::size_t index = 0; index < arrays.size(); ++index) {
        const auto bytes = static_cast<double>(arrays[index].bytes);
        const auto& [read, written] = footprints.emplace_back(uses[index].reads.footprint(scale, bytes, bytesToRead),
                                                              uses[index].writes.footprint(scale, bytes, bytesToWrite));
        for (const Use* use : {&uses[index].reads, &uses[index].writes})
            traffic.touchedBytes += use->footprint(scale, bytes, bytesIn);
        working += std::max(read, written);
        cycled += written > 0 ? 2 * bytes : read;
    }
    const auto capacity = static_cast<double>(gpu.l2Bytes);
    const auto lostOf = [&](double bytes) {
        return std::clamp((bytes / capacity - keptShare) / (lostShare - keptShare), 0.0, 1.0);
    };
    const double firstMisses = l2 == L2State::Warm ? lostOf(cycled) : 1;

    // Neighbouring blocks run at about the same time, so what they share in a regular way is still in L2.
    const auto rateOf = [&](const Use& use, double footprint) {
        const double sectors = std::max(use.freshSectors * scale, 1.0);
        const double first = std::min(1.0, footprint / sectorBytes / sectors);
        if (use.isIrregular()) {
            const double betweenUses = footprint + first * (working - footprint);
            return MissRate{std::max(1 - keptShare * capacity / betweenUses, first * firstMisses),
                            gpu.scatteredSectorBytes};
        }
        return MissRate{first * firstMisses, footprint / (first * sectors + 1e-9)};
    };
    for (std::size_t index = 0; index < arrays.size(); ++index) {
        const auto& [reads, writes] = uses[index];
        const auto& [read, written] = footprints[index];
        ArrayTraffic array{rateOf(reads, read), rateOf(writes, written)};
        // A sector that is written only in part must be read first.
        if (writes.isIrregular() || (writes.usefulSectors * scale * sectorBytes < 0.9 * written && read < written / 2))
            array.writes.bytes *= 2;
        array.isCommon = arrays[index].bytes <= 1U << 16U ||
                         2 * std::ranges::count_if(reads.lines, [](const auto& each) { return each.second.isCommon; }) >
                             std::ssize(reads.lines);
        array.sharedReads = std::max(0.0, 1 - read / sectorBytes / std::max(reads.freshSectors * scale, 1.0));
        traffic.arrays.push_back(array);
    }
    return traffic;
}

} // namespace kp::predict
