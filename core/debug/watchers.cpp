#include "core/debug/watchers.h"

#include "core/debug/leaves.h"

#include <cmath>
#include <ranges>
#include <unordered_set>

namespace kp::debug {

namespace {

class SpotWatcher final : public sim::Observer {
public:
    SpotWatcher(const Spot& spot, std::function<void(unsigned)> onWrite, std::function<void()> onEvent)
        : m_spot(spot), m_onWrite(std::move(onWrite)), m_onEvent(std::move(onEvent)) {}

    bool wantsAccesses() const override { return true; }
    bool caresAbout(const sim::Region& region, AccessKind kind) const override {
        return kind != AccessKind::Load && idOf(region) == m_spot.memory;
    }

    void onAccess(const sim::Warp& /*warp*/, const sim::Instruction& /*step*/, const sim::Access& access) override {
        if (m_onEvent)
            m_onEvent();
        if (!caresAbout(access.region, access.kind))
            return;
        const std::uint64_t first = m_spot.offset - (access.bytes - 1);
        const std::uint64_t span = m_spot.bytes + access.bytes - 1;
        if (const LaneMask lanes =
                access.lanes & sim::lanesWhere([&](unsigned lane) { return access.offsets[lane] - first < span; });
            lanes != 0)
            m_onWrite(std::popcount(lanes));
    }

private:
    Spot m_spot;
    std::function<void(unsigned)> m_onWrite;
    std::function<void()> m_onEvent;
};

class LineWatcher final : public sim::Observer {
public:
    LineWatcher(std::string_view line, std::function<void()> onLine) : m_sought(line), m_onLine(std::move(onLine)) {}

    void onBlockStart() override { m_line.clear(); }

    void onPrint(const sim::Warp& /*warp*/, unsigned /*lane*/, std::string_view text) override {
        for (const char character : text) {
            if (character != '\n')
                m_line += character;
            else if (std::exchange(m_line, {}) == m_sought)
                m_onLine();
        }
    }

private:
    std::string_view m_sought;
    std::function<void()> m_onLine;
    std::string m_line;
};

} // namespace

std::unique_ptr<sim::Observer> makeSpotWatcher(const Spot& spot, std::function<void(unsigned)> onWrite,
                                               std::function<void()> onEvent) {
    return std::make_unique<SpotWatcher>(spot, std::move(onWrite), std::move(onEvent));
}

std::unique_ptr<sim::Observer> makeLineWatcher(std::string_view line, std::function<void()> onLine) {
    return std::make_unique<LineWatcher>(line, std::move(onLine));
}

class UndoLog::BlockObserver final : public sim::Observer {
public:
    explicit BlockObserver(UndoLog& log) : m_log(log) {}

    bool wantsAccesses() const override { return true; }
    bool caresAbout(const sim::Region& region, AccessKind kind) const override {
        return kind != AccessKind::Load && region.space == ptx::Space::Global && !region.isOnHeap;
    }

    void onAccess(const sim::Warp& /*warp*/, const sim::Instruction& /*step*/, const sim::Access& access) override {
        const sim::Region& region = access.region;
        std::uint64_t last = UINT64_MAX;
        sim::forEachLane(caresAbout(region, access.kind) ? access.lanes : 0, [&](unsigned lane) {
            if (const std::uint64_t start = access.offsets[lane] / pageBytes * pageBytes;
                std::exchange(last, start) != start)
                m_log.m_pages.try_emplace({region.index, start}, region.data + start,
                                          region.data + std::min(start + pageBytes, region.bytes));
        });
    }

private:
    UndoLog& m_log;
};

std::unique_ptr<sim::Observer> UndoLog::makeObserver() {
    return std::make_unique<BlockObserver>(*this);
}

void UndoLog::undo(const sim::GlobalMemory& memory) const {
    for (const auto& [place, bytes] : m_pages)
        std::ranges::copy(bytes, memory.regions()[place.first].data + place.second);
}

std::optional<Difference> largestDifference(const BlockTrace& trace, std::span<const BufferSpec> buffers,
                                            const sim::GlobalMemory& memory) {
    constexpr double rounding = 1e-3;
    std::optional<Difference> largest;
    double largestError = 0;
    double scale = 0;
    for (const auto& [id, traced] : trace.memories) {
        const auto buffer = std::ranges::find(buffers, traced.name, &BufferSpec::name);
        if (id.space != ptx::Space::Global || buffer == buffers.end())
            continue;
        const std::uint8_t* const optimised = memory.regions()[id.index].data;
        std::unordered_set<std::uint64_t> seen;
        for (const std::uint32_t write : std::views::reverse(traced.writes)) {
            const TracedAccess& access = trace.accesses[write];
            // Of lanes that write one place, the last counts.
            for (unsigned lane = warpLanes; lane-- > 0;) {
                if (!sim::hasLane(access.lanes, lane))
                    continue;
                const std::uint64_t offset = trace.offsetOf(access, lane);
                const ByteView own = trace.bytesOf(access, lane);
                if (!seen.insert(offset).second || access.kind == AccessKind::Atomic ||
                    std::memcmp(own.data(), optimised + offset, own.size()) == 0)
                    continue;
                for (const Leaf& leaf : leavesOf(*buffer, offset, access.bytes)) {
                    const std::uint8_t* const here = &own[leaf.offset - offset];
                    const double ours = loadScalar(leaf.scalar, here).toDouble();
                    const double theirs = loadScalar(leaf.scalar, optimised + leaf.offset).toDouble();
                    const double error = std::isnan(ours) && std::isnan(theirs) ? 0 : std::abs(ours - theirs);
                    scale = std::isfinite(theirs) ? std::max(scale, std::abs(theirs)) : scale;
                    if (ours != theirs && !(error <= largestError)) {
                        largestError = std::isnan(error) ? INFINITY : error;
                        largest = {leaf.name, formatScalar(leaf.scalar, here),
                                   formatScalar(leaf.scalar, optimised + leaf.offset), isFloating(leaf.scalar)};
                    }
                }
            }
        }
    }
    if (largest)
        largest->isRounding = largest->isRounding && largestError <= rounding * scale;
    return largest;
}

} // namespace kp::debug
