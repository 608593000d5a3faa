#include "core/sim/decode/register_uses.h"

namespace kp::sim {

RegisterUses::RegisterUses(const Program& program, std::vector<RegisterUse> registers)
    : m_uses(std::move(registers)), m_firstSkipped(program.code.size(), UINT32_MAX) {
    findJumps(program);
    scanSteps(program);
    markCalls(program);
}

std::size_t RegisterUses::indexOf(const Operand& operand) const {
    return std::ranges::lower_bound(m_uses, operand.offset, {}, &RegisterUse::offset) - m_uses.begin();
}

void RegisterUses::findJumps(const Program& program) {
    for (const Function& function : program.functions)
        m_firstSkipped[function.entry] = 0;
    for (const std::vector<std::uint32_t>& table : program.jumpTables) {
        for (const std::uint32_t target : table)
            m_firstSkipped[target] = 0;
    }
    std::map<std::uint32_t, std::uint32_t, std::greater<>> loopEnds; // By their heads.
    for (std::uint32_t index = 0; index < program.code.size(); ++index) {
        if (const Instruction& step = program.code[index]; step.effect == Effect::Jumps) {
            m_firstSkipped[step.target] = std::min(m_firstSkipped[step.target], index + 1);
            if (step.target <= index)
                loopEnds[step.target] = index;
        }
    }
    // A jump into the middle of a loop goes on to its head.
    for (const auto& [head, end] : loopEnds)
        m_firstSkipped[head] = std::ranges::min(std::span(m_firstSkipped).subspan(head, end - head + 1));
}

/// A register is surely set at a step if an earlier one sets it, and no jump leads round that one to here.
void RegisterUses::scanSteps(const Program& program) {
    std::vector<bool> isSet(m_uses.size());
    std::vector<std::pair<std::uint32_t, std::size_t>> settings; // The step and the register, in order.
    for (std::uint32_t index = 0; index < program.code.size(); ++index) {
        for (; !settings.empty() && settings.back().first >= m_firstSkipped[index]; settings.pop_back())
            isSet[settings.back().second] = false;
        const Instruction& step = program.code[index];
        const std::span<const Operand> results = resultsOf(step);
        forEachRegister(step, [&](const Operand& operand) {
            const std::size_t number = indexOf(operand);
            RegisterUse& use = m_uses[number];
            use.firstStep = std::min(use.firstStep, index);
            use.lastStep = index;
            if (std::ranges::none_of(results, [&](const Operand& result) { return &result == &operand; }))
                use.mayBeReadUnset = use.mayBeReadUnset || !isSet[number];
        });
        for (const Operand& operand : step.operands) {
            if (step.effect == Effect::Unknown && operand.bank == Bank::Registers && !operand.isSource)
                m_uses[indexOf(operand)].hasHiddenWriter = true;
        }
        for (const Operand& result : results) {
            const std::size_t number = indexOf(result);
            m_uses[number].writers.push_back(index);
            if (step.guard == Operand() && !isSet[number]) {
                isSet[number] = true;
                settings.emplace_back(index, number);
            }
        }
    }
}

void RegisterUses::markCalls(const Program& program) {
    forEachParameter(program, [&](const ParameterSlots& slots) {
        for (std::uint32_t word = 0; word < slots.words; ++word)
            m_uses[indexOf(slots.word(word))].hasHiddenWriter = true;
    });
}

} // namespace kp::sim
