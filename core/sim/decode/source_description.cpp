#include "core/sim/decode/source_description.h"

#include "core/base/text.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/decode/function_builder.h"
#include "core/sim/decode/subscripts.h"
#include "core/sim/exec/address_map.h"
#include "core/source/shared_declarations.h"

namespace kp::sim {

namespace {

bool setsFirstOperand(const ptx::Instruction& text) {
    return !text.operands.empty() && text.operands.front().kind != ptx::Operand::Kind::Address &&
           text.opcode != "bra" && text.opcode != "call";
}

template <typename Visit>
void forEachName(const ptx::Operand& operand, const Visit& visit) {
    if (!operand.name.empty())
        visit(operand.name);
    for (const ptx::Operand& part : operand.parts)
        forEachName(part, visit);
}

bool setsRegister(const ptx::Instruction& text, const std::string& name) {
    bool sets = false;
    if (setsFirstOperand(text))
        forEachName(text.operands.front(), [&](const std::string& each) { sets = sets || each == name; });
    return sets;
}

class FunctionDescriber {
public:
    FunctionDescriber(FunctionBuilder& builder, const ptx::Function& text, std::uint32_t firstStatement)
        : m_builder(builder), m_source(builder.program().program().source),
          m_firstScope(static_cast<std::uint32_t>(m_source.scopes.size())) {
        for (const ptx::Statement& statement : text.body) {
            if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
                if (setsFirstOperand(*instruction))
                    forEachName(instruction->operands.front(),
                                [&](const std::string& name) { m_writers[name].push_back(m_code.size()); });
                m_code.push_back(instruction);
            } else if (const auto* label = std::get_if<ptx::Label>(&statement)) {
                m_labels[label->name] = m_code.size();
            }
        }
        m_statements = std::span(m_source.statements).subspan(firstStatement, m_code.size());
    }

    void describe(DebugFunction function) {
        for (DebugScope& scope : function.scopes)
            addScope(std::move(scope));
        for (DebugVariable& variable : function.variables) {
            variable.scope += m_firstScope;
            if (variable.name.starts_with(sharedDescriptionPrefix) && variable.type.kind == TypeKind::Pointer)
                addSharedVariables(variable);
            else if (!variable.name.empty() && !variable.name.starts_with("__"))
                addVariable(std::move(variable));
        }
        addResult(std::move(function.result));
        std::vector<std::optional<std::uint32_t>> addressed;
        for (std::size_t index = 0; index < m_code.size(); ++index) {
            noteReads(index);
            const auto variable = addressed.emplace_back(variableAddressedBy(*m_code[index]));
            const SourceVariable* known = variable ? &m_source.variables[*variable] : nullptr;
            if (known != nullptr && (known->storage == SourceVariable::Storage::Frame || isDynamicArray(*known)))
                m_statements[index].addressOf = variable;
        }
        findSubscripts({m_code, addressed, m_variablesByName}, m_builder, m_statements);
    }

private:
    bool isDynamicArray(const SourceVariable& variable) const {
        return variable.storage == SourceVariable::Storage::Shared &&
               m_builder.program().program().sharedArrays.at(variable.address).kind == SharedArray::Kind::Dynamic;
    }

    void addScope(DebugScope scope) {
        const auto own = static_cast<std::uint32_t>(m_source.scopes.size());
        const bool isBody = own == m_firstScope;
        const std::uint32_t parent = isBody ? 0 : m_firstScope + scope.parent;
        const std::uint32_t inlineDepth =
            isBody ? 0 : m_source.scopes[parent].inlineDepth + (scope.function.empty() ? 0 : 1);
        m_source.scopes.push_back({parent, m_builder.index(), inlineDepth, std::move(scope.function)});
        const auto begin = m_labels.find(scope.beginLabel);
        const auto end = m_labels.find(scope.endLabel);
        if (!isBody && (begin == m_labels.end() || end == m_labels.end()))
            return;
        for (std::size_t index = isBody ? 0 : begin->second; index < (isBody ? m_code.size() : end->second); ++index)
            m_statements[index].scope = own;
    }

