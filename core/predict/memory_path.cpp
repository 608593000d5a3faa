#include "core/predict/memory_path.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace kp::predict {

namespace {

constexpr std::size_t l1Ways = 8;
constexpr double tagsInCycle = 4;
/// The work that may wait for the banks, and beyond them, before warps have to wait to issue.
constexpr double queueCycles = 32;
constexpr double backlogCycles = 2000;
/// A bulk copy takes this many bytes from L2 in a cycle, as tests/samples/timed/hopper.txt shows.
constexpr double bulkReadBytes = 98;
/// It also shows that L2 serves a tile twice as fast where many blocks take it.
constexpr double sharedTileSaving = 0.5;

/// As a share of a whole line's. A request costs L2 as much as a sector does.
double costInL2(unsigned sectors) {
    return (1.0 + sectors) / (1 + sass::sectorsInLine);
}

/// From 0 to 1, and evenly spread over neighbouring lines.
double fractionOf(std::uint32_t line) {
    return static_cast<double>(line * 0x9e3779b9U) / 0x1p32;
}

} // namespace

MemoryPath::MemoryPath(const GpuProfile& gpu, const MemoryTraffic& traffic, std::uint64_t l1Bytes, double sharers)
    : m_gpu(gpu), m_traffic(traffic), m_sharers(sharers),
      m_leastCycles(gpu.capability == 90 || gpu.capability == 100 ? 1 : 2),
      m_wavefrontCycles(gpu.capability == 75 ? 2 : 1),
      m_l1(std::max<std::uint64_t>(l1Bytes / sass::lineBytes / l1Ways, 1) * l1Ways) {}

double MemoryPath::acceptsAt() const {
    return banks.freeAt - queueCycles;
}

MemoryPath::Times MemoryPath::shuffle(double now) {
    const double end = banks.serve(now, m_leastCycles);
    return {end, end + m_gpu.sharedLatency};
}

double MemoryPath::useBanks(double now, double cycles) {
    banks.busy += cycles;
    return sharedStream.serve(now, cycles);
}

MemoryPath::Times MemoryPath::access(double now, const StepCost& cost, const sass::Request& request,
                                     std::span<const sass::LineUse> lines, std::uint32_t copy) {
    const double cycles = std::max(
        {m_leastCycles, request.wavefronts * m_wavefrontCycles, static_cast<double>(lines.size()) / tagsInCycle});
    if (request.array == sass::Request::sharedArray) {
        const double end = banks.serve(now, cycles);
        return {end - cycles, end + m_gpu.sharedLatency - 1};
    }
    const double backlog =
        std::max({readPort.freeAt, writePort.freeAt, l2.freeAt, l2Writes.freeAt, memory.freeAt}) - backlogCycles;
    // A bulk copy has a queue of its own.
    const bool isBulk = cost.effect == Effect::BulkLoad || cost.effect == Effect::BulkStore;
    const double start = isBulk ? now : banks.serve(std::max(now, backlog), cycles);
    if (isBulk)
        useBanks(now, static_cast<double>(request.idealSectors) / sass::sectorsInLine);
    const ArrayTraffic array =
        request.array < m_traffic.arrays.size() ? m_traffic.arrays[request.array] : ArrayTraffic();
    const bool writes = cost.writes();
    const MissRate& rate = writes ? array.writes : array.reads;
    bool misses = drawMiss(rate);
    double done = start + m_gpu.l1Latency;
    for (const sass::LineUse& use : lines) {
        const std::uint64_t tag = std::uint64_t{array.isCommon ? 0 : copy} << 32U | use.line;
        CachedLine uncached;
        const LineAccess line{start,
                              use,
                              tag,
                              rate,
                              misses,
                              array.isCommon,
                              !request.isGlobal(),
                              isBulk,
                              isBulk ? 1 - sharedTileSaving * array.sharedReads : 1};
        CachedLine& cached = cost.skipsL1 || (writes && !line.isLocal) ? uncached : lineFor(tag);
        done = std::max(done, writes ? store(line, cost.effect == Effect::Atomic) : load(line, cached));
        cached.sectors |= use.sectors;
        misses = request.isIrregular ? drawMiss(rate) : misses;
    }
    return {isBulk ? now : start - cycles, done};
}

/// L2 keeps a line until it has taken in between two shares of its size. The shares are the H100's, from its probes.
MemoryPath::KeptLine& MemoryPath::keptLineFor(const LineAccess& access) {
    constexpr double keptShare = 0.4;
    constexpr double lostShare = 0.95;
    if (access.isCommon)
        return m_common = {};
    const auto [found, isNew] = m_kept.try_emplace(access.tag, KeptLine{m_intake});
    KeptLine& line = found->second;
    const double age = (m_intake - line.intake) / static_cast<double>(m_gpu.l2Bytes);
    const bool isLost = age > keptShare + (lostShare - keptShare) * fractionOf(access.use.line);
    if (isLost && line.isDirty && access.isLocal) // What it costs to write an array once is in its rate.
        fromMemory(access.start, std::popcount(line.sectors) * sectorBytes, true);
    if (isLost)
        line = {.lost = static_cast<std::uint8_t>(line.lost | line.sectors),
                .wasWrittenBack = line.wasWrittenBack || line.isDirty};
    if (isLost || (isNew && (access.misses || access.isLocal)))
        m_intake += sass::lineBytes * m_sharers;
    line.intake = m_intake;
    return line;
}

