#pragma once

#include "core/sim/exec/block.h"

#include <unordered_map>

/// What the checks that follow values through registers have in common.
namespace kp::sim {

/// A number beside each lane of each of a warp's registers. Most are 0, which takes no memory and little time.
class RegisterTags {
public:
    explicit RegisterTags(const Program& program) : m_tagged(program.registerBytes / sizeof(LaneMask) + 1) {}

    void clear() {
        for (const auto& [slot, tags] : m_tags)
            m_tagged[slot] = 0;
    }

    LaneMask lanes(const Operand& operand) const {
        return operand.bank == Bank::Registers ? m_tagged[slotOf(operand)] : 0;
    }
    std::uint32_t at(const Operand& operand, unsigned lane) const {
        return hasLane(lanes(operand), lane) ? m_tags.at(slotOf(operand))[lane] : 0;
    }

    void clear(const Operand& operand, LaneMask lanes) {
        if (operand.bank == Bank::Registers)
            m_tagged[slotOf(operand)] &= ~lanes;
    }

    void set(const Operand& operand, unsigned lane, std::uint32_t tag) {
        if (tag == 0 || operand.bank != Bank::Registers)
            return clear(operand, laneBit(lane));
        m_tagged[slotOf(operand)] |= laneBit(lane);
        m_tags[slotOf(operand)][lane] = tag;
    }

    /// As a call passes its arguments, and a return its results.
    void pass(std::span<const ParameterSlots> from, std::span<const ParameterSlots> to, LaneMask passing) {
        forEachWord(from, to, [&](const Operand& source, const Operand& target) {
            const LaneMask tagged = lanes(source) & passing;
            clear(target, passing & ~tagged);
            forEachLane(tagged, [&](unsigned lane) { set(target, lane, at(source, lane)); });
        });
    }

    /// A return puts the registers of an outer call of the same function back, without their tags.
    void leave(const Call& call) {
        pass(call.callee.results, call.site.results, call.lanes);
        if (!call.callee.mayRecur)
            return;
        for (const auto& [name, operand] : call.callee.registers)
            clear(operand, call.lanes);
    }

    static std::uint32_t slotOf(const Operand& operand) { return operand.offset / sizeof(LaneMask); }

private:
    std::vector<LaneMask> m_tagged;
    std::unordered_map<std::uint32_t, Lanes<std::uint32_t>> m_tags;
};

/// Whether the step sets this operand. For a step of unknown effect it is a guess, which errs towards yes.
inline bool isResult(const Instruction& step, std::size_t operand) {
    if (step.effect == Effect::Computes)
        return operand == 0;
    return step.effect == Effect::Loads || (step.effect == Effect::Unknown && !step.operands[operand].isSource);
}

inline bool isSuspect(const Block& block, const SimulationPlan& plan) {
    return !plan.isTwin || std::ranges::count(plan.options.suspects, block.launch().indexOf(block.number())) > 0;
}

/// A twin may run a whole grid, to confirm a race or to feed a later launch. Its values are followed in a few blocks.
inline bool isFollowed(const Block& block, const SimulationPlan& plan) {
    constexpr std::uint64_t mostBlocks = 64;
    const std::uint64_t count = block.launch().blockCount;
    return block.number() % ((count - 1) / mostBlocks + 1) == 0 || block.number() + 1 == count ||
           isSuspect(block, plan);
}

} // namespace kp::sim