    void addVariable(DebugVariable variable) {
        using enum SourceVariable::Storage;
        const auto number = static_cast<std::uint32_t>(m_source.variables.size());
        const auto add = [&](SourceVariable::Storage storage, std::uint64_t address) {
            m_source.variables.push_back({std::move(variable.name), std::move(variable.type), variable.line,
                                          variable.scope, storage, address, std::move(variable.constant)});
        };
        if (std::ranges::any_of(variable.places, &DebugPlace::isRegister)) {
            for (const DebugPlace& place : variable.places)
                m_variablesByName.emplace(place.name, number);
            for (const DebugPlace& place : variable.places)
                addAssignments(number, place);
            return add(Registers, 0);
        }
        if (variable.places.empty())
            return add(variable.constant.empty() ? Registers : Constant, 0);
        const DebugPlace place = variable.places.front();
        const std::optional<Symbol> symbol = m_builder.lookUpKnown(place.name);
        if (const auto* local = symbol ? std::get_if<FrameSymbol>(&*symbol) : nullptr) {
            add(Frame, local->offset + place.offset);
            m_frameVariables[local->offset + place.offset] = number;
        } else if (const auto* placed = symbol ? std::get_if<Placed>(&*symbol) : nullptr) {
            m_variablesByName.emplace(place.name, addPlacedVariable(m_source, std::move(variable), *placed));
        }
    }

    /// Each member of what `description` points to is like the shared variable of its name.
    void addSharedVariables(const DebugVariable& description) {
        for (const Member& member : description.type.element().members) {
            for (const ptx::Instruction* text : m_code) {
                const std::string& name = text->operands.size() == 2 ? text->operands[1].name : text->opcode;
                const auto symbol = name.starts_with("_ZZ") && !m_variablesByName.contains(name)
                                        ? m_builder.lookUpKnown(name)
                                        : std::nullopt;
                const auto* placed = symbol ? std::get_if<Placed>(&*symbol) : nullptr;
                if (placed == nullptr || placed->space != ptx::Space::Shared)
                    continue;
                const SharedArray& array =
                    m_builder.program().program().sharedArrays.at(addresses::sharedArrayOfTag(placed->sharedTag));
                if (array.name == member.name && array.bytes == member.type.size) {
                    m_variablesByName.emplace(
                        name, addPlacedVariable(
                                  m_source, {member.name, member.type, description.line, description.scope}, *placed));
                    break;
                }
            }
        }
    }

    /// What the function returns counts as a variable.
    void addResult(Type type) {
        if (type.size == 0)
            return;
        const auto number = static_cast<std::uint32_t>(m_source.variables.size());
        m_source.variables.push_back({m_source.scopes[m_firstScope].functionName + "()", std::move(type), 0,
                                      m_firstScope, SourceVariable::Storage::Result});
        for (std::size_t index = 0; index < m_code.size(); ++index) {
            const ptx::Instruction& text = *m_code[index];
            if (text.opcode != "st" || text.operands.size() != 2 || !text.operands[0].name.starts_with("func_retval"))
                continue;
            const std::optional<Symbol> symbol = m_builder.lookUp(text.operands[0].name);
            const auto* slots = symbol ? std::get_if<ParameterSlots>(&*symbol) : nullptr;
            const auto stored = ptx::typeNamed(text.modifiers.back());
            if (slots == nullptr || !stored)
                continue;
            const std::uint64_t end =
                text.operands[0].bits + stored->bytes() * std::max<std::size_t>(text.operands[1].parts.size(), 1);
            for (auto word = static_cast<std::uint32_t>(text.operands[0].bits / 4);
                 word < slots->words && word * 4 < end; ++word)
                m_statements[index].after.push_back({number, slots->word(word), false, word * 4});
        }
    }

    bool holds(const std::string& name, std::uint32_t variable) const {
        const auto [first, last] = m_variablesByName.equal_range(name);
        return std::any_of(first, last, [&](const auto& each) { return each.second == variable; });
    }

    /// Where paths join, a variable moves from one of its registers to another, and the source assigns nothing.
    /// It may pass through a register that has no name on the way.
    bool onlyMoves(const ptx::Instruction& text, std::uint32_t variable) const {
        const auto isMove = [](const ptx::Instruction& each) {
            return each.opcode == "mov" && each.operands.size() == 2;
        };
        if (!isMove(text) || !holds(text.operands[0].name, variable))
            return false;
        const auto writers = m_writers.find(text.operands[1].name);
        return holds(text.operands[1].name, variable) ||
               (writers != m_writers.end() && !m_variablesByName.contains(text.operands[1].name) &&
                std::ranges::all_of(writers->second, [&](std::size_t index) {
                    return isMove(*m_code[index]) && holds(m_code[index]->operands[1].name, variable);
                }));
    }

