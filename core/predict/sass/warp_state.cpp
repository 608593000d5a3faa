#include "core/predict/sass/warp_state.h"

#include <cmath>

namespace kp::sass {

Words WarpState::words(const Operand& operand, unsigned word) const {
    Words values;
    if (operand.kind == Operand::Kind::Register) {
        values = m_registers[operand.index == zeroRegister ? zeroRegister : operand.index + word];
    } else if (operand.kind == Operand::Kind::Constant) {
        const std::uint64_t offset =
            static_cast<std::uint64_t>(operand.value) + m_registers[operand.uniformIndex][0] + 4ULL * word;
        if (operand.index == zeroRegister)
            values.fill(m_image->constantAt(operand.bank, offset));
        else
            values = perLane([&](unsigned lane) {
                return m_image->constantAt(operand.bank,
                                           static_cast<std::uint32_t>(offset + m_registers[operand.index][lane]));
            });
    } else if (operand.kind == Operand::Kind::Other && operand.text.starts_with("32@")) { // 32@lo(name) or 32@hi(name).
        const std::size_t open = operand.text.find('(') + 1;
        const DeviceAddress address =
            m_image->addressOf(std::string_view(operand.text).substr(open, operand.text.find(')') - open));
        values.fill(static_cast<std::uint32_t>(operand.text.starts_with("32@hi") ? address >> 32U : address));
    } else {
        values.fill(static_cast<std::uint32_t>(operand.value >> (32 * std::min(word, 1U))));
    }
    return operand.isInverted ? perLane([&](unsigned lane) { return ~values[lane]; }) : values;
}

Pairs WarpState::pairs(const Operand& operand) const {
    const Words low = words(operand);
    const Words high = words(operand, 1);
    return perLane([&](unsigned lane) {
        return operand.isFloat ? std::uint64_t{low[lane]} << 32U : std::uint64_t{high[lane]} << 32U | low[lane];
    });
}

Lanes<float> WarpState::floats(const Operand& operand) const {
    constexpr std::uint32_t sign = 1U << 31U;
    const std::uint32_t kept = operand.isAbsolute ? ~sign : ~0U;
    const std::uint32_t flipped = operand.isNegated ? sign : 0;
    const Words bits = words(operand);
    return perLane([&](unsigned lane) { return std::bit_cast<float>((bits[lane] & kept) ^ flipped); });
}

Lanes<double> WarpState::doubles(const Operand& operand) const {
    const Pairs bits = pairs(operand);
    return perLane([&](unsigned lane) {
        const double value =
            operand.isAbsolute ? std::fabs(std::bit_cast<double>(bits[lane])) : std::bit_cast<double>(bits[lane]);
        return operand.isNegated ? -value : value;
    });
}

void WarpState::set(const Operand& target, const Words& values, unsigned word) {
    if (target.kind != Operand::Kind::Register || target.index == zeroRegister || target.index + word == zeroRegister)
        return;
    Words& lanes = m_registers[target.index + word];
    if (active == allLanes)
        lanes = values;
    else
        forEachLane(active, [&](unsigned lane) { lanes[lane] = values[lane]; });
}

void WarpState::set(const Operand& target, const Pairs& values) {
    for (const unsigned word : {0U, 1U})
        set(target, perLane([&](unsigned lane) { return static_cast<std::uint32_t>(values[lane] >> (32 * word)); }),
            word);
}

void WarpState::setPredicate(const Operand& target, LaneMask value) {
    if (target.kind == Operand::Kind::Predicate && target.index != truePredicate)
        m_predicates[target.index] = (m_predicates[target.index] & ~active) | (value & active);
}

Operands::Operands(const Instruction& instruction) {
    using enum Op;
    const Op op = instruction.op;
    const bool setsOnlyFlags = op == Isetp || op == Fsetp || op == Dsetp || op == Fchk || op == R2p || op == Plop3;
    const bool isReduction = op == Atomic && instruction.opcode.starts_with("RED");
    const bool isControl = op >= Bra && op != Bmov;
    bool wantsTarget = !setsOnlyFlags && !isReduction && !isControl && op != Store && op != Stsm && op != Ldgsts &&
                       op != Bulk && op != Arrives && op != Stas && op != SetMaxReg && !instruction.has(".PHASECHK.");
    for (const Operand& operand : instruction.operands) {
        if (operand.kind != Operand::Kind::Predicate && std::exchange(wantsTarget, false))
            target = operand;
        else if (operand.kind != Operand::Kind::Predicate)
            sources.push_back(operand);
        else if (sources.empty() && !isControl && flagsOut.size() < 2)
            flagsOut.push_back(operand);
        else
            flagsIn.push_back(operand);
    }
    if (op == Vote && flagsIn.empty() && !flagsOut.empty()) { // It has no value between the two kinds.
        flagsIn.push_back(flagsOut.back());
        flagsOut.pop_back();
    }
}

const Operand& Operands::at(std::span<const Operand> list, std::size_t index) {
    static const Operand absent{.isInverted = false, .index = firstUniformPredicate + truePredicate};
    return index < list.size() ? list[index] : absent;
}

void setComparison(const Instruction& instruction, const Operands& operands, WarpState& warp, LaneMask outcome) {
    const LaneMask other = warp.predicate(operands.flagIn(0));
    const auto combined = [&](LaneMask own) {
        if (instruction.has(".AND."))
            return own & other;
        return instruction.has(".XOR.") ? own ^ other : own | other;
    };
    warp.setPredicate(operands.flagOut(0), combined(outcome));
    warp.setPredicate(operands.flagOut(1), combined(~outcome));
}

} // namespace kp::sass