double MemoryPath::load(const LineAccess& access, CachedLine& cached) {
    const auto& [start, use, tag, rate, misses, isCommon, isLocal, isBulk, l2Share] = access;
    const auto absent = static_cast<std::uint8_t>(use.sectors & ~cached.sectors);
    unsigned fresh = misses ? use.freshSectors : 0;
    unsigned lost = 0;
    if (absent != 0) {
        const int count = std::popcount(absent);
        const double passed =
            readPort.serve(start, count * sectorBytes / (isBulk ? bulkReadBytes : m_gpu.portReadBytes));
        const double served =
            l2.serve(start, l2Share * costInL2(count) * sass::lineBytes / m_gpu.l2ReadBytes * m_sharers);
        cached.readyAt = std::max(cached.readyAt, std::max(passed, served) + l2LatencyOf(use.line));
        KeptLine& kept = keptLineFor(access);
        // Of the blocks that take a tile at about the same time, only one has to fetch it again.
        lost = isBulk && !misses ? 0 : absent & kept.lost & ~kept.sectors;
        fresh &= ~(lost | kept.sectors);
        kept.sectors |= absent;
    }
    if ((fresh | lost) != 0)
        cached.readyAt =
            std::max(cached.readyAt,
                     fromMemory(start, std::popcount(fresh) * rate.bytes + std::popcount(lost) * sectorBytes, false));
    return cached.readyAt;
}

double MemoryPath::store(const LineAccess& access, bool isAtomic) {
    const auto& [start, use, tag, rate, misses, isCommon, isLocal, isBulk, l2Share] = access;
    const int sectors = use.passes;
    if (sectors == 0)
        return start;
    const double passed = writePort.serve(start, sectors * sectorBytes / m_gpu.portWriteBytes);
    const double cycles = costInL2(sectors) * sass::lineBytes * m_sharers;
    const double served =
        std::max(l2Writes.serve(start, cycles / m_gpu.l2WriteBytes), l2.serve(start, cycles / m_gpu.l2ReadBytes));
    KeptLine& kept = keptLineFor(access);
    double bytes = misses ? std::popcount(use.freshSectors) * rate.bytes : 0;
    if (std::exchange(kept.wasWrittenBack, false) && !isLocal)
        bytes += std::popcount(kept.lost) * sectorBytes;
    kept.sectors |= use.sectors;
    kept.isDirty = true;
    const double fetched = bytes > 0 ? fromMemory(start, bytes, true) : 0;
    return std::max(std::max(passed, served) + m_gpu.l2Latency, isAtomic ? fetched : 0);
}

/// Some parts of L2 are nearer than others.
double MemoryPath::l2LatencyOf(std::uint32_t line) const {
    constexpr double spread = 0.17;
    return m_gpu.l2Latency * (1 - spread + 2 * spread * fractionOf(line));
}

/// Part of the latency is a wait of random length, which grows as in any queue that fills. Writes make it worse, since
/// the memory must turn round for them. The shares are the H100's, from its probes.
double MemoryPath::fromMemory(double start, double bytes, bool isWrite) {
    constexpr double idleShare = 0.18;
    constexpr double queueShare = 0.05;
    constexpr double turningShare = 0.24;
    constexpr double mostLoad = 0.88; // Beyond it, the wait for the bandwidth takes over.
    const double cycles = bytes / m_gpu.memoryBytes * m_sharers;
    m_writeCycles += isWrite ? cycles : 0;
    const double served = memory.serve(start, cycles);
    const double load = std::min(mostLoad, memory.busy / (start + m_gpu.memoryLatency));
    const double meanWait =
        idleShare + (queueShare + turningShare * m_writeCycles / (memory.busy + 1)) * load / (1 - load);
    return served +
           m_gpu.memoryLatency * (1 - idleShare + meanWait * std::exponential_distribution<double>()(m_random));
}

/// Evenly spread, and the same in every run.
bool MemoryPath::drawMiss(const MissRate& rate) {
    m_draw += std::numbers::phi - 1;
    m_draw -= m_draw >= 1 ? 1 : 0;
    return m_draw < rate.share;
}

MemoryPath::CachedLine& MemoryPath::lineFor(std::uint64_t tag) {
    constexpr std::uint64_t mixer = 0x9e3779b97f4a7c15;
    const std::span<CachedLine> set =
        std::span(m_l1).subspan(((tag * mixer) >> 32U) * (m_l1.size() / l1Ways) >> 32U << 3U, l1Ways);
    auto found = std::ranges::find(set, tag, &CachedLine::tag);
    if (found == set.end())
        *(found = std::ranges::min_element(set, {}, &CachedLine::lastUse)) = {tag};
    found->lastUse = ++m_uses;
    return *found;
}

} // namespace kp::predict
