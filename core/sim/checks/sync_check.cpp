#include "core/base/text.h"
#include "core/sim/checks/checks.h"
#include "core/sim/exec/block.h"

#include <fmt/format.h>

#include <unordered_map>

namespace kp::sim {
namespace {

/// For each warp, some of its lanes.
using Threads = std::array<LaneMask, 32>;

/// Neither a barrier nor a mask waits for threads that have exited, so an early return is no mistake. Skipping the
/// instruction is one. A -G build shows which threads took a `return`. In any other, the two are told apart by the
/// last line on which the exited thread wrote to memory: if those that waited come to that line only afterwards, the
/// exited thread had jumped ahead to it.
class SyncCheck final : public Observer {
public:
    explicit SyncCheck(const Block& block) : m_block(block), m_lastWrites(block.warpCount()) {}

    bool wantsSteps() const override { return m_block.program().knowsReturns; }
    bool wantsAccesses() const override { return !wantsSteps(); }
    bool caresAbout(const Region& region, AccessKind kind) const override {
        return kind != AccessKind::Load && region.space != ptx::Space::Local;
    }

    void onStep(const Warp& warp, const Instruction& step) override {
        if (step.mayBeReturn)
            m_bound.at(warp.index) &= ~warp.active;
    }

    void onBlockStart() override {
        for (unsigned warp = 0; warp < m_block.warpCount(); ++warp)
            m_bound.at(warp) = m_block.warp(warp).flow->live();
        std::fill(m_lastWrites.begin(), m_lastWrites.end(), Lanes<Site>{});
        for (auto& [site, line] : m_lines)
            line = {};
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        if (!caresAbout(access.region, access.kind))
            return;
        const Site site = m_block.siteOf(warp, step, firstLane(access.lanes));
        forEachLane(access.lanes, [&](unsigned lane) { m_lastWrites[warp.index][lane] = site; });
        Line& line = m_lines[site];
        line.writers.at(warp.index) |= access.lanes;
        std::erase_if(line.suspicions, [&](const Suspicion& suspicion) {
            if ((suspicion.waiters.at(warp.index) & access.lanes) == 0)
                return false;
            m_block.report(suspicion.key, [&] { return describe(suspicion); });
            return true;
        });
    }

    void onBarrier(const BarrierRelease& release) override {
        if (!release.isForWholeBlock || release.arrivals.empty())
            return;
        const Arrival& first = release.arrivals.front();
        Threads waiters{};
        for (const Arrival& arrival : release.arrivals) {
            waiters.at(arrival.warp->index) |= arrival.lanes;
            if (release.mustBeOneInstruction && (arrival.step != first.step || arrival.site != first.site))
                return reportTwoBarriers(first, arrival);
        }
        for (unsigned warp = 0; warp < m_block.warpCount(); ++warp) {
            if (waiters.at(warp) != allLanes)
                suspect({{FindingKind::Barrier, first.site, 0, threadOf(first)}, waiters}, warp, ~waiters.at(warp));
        }
    }

    void onWarpMeeting(const Warp& warp, const Instruction& step, LaneMask lanes, LaneMask absent) override {
        if (absent == 0 || step.isSpeculative)
            return;
        Suspicion suspicion{m_block.keyOf(FindingKind::WarpMask, warp, step, firstLane(lanes & warp.active))};
        suspicion.waiters.at(warp.index) = lanes;
        suspicion.mask = lanes | absent;
        suspect(suspicion, warp.index, absent);
    }