    void addAssignments(std::uint32_t variable, const DebugPlace& place) {
        const std::optional<Symbol> symbol = place.isRegister ? m_builder.lookUp(place.name) : std::nullopt;
        const auto* held = symbol ? std::get_if<RegisterSymbol>(&*symbol) : nullptr;
        if (held == nullptr)
            return;
        m_source.variablesByRegister.try_emplace(held->operand.offset, variable);
        const Assignment assignment{variable, held->operand, held->type == predicateType,
                                    static_cast<std::uint32_t>(place.offset)};
        const auto addAfter = [&](std::size_t index) {
            if (onlyMoves(*m_code[index], variable))
                m_statements[index].isBookkeeping = true;
            else
                m_statements[index].after.push_back(assignment);
        };
        const auto movesOnly = [&](std::size_t index) { return onlyMoves(*m_code[index], variable); };
        if (place.fromLabel.empty() ||
            (!m_writers[place.name].empty() && std::ranges::all_of(m_writers[place.name], movesOnly))) {
            std::ranges::for_each(m_writers[place.name], addAfter);
        } else if (const auto label = m_labels.find(place.fromLabel); label != m_labels.end()) {
            if (label->second > 0 && setsRegister(*m_code[label->second - 1], place.name))
                addAfter(label->second - 1);
            else if (const std::vector<std::size_t>& writers = m_writers[place.name];
                     label->second == 0 && !writers.empty())
                addAfter(writers.front()); // A parameter's range starts before it is loaded.
            else if (label->second < m_code.size())
                m_statements[label->second].before.push_back(assignment);
        }
    }

    void noteReads(std::size_t index) {
        const ptx::Instruction& text = *m_code[index];
        SourceStatement& statement = m_statements[index];
        statement.isBookkeeping = statement.isBookkeeping ||
                                  (text.opcode == "mov" && statement.after.empty() && text.operands.size() == 2 &&
                                   text.operands[1].name.starts_with('%') && !contains(text.operands[1].name, ".") &&
                                   !m_variablesByName.contains(text.operands[1].name));
        if (statement.isBookkeeping)
            return;
        // A parameter is loaded once, into a register that the debug information does not name.
        if (text.opcode == "ld" && text.operands.size() == 2) {
            if (const auto parameter = m_variablesByName.find(text.operands[1].name);
                parameter != m_variablesByName.end() &&
                m_source.variables[parameter->second].storage == SourceVariable::Storage::Global &&
                text.modifiers.front() == "param") {
                m_variablesByName.emplace(text.operands[0].name, parameter->second);
                return;
            }
        }
        for (const ptx::Operand& operand : std::span(text.operands).subspan(setsFirstOperand(text) ? 1 : 0)) {
            forEachName(operand, [&](const std::string& name) {
                for (auto [each, last] = m_variablesByName.equal_range(name); each != last && name.starts_with('%');
                     ++each)
                    statement.reads.push_back(each->second);
            });
        }
    }

    std::optional<std::uint32_t> variableAddressedBy(const ptx::Instruction& text) {
        if (text.opcode == "add" && text.operands.size() == 3 && text.operands[1].name.starts_with("%SP") &&
            text.operands[2].kind == ptx::Operand::Kind::Integer) {
            const auto local = m_frameVariables.find(text.operands[2].bits);
            return local != m_frameVariables.end() ? std::optional(local->second) : std::nullopt;
        }
        if ((text.opcode != "mov" && text.opcode != "cvta") || text.operands.size() != 2 ||
            text.operands[1].name.empty() || text.operands[1].name.starts_with('%') || text.operands[1].bits != 0)
            return std::nullopt;
        if (const auto own = m_variablesByName.find(text.operands[1].name); own != m_variablesByName.end())
            return own->second;
        return m_builder.program().describeVariable(text.operands[1].name);
    }

    FunctionBuilder& m_builder;
    SourceInfo& m_source;
    std::uint32_t m_firstScope;
    std::vector<const ptx::Instruction*> m_code;
    std::span<SourceStatement> m_statements;
    std::unordered_map<std::string_view, std::size_t> m_labels; ///< With the instruction that follows each.
    std::unordered_map<std::string_view, std::vector<std::size_t>> m_writers;
    VariablesByName m_variablesByName;
    std::unordered_map<std::uint64_t, std::uint32_t> m_frameVariables; ///< By offset.
};

} // namespace

void describeFunction(FunctionBuilder& builder, const ptx::Function& text, DebugFunction described,
                      std::uint32_t firstStatement) {
    FunctionDescriber(builder, text, firstStatement).describe(std::move(described));
}

std::uint32_t addPlacedVariable(SourceInfo& source, DebugVariable variable, const Placed& placed) {
    const bool isShared = placed.space == ptx::Space::Shared;
    source.variables.push_back({std::move(variable.name), std::move(variable.type), variable.line, variable.scope,
                                isShared ? SourceVariable::Storage::Shared : SourceVariable::Storage::Global,
                                isShared ? addresses::sharedArrayOfTag(placed.sharedTag) : placed.address});
    return static_cast<std::uint32_t>(source.variables.size() - 1);
}

} // namespace kp::sim
