#include "core/sim/checks/profiler.h"

#include "core/base/text.h"
#include "core/sim/checks/wording.h"
#include "core/sim/exec/block.h"

#include <algorithm>

namespace kp::sim {

Profiler::Example* Profiler::Line::placeFor(MemorySpace space, AccessKind kind, std::uint32_t region,
                                            const decltype(Example::rank)& rank) {
    for (Example& example : examples) {
        if (example.region == region && example.access.pattern.space == space && example.access.pattern.kind == kind)
            return rank > example.rank ? &example : nullptr;
    }
    return &examples.emplace_back();
}

class Profiler::BlockObserver : public Observer {
public:
    BlockObserver(const Block& block, std::vector<Line>& lines) : m_block(block), m_lines(lines) {}

    bool wantsSteps() const override { return true; }
    bool wantsAccesses() const override { return true; }

    void onStep(const Warp& warp, const Instruction& step) override {
        if (!step.isCounted)
            return;
        Counts& counts = m_lines[m_block.siteOf(warp, step, firstLane(warp.flow->current.lanes))].counts;
        ++counts.instructions;
        // The guard of a branch chooses between two ways, and every lane goes one of them.
        counts.activeLanes += std::popcount(step.operands.empty() ? warp.flow->current.lanes : warp.active);
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        const Region& region = access.region;
        if ((region.space != ptx::Space::Global && region.space != ptx::Space::Shared) ||
            access.phase == Access::Phase::Finished || access.isTexel || access.isBulk)
            return;
        const MemorySpace space = region.space == ptx::Space::Global ? MemorySpace::Global : MemorySpace::Shared;
        const AccessPattern pattern{space, access.kind, access.lanes, access.bytes, access.offsets};
        const AccessCost cost = costOf(pattern);
        Line& line = m_lines[m_block.siteOf(warp, step, firstLane(access.lanes))];
        Traffic& traffic = line.counts.traffic(space, access.kind);
        traffic += {access.continuesRequest && traffic.requests > 0 ? 0U : 1U, cost.actual, cost.ideal};

        const decltype(Example::rank) rank{cost.actual - cost.ideal, std::popcount(access.lanes), ~m_block.number()};
        if (Example* const example = line.placeFor(space, access.kind, region.index, rank)) {
            const auto elementBytes = static_cast<std::uint32_t>(elementBytesOf(region, step));
            *example = {{pattern, region.name, elementBytes, m_block.launch().indexOf(m_block.number()), warp.index},
                        region.index,
                        rank};
            forEachLane(~access.lanes, [&](unsigned lane) { example->access.pattern.offsets[lane] = 0; });
        }
    }

    void onRemoteAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        onAccess(warp, step, access);
    }

    /// Whole lines pass at once, whatever the swizzle, so nothing is wasted.
    void onAsyncAccess(const Warp& warp, const Instruction& step, const AsyncAccess& access) override {
        constexpr std::uint64_t wavefrontBytes = 128;
        constexpr std::uint64_t sectorBytes = 32;
        const std::uint64_t bytes = access.pieces.offsets.size() * access.pieces.bytes;
        const auto trafficIn = [&](std::uint64_t unit) {
            return Traffic{1, (bytes + unit - 1) / unit, (bytes + unit - 1) / unit};
        };
        Counts& counts = m_lines[warp.block->siteOf(warp, step, access.lane)].counts;
        counts.traffic(MemorySpace::Shared, access.kind) += trafficIn(wavefrontBytes);
        if (const std::string& opcode = m_block.program().opcodes[step.opcode]; contains(opcode, ".global")) {
            const AccessKind write = contains(opcode, ".reduce") ? AccessKind::Atomic : AccessKind::Store;
            counts.traffic(MemorySpace::Global, access.kind == AccessKind::Load ? write : AccessKind::Load) +=
                trafficIn(sectorBytes);
        }
    }

private:
    const Block& m_block;
    std::vector<Line>& m_lines;
};

std::unique_ptr<Observer> Profiler::makeObserver(const Block& block) {
    const std::scoped_lock lock(m_mutex);
    return std::make_unique<BlockObserver>(block, m_tallies.emplace_back(m_program.sites.size()));
}

Profile Profiler::profile() const {
    Profile profile;
    for (Site site = 0; site < m_program.sites.size(); ++site) {
        Line sum;
        for (const std::vector<Line>& tally : m_tallies) {
            sum.counts += tally[site].counts;
            for (const Example& example : tally[site].examples) {
                if (Example* const place = sum.placeFor(example.access.pattern.space, example.access.pattern.kind,
                                                        example.region, example.rank))
                    *place = example;
            }
        }
        if (sum.counts == Counts())
            continue;
        std::sort(sum.examples.begin(), sum.examples.end(), [](const Example& left, const Example& right) {
            return std::tie(std::get<0>(right.rank), left.access.pattern.kind, left.access.array) <
                   std::tie(std::get<0>(left.rank), right.access.pattern.kind, right.access.array);
        });
        LineProfile line{m_program.sites[site].file, m_program.sites[site].line, sum.counts};
        for (Example& example : sum.examples)
            line.examples.push_back(std::move(example.access));
        profile.add({{std::move(line)}});
    }
    return profile;
}

} // namespace kp::sim
