#include "core/sim/decode/function_builder.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/decode/source_description.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/memory.h"
#include "core/sim/instructions/control.h"
#include "core/sim/instructions/not_finite.h"
#include "core/sim/instructions/opcodes.h"

namespace kp::sim {
namespace {

/// A GPU's own limit for a thread.
constexpr std::uint64_t mostFrameBytes = 512U << 10U;

} // namespace

FunctionBuilder::FunctionBuilder(ProgramBuilder& program, const ptx::Function& text, std::uint32_t index)
    : m_program(program), m_text(text), m_index(index), m_function{.name = text.name, .isDefined = true},
      m_tags(text, program.module()) {
    m_function.framePointer = newRegister(b64Type);
    if (program.options().isChecked)
        m_accessUses = findAccessUses(text);
}

Function FunctionBuilder::build() {
    declareLabels();
    m_open = {0};
    isKernel() ? declareKernelParameters() : declareParameters();
    std::optional<DebugFunction> described = m_lastSite ? m_program.debugInfoOf(m_text) : std::nullopt;
    std::vector<SourceStatement>& statements = m_program.program().source.statements;
    const auto firstStatement = static_cast<std::uint32_t>(statements.size());
    std::size_t scopesOpened = 1;
    for (const ptx::Statement& statement : m_text.body) {
        if (const auto* text = std::get_if<ptx::Instruction>(&statement)) {
            if (described) {
                m_statement = static_cast<std::uint32_t>(statements.size());
                statements.emplace_back();
            }
            updateTags(*text);
            decode(*text, true);
        } else if (const auto* variable = std::get_if<ptx::Variable>(&statement)) {
            declare(*variable);
        } else if (const auto* label = std::get_if<ptx::Label>(&statement)) {
            m_layout.place(*labelNamed(label->name));
        } else if (std::holds_alternative<ptx::OpenScope>(statement)) {
            m_open.push_back(scopesOpened++);
        } else if (std::holds_alternative<ptx::CloseScope>(statement)) {
            m_open.pop_back();
        }
    }
    decode({.opcode = "ret"}, false);
    if (described)
        describeFunction(*this, m_text, std::move(*described), firstStatement);
    m_function.entry = m_layout.appendTo(m_program.program(), m_program.handlerOf(jumpRoutine()));
    return std::move(m_function);
}

/// Labels can be used before they are placed, so each scope learns its own first.
void FunctionBuilder::declareLabels() {
    m_scopes.emplace_back();
    m_open = {0};
    for (const ptx::Statement& statement : m_text.body) {
        Scope& scope = m_scopes[m_open.back()];
        if (const auto* label = std::get_if<ptx::Label>(&statement)) {
            scope.labels[label->name] = m_layout.newLabel();
        } else if (const auto* targets = std::get_if<ptx::BranchTargets>(&statement)) {
            scope.branchTargets[targets->name] = targets;
        } else if (const auto* text = std::get_if<ptx::Instruction>(&statement)) {
            if ((text->opcode == "mov" || text->opcode == "cvta") && text->operands.size() == 2)
                m_namesWithAddressTaken.insert(text->operands[1].name);
            if (text->opcode == "atom" && !text->operands.empty())
                m_mentionsOfAtomicResults[text->operands.front().name] = 0;
            if (!m_lastSite)
                m_lastSite = m_program.sites().userSite(text->location);
        } else if (std::holds_alternative<ptx::OpenScope>(statement)) {
            m_open.push_back(m_scopes.size());
            m_scopes.emplace_back();
        } else if (std::holds_alternative<ptx::CloseScope>(statement)) {
            m_open.pop_back();
        }
    }
    for (const ptx::Statement& statement : m_text.body) {
        if (const auto* text = std::get_if<ptx::Instruction>(&statement);
            text != nullptr && !m_mentionsOfAtomicResults.empty()) {
            for (const ptx::Operand& operand : text->operands)
                countMentions(operand);
        }
    }
}

void FunctionBuilder::countMentions(const ptx::Operand& operand) {
    if (const auto result = m_mentionsOfAtomicResults.find(operand.name); result != m_mentionsOfAtomicResults.end())
        ++result->second;
    for (const ptx::Operand& part : operand.parts)
        countMentions(part);
}

bool FunctionBuilder::isAtomicResultRead(const std::string& name) const {
    const auto result = m_mentionsOfAtomicResults.find(name);
    return result == m_mentionsOfAtomicResults.end() || result->second > 1;
}

void FunctionBuilder::declareKernelParameters() {
    std::uint64_t end = 0;
    for (const ptx::Variable& parameter : m_text.parameters) {
        const std::uint64_t offset = alignedUp(end, std::max(parameter.alignment, 1U));
        end = offset + parameter.bytes;
        m_program.program().parameters.push_back({offset, parameter.bytes});
        m_scopes[0].symbols[parameter.name] =
            Placed{ptx::Space::Constant, addresses::ofRegion(ParameterRegion) + offset};
    }
}

/// A parameter whose address is taken lives in the frame, to which the function first copies it.
void FunctionBuilder::declareParameters() {
    auto& symbols = m_scopes[0].symbols;
    for (const ptx::Variable& result : m_text.results)
        symbols[result.name] = m_function.results.emplace_back(newSlots(result));
    for (const ptx::Variable& parameter : m_text.parameters) {
        const ParameterSlots slots = m_function.parameters.emplace_back(newSlots(parameter));
        symbols[parameter.name] = slots;
        if (!m_namesWithAddressTaken.contains(parameter.name))
            continue;
        symbols[parameter.name] = newFrameVariable(parameter);
        const std::string hiddenName = "the word to copy";
        for (std::uint32_t word = 0; word < slots.words; ++word) {
            symbols[hiddenName] = RegisterSymbol{slots.word(word), b32Type};
            const ptx::Operand address{ptx::Operand::Kind::Address, parameter.name, std::uint64_t{word} * 4};
            decode({.opcode = "st", .modifiers = {"local", "b32"}, .operands = {address, {.name = hiddenName}}}, false);
        }
    }
}

void FunctionBuilder::declare(const ptx::Variable& variable) {
    Scope& scope = m_scopes[m_open.back()];
    switch (variable.space) {
    case ptx::Space::Register:
        (variable.rangeCount > 0 ? scope.ranges : scope.registers)[variable.name] = &variable;
        break;
    case ptx::Space::Parameter:
        scope.symbols[variable.name] = newSlots(variable);
        break;
    case ptx::Space::Local:
        scope.symbols[variable.name] = newFrameVariable(variable);
        break;
    default:
        scope.symbols[variable.name] = m_program.place(variable);
    }
}

Operand FunctionBuilder::newRegister(ptx::Type type) {
    const bool isPredicate = type.kind == ptx::TypeKind::Predicate;
    return (isPredicate ? m_function.predicates : m_function.values).emplace_back(m_program.newRegister(type));
}

ParameterSlots FunctionBuilder::newSlots(const ptx::Variable& variable) {
    ParameterSlots slots{newRegister(b32Type).offset, 1};
    for (; std::uint64_t{slots.words} * 4 < variable.bytes; ++slots.words)
        newRegister(b32Type);
    return slots;
}

FrameSymbol FunctionBuilder::newFrameVariable(const ptx::Variable& variable) {
    const std::uint32_t alignment = std::max(variable.alignment, 4U);
    const std::uint64_t offset = alignedUp(m_function.frameBytes, alignment);
    const std::uint64_t bytes = variable.space == ptx::Space::Parameter ? alignedUp(variable.bytes, 4) : variable.bytes;
    if (offset + bytes > mostFrameBytes || alignment > mostFrameBytes)
        throw badInput("The local variables of {} are over the limit of {}.", m_text.name, formatBytes(mostFrameBytes));
    m_function.frameBytes = static_cast<std::uint32_t>(offset + bytes);
    m_function.frameAlignment = std::max(m_function.frameAlignment, alignment);
    return {static_cast<std::uint32_t>(offset)};
}

const ptx::Variable* FunctionBuilder::registerDeclaration(const Scope& scope, std::string_view name) {
    if (const auto single = scope.registers.find(name); single != scope.registers.end())
        return single->second;
    for (std::size_t digits = name.size(); digits > 0 && isDigit(name[digits - 1]); --digits) {
        const auto range = scope.ranges.find(name.substr(0, digits - 1));
        if (range != scope.ranges.end() && parseUnsigned(name.substr(digits - 1)) < range->second->rangeCount)
            return range->second;
    }
    return nullptr;
}

std::optional<Symbol> FunctionBuilder::lookUp(const std::string& name) {
    for (std::size_t level = m_open.size(); level-- > 0;) {
        Scope& scope = m_scopes[m_open[level]];
        if (const auto known = scope.symbols.find(name); known != scope.symbols.end())
            return known->second;
        if (const std::size_t mark = name.find(halfMark); mark != std::string::npos) {
            if (const ptx::Variable* whole = registerDeclaration(scope, std::string_view(name).substr(0, mark));
                whole != nullptr && whole->type.bits == 128)
                return scope.symbols[name] = RegisterSymbol{newRegister(b64Type), b64Type};
        }
        if (const ptx::Variable* declared = registerDeclaration(scope, name)) {
            if (declared->vectorLength != 1 || declared->type.bits > 64)
                return std::nullopt;
            const Operand place = m_function.registers.emplace_back(name, newRegister(declared->type)).second;
            return scope.symbols[name] = RegisterSymbol{place, declared->type};
        }
    }
    if (const auto placed = m_program.placeNamed(name))
        return *placed;
    return std::nullopt;
}

std::optional<Symbol> FunctionBuilder::lookUpKnown(const std::string& name) const {
    for (const Scope& scope : m_scopes) {
        if (const auto known = scope.symbols.find(name); known != scope.symbols.end())
            return known->second;
    }
    return m_program.placeOf(name);
}

/// A literal, or the name of a register that no PTX can spell.
ptx::Operand FunctionBuilder::tagOperandOf(const std::string& name) {
    const SharedTags::Tag tag = m_tags.of(name);
    if (tag.kind == SharedTags::Tag::Varying) {
        ptx::Operand holder{.name = "the tag of " + name};
        if (!m_scopes[0].symbols.contains(holder.name))
            m_scopes[0].symbols[holder.name] = RegisterSymbol{newRegister(b64Type), b64Type};
        return holder;
    }
    const auto symbol = tag.kind == SharedTags::Tag::Array ? lookUp(std::string(tag.array)) : std::nullopt;
    const Placed* array = symbol ? std::get_if<Placed>(&*symbol) : nullptr;
    return {.kind = ptx::Operand::Kind::Integer, .bits = array != nullptr ? array->sharedTag : 0};
}

Operand FunctionBuilder::sharedTagOf(const std::string& name) {
    const ptx::Operand tag = tagOperandOf(name);
    return tag.name.empty() ? m_program.constant(tag.bits, b64Type)
                            : std::get<RegisterSymbol>(m_scopes[0].symbols.at(tag.name)).operand;
}

/// Comes before the instruction, which may overwrite what it reads.
void FunctionBuilder::updateTags(const ptx::Instruction& text) {
    const auto literal = [](std::uint64_t bits) {
        return ptx::Operand{.kind = ptx::Operand::Kind::Integer, .bits = bits};
    };
    const auto emit = [&](const char* opcode, const char* type, std::vector<ptx::Operand> operands) {
        decode({text.guard, opcode, {type}, std::move(operands), text.location, text.ptxLine}, false);
    };
    for (const std::string_view name : m_tags.varyingResultsOf(text)) {
        const ptx::Operand tag = tagOperandOf(std::string(name));
        const std::vector<const ptx::Operand*> carriers = m_tags.carriersOf(text);
        if (SharedTags::isConversionToShared(text)) {
            emit("and", "b64", {tag, text.operands[1], literal(UINT64_MAX << addresses::slotShift)});
            emit("sub", "u64", {tag, tag, literal(addresses::SharedSlot << addresses::slotShift)});
        } else if (carriers.size() == 2) {
            emit("selp", "b64",
                 {tag, tagOperandOf(carriers[0]->name), tagOperandOf(carriers[1]->name), text.operands[3]});
        } else if (carriers.empty() || carriers.front()->name != name) {
            emit("mov", "b64", {tag, carriers.empty() ? literal(0) : tagOperandOf(carriers.front()->name)});
        }
    }
}

Operand FunctionBuilder::temporary(unsigned number, ptx::Type type) {
    const unsigned width = type.kind == ptx::TypeKind::Predicate ? 1 : (type.bits > 32 ? 64 : 32);
    const auto [known, isNew] = m_temporaries.try_emplace({number, width});
    if (isNew)
        known->second = m_program.newRegister(type);
    return known->second;
}

AccessUse FunctionBuilder::useOf(const ptx::Instruction& load) const {
    const auto found = m_accessUses.find(&load);
    return found != m_accessUses.end() ? found->second : AccessUse();
}

std::optional<LabelId> FunctionBuilder::labelNamed(const std::string& name) const {
    for (std::size_t level = m_open.size(); level-- > 0;) {
        const Scope& scope = m_scopes[m_open[level]];
        if (const auto found = scope.labels.find(name); found != scope.labels.end())
            return found->second;
    }
    return std::nullopt;
}

std::optional<std::vector<LabelId>> FunctionBuilder::branchTargetsNamed(const std::string& name) const {
    for (std::size_t level = m_open.size(); level-- > 0;) {
        const Scope& scope = m_scopes[m_open[level]];
        const auto found = scope.branchTargets.find(name);
        if (found == scope.branchTargets.end())
            continue;
        std::vector<LabelId> labels;
        for (const std::string& target : found->second->labels) {
            const auto label = labelNamed(target);
            if (!label)
                return std::nullopt;
            labels.push_back(*label);
        }
        return labels;
    }
    return std::nullopt;
}

void FunctionBuilder::decode(const ptx::Instruction& text, bool isCounted) {
    std::vector<Instruction> steps;
    try {
        Decoder decoder(*this, text);
        if (m_program.options().tracesNotFinite)
            decodeAndTrace(decoder);
        else
            decodeInstruction(decoder);
        steps = decoder.finish();
    } catch (const Refusal& refusal) {
        m_ending.reset();
        steps = {refusalStep(*this, text, refusal)};
    }
    attribute(text, steps);
    if (!steps.empty()) {
        steps.front().isCounted = isCounted;
        steps.back().endsStatement = isCounted;
    }
    m_layout.append(std::move(steps), std::exchange(m_ending, std::nullopt));
}

/// Code without a line, as where the optimiser has merged two, goes to the line before it.
void FunctionBuilder::attribute(const ptx::Instruction& text, std::span<Instruction> steps) {
    SiteTable& sites = m_program.sites();
    // These mostly stand in small wrappers, whose own line does not tell one use from another.
    const bool isWrapped =
        isAmong(text.opcode, {"mbarrier", "wgmma"}) || std::ranges::count(text.modifiers, "bulk") > 0;
    const std::optional<Site> site = sites.userSite(text.location, isWrapped);
    if (site)
        m_lastSite = site;
    const bool isSpeculative = sites.isSpeculative(text.location);
    const std::uint32_t opcode = m_program.opcodeOf(text);
    for (Instruction& step : steps) {
        step.opcode = opcode;
        step.statement = m_statement;
        step.hasOwnLine = site.value_or(0) != 0;
        step.borrowsSite = !m_lastSite && !isKernel();
        step.site = m_lastSite || step.borrowsSite ? m_lastSite.value_or(0) : sites.anySite(text.location);
        step.isSpeculative = isSpeculative;
    }
}

} // namespace kp::sim
