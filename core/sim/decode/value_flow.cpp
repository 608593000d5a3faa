#include "core/sim/decode/value_flow.h"

#include "core/base/text.h"

#include <algorithm>
#include <utility>

namespace kp::sim {
namespace {

using Name = ValueFlow::Name;
using Kind = ptx::Operand::Kind;

void collectNames(const ptx::Operand& operand, std::vector<Name>& names) {
    if (!operand.name.empty())
        names.emplace_back(operand.name);
    for (const ptx::Operand& part : operand.parts)
        collectNames(part, names);
}

bool has(const ptx::Instruction& text, Name modifier) {
    return std::find(text.modifiers.begin(), text.modifiers.end(), modifier) != text.modifiers.end();
}

/// With these the compiler cuts a struct into pieces and joins them again.
bool onlyMovesBits(const ptx::Instruction& text) {
    constexpr std::array<Name, 9> opcodes{"mov", "prmt", "bfi", "bfe", "shl", "shr", "or", "and", "cvt"};
    const auto isFloating = [](const std::string& modifier) {
        const auto type = ptx::typeNamed(modifier);
        return type && type->isFloating();
    };
    return std::find(opcodes.begin(), opcodes.end(), text.opcode) != opcodes.end() &&
           (text.opcode != "cvt" || std::none_of(text.modifiers.begin(), text.modifiers.end(), isFloating));
}

} // namespace

void ValueFlow::Ancestry::addStep(std::span<const Name> results, std::span<const Name> sources) {
    for (const Name result : results)
        m_sources[result].insert(m_sources[result].end(), sources.begin(), sources.end());
}

bool ValueFlow::Ancestry::reachesUse(Name name) {
    while (!m_open.empty()) {
        const Name next = m_open.back();
        m_open.pop_back();
        if (m_reaching.insert(next).second)
            addUses(m_sources[next]);
    }
    return m_reaching.contains(name);
}

ValueFlow::ValueFlow(std::span<const ptx::Instruction* const> code) {
    for (const ptx::Instruction* text : code) {
        if (text->operands.empty())
            continue;
        std::vector<Name> first;
        std::vector<Name> rest;
        for (const ptx::Operand& operand : text->operands)
            collectNames(operand, &operand == text->operands.data() ? first : rest);
        note(*text, first, rest);
        noteSwaps(*text, first, rest);
    }
}

void ValueFlow::note(const ptx::Instruction& text, std::span<const Name> first, std::span<const Name> rest) {
    const bool movesBits = onlyMovesBits(text);
    const bool isStore = text.opcode == "st";
    m_used.insert(rest.begin(), rest.end());
    if (!movesBits && text.opcode != "ld") { // The first operand may be no result.
        m_used.insert(first.begin(), first.end());
        m_calculations.addUses(first);
    }
    if (movesBits)
        m_calculations.addStep(first, rest);
    else if (!isStore)
        m_calculations.addUses(rest);

    if (text.opcode == "setp" || (isStore && text.operands[0].name.starts_with("func_retval")))
        m_tests.addUses(rest);
    else if (!isStore && text.opcode != "ld")
        m_tests.addStep(first, rest);

    const bool endsInLiteral = text.operands.size() == 3 && text.operands[2].kind == Kind::Integer;
    if (text.opcode == "add" && endsInLiteral)
        m_sums[text.operands[0].name] = {text.operands[1].name, static_cast<std::int32_t>(text.operands[2].bits)};
    if ((text.opcode == "and" && endsInLiteral) || text.opcode == "bfi")
        m_masked.insert(rest.begin(), rest.end());
    if (isStore)
        m_storedTo.emplace(text.operands[0].name, text.operands[0].bits);
    else if (text.opcode != "mov" || !rest.empty())
        m_varying.insert(first.begin(), first.end());
}

/// With -G, atomicCAS and __float_as_int are calls. The result of any call counts as made from its arguments.
void ValueFlow::noteSwaps(const ptx::Instruction& text, std::span<const Name> first, std::span<const Name> rest) {
    if (text.opcode == "atom" && has(text, "cas") && text.operands.size() > 2) {
        m_swaps.addUses(std::array<Name, 1>{text.operands[2].name});
    } else if (text.opcode == "st" && has(text, "param")) {
        m_arguments.push_back(rest.empty() ? Name() : rest.front());
    } else if (text.opcode == "call") {
        const auto isSwap = [](Name callee) { return contains(callee, "tomicCAS"); };
        if (m_arguments.size() == 3 && std::any_of(rest.begin(), rest.end(), isSwap))
            m_swaps.addUses(std::span(m_arguments).subspan(1, 1));
        // The toolkit's atomics, shuffles and maths decide nothing. Any other function may.
        const auto isToolkits = [](Name callee) {
            return contains(callee, "_INTERNAL_") && (contains(callee, "tomic") || contains(callee, "__shfl"));
        };
        if (std::ranges::none_of(rest, isToolkits) &&
            std::ranges::none_of(rest, [](Name callee) { return callee.starts_with("__nv_"); }))
            m_tests.addUses(m_arguments);
        m_lastArguments = std::exchange(m_arguments, {});
    } else if (text.opcode == "ld" && has(text, "param")) {
        m_swaps.addStep(first, m_lastArguments);
    } else if (onlyMovesBits(text)) {
        m_swaps.addStep(first, rest);
    }
}

bool ValueFlow::onlyFramesBitField(Name name, const ptx::Operand& address) {
    return m_masked.contains(name) && isOnlyCopied(name) && m_storedTo.contains({address.name, address.bits});
}

bool ValueFlow::isConstant(const ptx::Operand& value) const {
    return !m_varying.contains(value.name) && std::all_of(value.parts.begin(), value.parts.end(),
                                                          [&](const ptx::Operand& part) { return isConstant(part); });
}

ValueFlow::Place ValueFlow::placeOf(const ptx::Operand& address) const {
    const auto sum = m_sums.find(address.name);
    const Place place = sum != m_sums.end() ? sum->second : Place{address.name};
    return {place.base, place.offset + static_cast<std::int32_t>(address.bits)};
}

} // namespace kp::sim