    void onMaskMistake(const Warp& warp, const Instruction& step, MaskMistake mistake, unsigned lane,
                       unsigned otherLane, LaneMask mask) override {
        if (step.isSpeculative && mistake == MaskMistake::ReadsAbsentLane)
            return;
        m_block.report(m_block.keyOf(FindingKind::WarpMask, warp, step, lane), [&] {
            const std::string start =
                fmt::format("{} gave the mask {:#010x}", m_block.describeThread(warp, lane), mask);
            if (mistake == MaskMistake::IncompleteWarp)
                return fmt::format("This matrix instruction needs all 32 lanes, but the warp of {} has only {}.",
                                   m_block.describeThread(warp, lane), std::popcount(mask));
            if (mistake == MaskMistake::LeavesOutItself)
                return fmt::format("{}, which leaves out its own lane, {}.", start, lane);
            if (mistake == MaskMistake::DiffersFromPartner)
                return fmt::format("{}, which names lane {}, but that lane gave another mask.", start, otherLane);
            return fmt::format("{} and asked for the value of lane {}, which {}. The result is undefined.", start,
                               otherLane,
                               hasLane(mask, otherLane) ? "has exited or does not exist" : "that mask leaves out");
        });
    }

private:
    struct Suspicion {
        FindingKey key;
        Threads waiters{};
        LaneMask mask = 0;
        unsigned skipper = 0;
    };

    struct Line {
        Threads writers{};
        std::vector<Suspicion> suspicions;
    };

    ThreadNumber threadOf(const Arrival& arrival) const {
        return {m_block.number(), arrival.warp->threadOf(firstLane(arrival.lanes))};
    }

    void suspect(Suspicion suspicion, unsigned warp, LaneMask exited) {
        if (const LaneMask skippers = exited & m_bound.at(warp); wantsSteps() && skippers != 0) {
            suspicion.skipper = warp * warpLanes + firstLane(skippers);
            return m_block.report(suspicion.key, [&] { return describe(suspicion); });
        }
        Site previous = 0;
        forEachLane(exited, [&](unsigned lane) {
            const Site site = m_lastWrites[warp][lane];
            if (site == std::exchange(previous, site) || site == 0)
                return;
            Line& line = m_lines[site];
            for (unsigned other = 0; other < m_block.warpCount(); ++other) {
                if ((line.writers.at(other) & suspicion.waiters.at(other)) != 0)
                    return;
            }
            const auto isSame = [&](const Suspicion& known) {
                return known.key.kind == suspicion.key.kind && known.key.site == suspicion.key.site;
            };
            if (std::none_of(line.suspicions.begin(), line.suspicions.end(), isSame))
                line.suspicions.emplace_back(suspicion).skipper = warp * warpLanes + lane;
        });
    }

    std::string describe(const Suspicion& suspicion) const {
        const Launch& launch = m_block.launch();
        const std::string skipper = launch.describeThread(m_block.number(), suspicion.skipper);
        if (suspicion.key.kind == FindingKind::WarpMask) {
            return fmt::format(
                "The mask {:#010x} names {}, which skipped this instruction. Name only the lanes that come here.",
                suspicion.mask, skipper);
        }
        unsigned waiters = 0;
        for (const LaneMask lanes : suspicion.waiters)
            waiters += std::popcount(lanes);
        return fmt::format("Only {} of the block's {} came to this barrier: {} skipped it. Every thread must reach the "
                           "same barrier, or else return.",
                           waiters, counted(launch.geometry.threads(), "thread"), skipper);
    }

    void reportTwoBarriers(const Arrival& one, const Arrival& other) {
        m_block.report({FindingKind::Barrier, one.site, other.site, threadOf(one), threadOf(other)}, [&] {
            return fmt::format(
                "{} waited at the barrier on {}, but {} at another, on {}. Every thread must reach the same barrier.",
                m_block.describeThread(*one.warp, firstLane(one.lanes)),
                m_block.launch().describeSite(one.site, one.site),
                m_block.describeThread(*other.warp, firstLane(other.lanes)),
                m_block.launch().describeSite(other.site, one.site));
        });
    }

    const Block& m_block;
    Threads m_bound{}; ///< Those that have not taken a `return`.
    std::vector<Lanes<Site>> m_lastWrites;
    std::unordered_map<Site, Line> m_lines;
};

} // namespace

std::unique_ptr<Observer> makeSyncCheck(const Block& block) {
    return std::make_unique<SyncCheck>(block);
}

} // namespace kp::sim
