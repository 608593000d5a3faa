#include "core/sim/checks/checks.h"
#include "core/sim/checks/register_tags.h"

#include <fmt/format.h>

namespace kp::sim {
namespace {

/// The compiler gives one variable many registers and copies between them, which ptxas undoes. So the check follows
/// values through moves, and a move touches nothing.
class AccumulatorCheck final : public Observer {
public:
    explicit AccumulatorCheck(const Block& block) : m_block(block) {
        for (const std::string& opcode : block.program().opcodes) {
            const bool isMove = opcode.starts_with("mov.");
            // Where accumulators live in local memory or pass through calls, ptxas waits for each product itself.
            const bool isSpill = opcode.starts_with("st.local") || opcode.starts_with("st.param");
            m_roles.push_back(opcode.starts_with("wgmma.mma_async")
                                  ? Role::Product
                                  : (isMove ? Role::Move : (isSpill ? Role::Spill : Role::Other)));
        }
    }

    bool wantsSteps() const override { return true; }

    void onBlockStart() override {
        m_warps.assign(m_block.warpCount(),
                       {std::vector<Value>(m_block.program().registerBytes / sizeof(LaneMask) + 1)});
    }

    void onStep(const Warp& warp, const Instruction& step) override {
        WarpState& own = m_warps[warp.index];
        ++own.time;
        const Role role = m_roles[step.opcode];
        if (warp.active == 0 || step.operands.empty() || role == Role::Spill)
            return;
        if (role == Role::Product)
            return startProduct(warp, step, own);
        if (role == Role::Move)
            return move(step, own);
        const Site site = m_block.siteOf(warp, step, firstLane(warp.active));
        for (std::size_t index = 0; index < step.operands.size(); ++index) {
            Value* const value = valueOf(own, step.operands[index]);
            if (value != nullptr && value->group > own.endedGroups && !isResult(step, index))
                reportEarlyRead(warp, step, own, *value);
            if (value != nullptr)
                *value = {.touchedAt = own.time, .site = site};
        }
    }

    void onSync(const Warp& warp, const Instruction& step, const SyncEvent& event) override {
        WarpState& own = m_warps[warp.index];
        if (event.kind == SyncEvent::ProductFence) {
            own.fencedAt = own.time;
            own.fenceSite = m_block.siteOf(warp, step, firstLane(event.lanes));
        } else if (event.kind == SyncEvent::ProductCommit) {
            ++own.groups;
            own.committedAt = own.time;
        } else if (event.kind == SyncEvent::ProductWait) {
            own.endedGroups = std::max(own.endedGroups, own.groups - std::min(own.groups, event.groupsLeft));
        }
    }

private:
    enum class Role : std::uint8_t { Product, Move, Spill, Other };

    struct Value {
        std::uint32_t group = 0;     ///< Of the product that gives it, from 1.
        std::uint64_t touchedAt = 0; ///< By another instruction than wgmma.
        Site site = 0;               ///< Of either; 0 for a constant, whose place in the code says nothing.
    };

    struct WarpState {
        std::vector<Value> values;
        std::uint64_t time = 0;
        std::uint64_t fencedAt = 0;
        std::uint64_t committedAt = 0;
        Site fenceSite = 0;
        std::uint32_t groups = 0;
        std::uint32_t endedGroups = 0;
    };

    static Value* valueOf(WarpState& own, const Operand& operand) {
        return operand.bank == Bank::Registers ? &own.values[RegisterTags::slotOf(operand)] : nullptr;
    }

    static void move(const Instruction& step, WarpState& own) {
        Value moved{.touchedAt = own.time};
        for (const Operand& source : std::span(step.operands).subspan(1)) {
            if (const Value* value = valueOf(own, source); value != nullptr && value->group >= moved.group)
                moved = *value;
        }
        if (Value* const target = valueOf(own, step.operands[0]))
            *target = moved;
    }

    /// The compiler may sink arithmetic past a fence. So after one, a touch counts only if its line is later too.
    bool lacksFence(const WarpState& own, const Value& value, Site product) const {
        const std::vector<SourceLine>& sites = m_block.program().sites;
        return value.touchedAt > own.fencedAt &&
               (own.fencedAt < own.committedAt ||
                (value.site != 0 && sites[own.fenceSite] < sites[value.site] && sites[value.site] < sites[product]));
    }

    void startProduct(const Warp& warp, const Instruction& step, WarpState& own) {
        const Site site = m_block.siteOf(warp, step, firstLane(warp.active));
        for (const Operand& operand : std::span(step.operands).first(step.target)) {
            Value* const value = valueOf(own, operand);
            if (value == nullptr)
                continue;
            if (operand.isSource && value->group > own.endedGroups)
                reportEarlyRead(warp, step, own, *value);
            else if (own.fencedAt == 0 || lacksFence(own, *value, site))
                reportMissingFence(warp, step, own.fencedAt == 0 ? std::nullopt : std::optional(value->site));
            if (!operand.isSource)
                *value = {own.groups + 1, 0, site};
        }
    }

    void reportEarlyRead(const Warp& warp, const Instruction& step, const WarpState& own, const Value& value) const {
        FindingKey key = m_block.keyOf(FindingKind::AsyncRace, warp, step, firstLane(warp.active));
        key.otherSite = value.site;
        m_block.report(key, [&] {
            return fmt::format("{} used an accumulator while the wgmma on {} may still write it. {}",
                               m_block.describeThread(warp, firstLane(warp.active)),
                               m_block.launch().describeSite(value.site, key.site),
                               value.group > own.groups
                                   ? "Put wgmma.commit_group and then wgmma.wait_group between them: a wait covers "
                                     "only what has been committed."
                                   : fmt::format("Put wgmma.wait_group {} between them.", own.groups - value.group));
        });
    }

    /// Without a touch, it is the warp's first product.
    void reportMissingFence(const Warp& warp, const Instruction& step, std::optional<Site> touch) const {
        FindingKey key = m_block.keyOf(FindingKind::AsyncFence, warp, step, firstLane(warp.active));
        key.otherSite = touch.value_or(0);
        m_block.report(key, [&] {
            const std::string thread = m_block.describeThread(warp, firstLane(warp.active));
            if (!touch)
                return fmt::format(
                    "{} started its first wgmma with no wgmma.fence before it. Put one after the accumulators are set.",
                    thread);
            return fmt::format(
                "{} started a wgmma on registers that it had used{}, with no wgmma.fence since. Put one between them.",
                thread, *touch != 0 ? " on " + m_block.launch().describeSite(*touch, key.site) : "");
        });
    }

    const Block& m_block;
    std::vector<Role> m_roles; ///< For each opcode.
    std::vector<WarpState> m_warps;
};

} // namespace

std::unique_ptr<Observer> makeAccumulatorCheck(const Block& block) {
    return std::make_unique<AccumulatorCheck>(block);
}

} // namespace kp::sim
