#include "core/sim/decode/shared_tags.h"

#include "core/base/text.h"

namespace kp::sim {
namespace {

using Tag = SharedTags::Tag;

/// Of a value that may be either.
Tag either(const Tag& one, const Tag& other) {
    if (one.kind == Tag::Unset || one == other)
        return other;
    if (other.kind == Tag::Unset)
        return one;
    return {one.kind == Tag::Lost || other.kind == Tag::Lost ? Tag::Lost : Tag::Varying};
}

/// Where the first operand is only read, taking it for a result costs its tag, and does no other harm.
template <typename Use>
void forEachResult(const ptx::Instruction& text, const Use& use) {
    if (text.operands.empty() || text.operands.front().kind == ptx::Operand::Kind::Address)
        return;
    const ptx::Operand& first = text.operands.front();
    for (const ptx::Operand& result : first.parts.empty() ? std::span(&first, 1) : std::span(first.parts)) {
        if (!result.name.empty())
            use(std::string_view(result.name));
    }
}

/// Whether an address in this operand makes the result an address in the same array.
bool passesTag(const ptx::Instruction& text, std::size_t operand) {
    if (!text.operands.front().parts.empty() || text.operands[operand].kind != ptx::Operand::Kind::Name)
        return false;
    if (isAmong(text.opcode, {"add", "and", "or", "xor", "selp"}))
        return operand <= 2;
    return text.opcode == "mad" ? operand == 3 : operand == 1 && isAmong(text.opcode, {"mov", "cvt", "sub", "mapa"});
}

} // namespace

SharedTags::SharedTags(const ptx::Function& function, const LinkedModule& module) {
    std::vector<const ptx::Instruction*> code;
    bool convertsToShared = false;
    for (const ptx::Statement& statement : function.body) {
        if (const auto* variable = std::get_if<ptx::Variable>(&statement);
            variable != nullptr && variable->space == ptx::Space::Shared)
            m_arrays.insert(variable->name);
        if (const auto* text = std::get_if<ptx::Instruction>(&statement)) {
            code.push_back(text);
            convertsToShared = convertsToShared || isConversionToShared(*text);
            for (const ptx::Operand& operand : text->operands) {
                const ptx::Variable* named =
                    operand.name.starts_with('%') ? nullptr : module.variableNamed(operand.name);
                if (named != nullptr && named->space == ptx::Space::Shared)
                    m_arrays.insert(named->name);
            }
        }
    }
    if (m_arrays.empty() && !convertsToShared)
        return;

    for (const ptx::Instruction* text : code)
        forEachResult(*text, [&](std::string_view name) { m_registers.try_emplace(name); });
    for (bool hasChanged = true; std::exchange(hasChanged, false);) {
        for (const ptx::Instruction* text : code) {
            forEachResult(*text, [&](std::string_view name) {
                Tag& known = m_registers.at(name);
                const Tag wider = either(known, resultOf(*text));
                hasChanged = std::exchange(known, wider) != wider || hasChanged;
            });
        }
    }
}

bool SharedTags::isConversionToShared(const ptx::Instruction& text) {
    return text.opcode == "cvta" && text.operands.size() == 2 && text.modifiers.size() > 1 &&
           text.modifiers[0] == "to" && text.modifiers[1].starts_with("shared");
}

Tag SharedTags::of(std::string_view name) const {
    if (const auto known = m_registers.find(name); known != m_registers.end())
        return known->second;
    const auto array = m_arrays.find(name);
    return array != m_arrays.end() ? Tag{Tag::Array, *array} : Tag{Tag::None};
}

/// What is loaded from an address is not made from it.
Tag SharedTags::ofAny(const ptx::Operand& operand) const {
    if (operand.kind == ptx::Operand::Kind::Address)
        return {Tag::None};
    Tag tag = of(operand.name);
    for (const ptx::Operand& part : operand.parts)
        tag = either(tag, ofAny(part));
    return tag;
}

Tag SharedTags::resultOf(const ptx::Instruction& text) const {
    if (isConversionToShared(text))
        return {Tag::Varying};
    if (text.opcode == "cvta" || text.opcode == "setp") // A generic address names its array itself.
        return {Tag::None};
    if (text.opcode == "selp" && text.operands.size() == 4)
        return either(ofAny(text.operands[1]), ofAny(text.operands[2]));
    Tag result{Tag::None};
    for (std::size_t operand = 1; operand < text.operands.size(); ++operand) {
        const Tag source = ofAny(text.operands[operand]);
        if (source.kind == Tag::Unset)
            return source;
        if (source.kind != Tag::None)
            result = result.kind == Tag::None && passesTag(text, operand) ? source : Tag{Tag::Lost};
    }
    return result;
}

std::vector<std::string_view> SharedTags::varyingResultsOf(const ptx::Instruction& text) const {
    std::vector<std::string_view> names;
    if (m_registers.empty())
        return names;
    forEachResult(text, [&](std::string_view name) {
        if (of(name).kind == Tag::Varying)
            names.push_back(name);
    });
    return names;
}

std::vector<const ptx::Operand*> SharedTags::carriersOf(const ptx::Instruction& text) const {
    if (text.opcode == "selp" && text.operands.size() == 4)
        return {&text.operands[1], &text.operands[2]};
    for (std::size_t operand = 1; operand < text.operands.size(); ++operand) {
        if (passesTag(text, operand) && of(text.operands[operand].name).kind != Tag::None)
            return {&text.operands[operand]};
    }
    return {};
}

} // namespace kp::sim
