#pragma once

#include "core/sim/exec/program.h"
#include <algorithm>

namespace kp::sim {

/// Where one register of a program that is not yet streamlined lies, and how the code uses it.
struct RegisterUse {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
    std::vector<std::uint32_t> writers; ///< The steps that are known to set it.
    /// The first and the last step that name it.
    std::uint32_t firstStep = UINT32_MAX;
    std::uint32_t lastStep = 0;
    bool mayBeReadUnset = false;
    bool hasHiddenWriter = false; ///< A call, or a step of unknown effect.

    bool needsZero() const { return mayBeReadUnset || hasHiddenWriter; }
    bool isPredicate() const { return bytes == sizeof(LaneMask); }
};

class RegisterUses {
public:
    /// `registers` has the offset and size of each, in rising order.
    RegisterUses(const Program& program, std::vector<RegisterUse> registers);

    std::span<const RegisterUse> all() const { return m_uses; }
    /// These two are for an operand in the bank of registers.
    std::size_t indexOf(const Operand& operand) const;
    const RegisterUse& operator[](const Operand& operand) const { return m_uses[indexOf(operand)]; }

    /// Whether lanes can come to the step from any but the one before it.
    bool isJumpedTo(std::uint32_t step) const { return m_firstSkipped[step] != UINT32_MAX; }

private:
    void findJumps(const Program& program);
    void scanSteps(const Program& program);
    void markCalls(const Program& program);

    std::vector<RegisterUse> m_uses;
    /// For each step, the first earlier one that a jump to it may have left out.
    std::vector<std::uint32_t> m_firstSkipped;
};

/// Calls `visit(operand)` for each that the step names in the bank of registers, with its guard and its address.
template <typename Step, typename Visit>
void forEachRegister(Step& step, const Visit& visit) {
    for (auto* operand : {&step.guard, &step.address.base, &step.address.sharedTag}) {
        if (operand->bank == Bank::Registers)
            visit(*operand);
    }
    for (auto& operand : step.operands) {
        if (operand.bank == Bank::Registers)
            visit(operand);
    }
}

/// Calls `visit(slots)` for the parameters and results of all functions and calls.
template <typename AnyProgram, typename Visit>
void forEachParameter(AnyProgram& program, const Visit& visit) {
    for (auto& function : program.functions) {
        std::ranges::for_each(function.parameters, visit);
        std::ranges::for_each(function.results, visit);
    }
    for (auto& call : program.calls) {
        std::ranges::for_each(call.arguments, visit);
        std::ranges::for_each(call.results, visit);
    }
}

/// The operands that a step of known effect sets.
inline std::span<const Operand> resultsOf(const Instruction& step) {
    return std::span(step.operands)
        .first(step.effect == Effect::Loads ? step.operands.size() : (step.effect == Effect::Computes ? 1 : 0));
}

} // namespace kp::sim
