#include "core/sim/decode/decoder.h"

#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/lanewise.h"
#include "core/sim/instructions/control.h"
#include "core/sim/instructions/warp.h"

#include <algorithm>

namespace kp::sim {
namespace {

using Kind = ptx::Operand::Kind;

template <typename To, typename From>
To converted(From value) {
    return static_cast<To>(value);
}

std::uint64_t add(std::uint64_t left, std::uint64_t right) {
    return left + right;
}

bool isSet(std::uint32_t value) {
    return value != 0;
}

void copyPredicate(Warp& warp, const Instruction& step) {
    warp.registers.setPredicate(step.operands[0], allLanes, warp.registers.predicate(step.operands[1]));
}

Operand asSource(Operand operand) {
    operand.isSource = true;
    return operand;
}

bool isPredicate(ptx::Type type) {
    return type.kind == ptx::TypeKind::Predicate;
}

Routine widening(ptx::Type from) {
    const bool isSigned = from.kind == ptx::TypeKind::Signed;
    if (from.bits == 8)
        return isSigned ? lanewise<converted<std::int64_t, std::int8_t>>
                        : lanewise<converted<std::uint64_t, std::uint8_t>>;
    if (from.bits == 16)
        return isSigned ? lanewise<converted<std::int64_t, std::int16_t>>
                        : lanewise<converted<std::uint64_t, std::uint16_t>>;
    return isSigned ? lanewise<converted<std::int64_t, std::int32_t>>
                    : lanewise<converted<std::uint64_t, std::uint32_t>>;
}

bool mentions(const ptx::Operand& operand, const std::string& name) {
    return operand.name == name || std::any_of(operand.parts.begin(), operand.parts.end(),
                                               [&](const ptx::Operand& part) { return mentions(part, name); });
}

} // namespace

Decoder::Decoder(FunctionBuilder& function, const ptx::Instruction& text)
    : m_function(function), m_text(text), m_isTaken(text.modifiers.size()) {
    if (!text.guard)
        return;
    m_guard = source(*text.guard, predicateType);
    // An instruction that sets its own guard must not switch off its later steps.
    if (!text.operands.empty() && mentions(text.operands.front(), text.guard->name)) {
        const Operand copy = temporary(predicateType);
        m_steps.push_back({.handler = copyPredicate, .operands = {copy, m_guard}});
        m_guard = copy;
    }
}

bool Decoder::accept(std::string_view modifier) {
    return acceptOneOf({modifier}).has_value();
}

std::optional<unsigned> Decoder::acceptOneOf(std::initializer_list<std::string_view> modifiers) {
    for (std::size_t index = 0; index < m_isTaken.size(); ++index) {
        const auto* const found = std::find(modifiers.begin(), modifiers.end(), m_text.modifiers[index]);
        if (!m_isTaken[index] && found != modifiers.end()) {
            m_isTaken[index] = true;
            return static_cast<unsigned>(found - modifiers.begin());
        }
    }
    return std::nullopt;
}

unsigned Decoder::takeOneOf(std::initializer_list<std::string_view> modifiers) {
    const auto taken = acceptOneOf(modifiers);
    if (!taken)
        refuse();
    return *taken;
}

ptx::Type Decoder::takeType() {
    for (std::size_t index = 0; index < m_isTaken.size(); ++index) {
        if (const auto type = m_isTaken[index] ? std::nullopt : ptx::typeNamed(m_text.modifiers[index])) {
            m_isTaken[index] = true;
            return *type;
        }
    }
    refuse();
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
    if (index >= operandCount())
        refuse();
    return m_text.operands[index];
}

std::span<const ptx::Operand> Decoder::elements(std::size_t index) const {
    const ptx::Operand& whole = operand(index);
    if (whole.kind == Kind::Vector && whole.parts.empty())
        refuse();
    return whole.kind == Kind::Vector ? std::span(whole.parts) : std::span(&whole, 1);
}

std::array<ptx::Operand, 2> Decoder::halves(std::size_t index) const {
    const std::span<const ptx::Operand> parts = elements(index);
    if (parts.size() == 2)
        return {parts[0], parts[1]};
    if (parts.size() != 1)
        refuse();
    return {ptx::Operand{parts[0].kind, parts[0].name + halfMark + '0'},
            ptx::Operand{parts[0].kind, parts[0].name + halfMark + '1'}};
}

std::uint32_t Decoder::integer(std::size_t index) const {
    if (operand(index).kind != Kind::Integer)
        refuse();
    return static_cast<std::uint32_t>(operand(index).bits);
}

Operand Decoder::temporary(ptx::Type type) {
    return m_function.temporary(m_temporaries++, type);
}

Operand Decoder::constant(std::uint64_t bits, ptx::Type type) {
    return m_function.program().constant(bits, type);
}

Operand Decoder::literal(const ptx::Operand& operand, ptx::Type type) {
    const bool isReal = type.kind == ptx::TypeKind::Float && type.packed == 1 && type.bits >= 32;
    if (!isReal || operand.kind == (type.bits == 32 ? Kind::Single : Kind::Double))
        return constant(operand.bits, type);
    double value = std::bit_cast<double>(operand.bits);
    if (operand.kind == Kind::Single)
        value = std::bit_cast<float>(static_cast<std::uint32_t>(operand.bits));
    else if (operand.kind == Kind::Integer)
        value = static_cast<double>(static_cast<std::int64_t>(operand.bits));
    return constant(type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                    : std::bit_cast<std::uint64_t>(value),
                    type);
}

Operand Decoder::resized(Operand value, ptx::Type type) {
    if (value.isWide == (type.bits > 32))
        return value;
    const Operand result = temporary(type);
    emit(value.isWide ? lanewise<converted<std::uint32_t, std::uint64_t>> : widening(b32Type), {result, value});
    return result;
}

Operand Decoder::sum(Operand wideBase, std::uint64_t addend) {
    if (addend == 0)
        return wideBase;
    const Operand result = temporary(b64Type);
    emit(lanewise<add>, {result, wideBase, constant(addend, b64Type)});
    return result;
}

Operand Decoder::named(const ptx::Operand& operand, ptx::Type type) {
    if (isPredicate(type) && operand.name == "%is_explicit_cluster") {
        const Operand result = temporary(type);
        emit(lanewiseScalar<isSet>, {result, m_function.program().specialRegister(operand.name).value()});
        return result;
    }
    const auto symbol = m_function.lookUp(operand.name);
    const auto* const held = symbol ? std::get_if<RegisterSymbol>(&*symbol) : nullptr;
    if (isPredicate(type) != (held != nullptr && isPredicate(held->type)))
        throw Refusal{operand.name};
    if (isPredicate(type))
        return {held->operand.offset, Bank::Registers, false, operand.isNegated};
    if (held != nullptr)
        return resized(operand.bits == 0 ? held->operand : sum(resized(held->operand, b64Type), operand.bits), type);
    if (!symbol) {
        if (const auto special = m_function.program().specialRegister(operand.name))
            return resized(*special, type);
        if (const auto clock = emitClockRead(*this, operand.name))
            return resized(*clock, type);
    } else if (const auto* placed = std::get_if<Placed>(&*symbol)) {
        return constant(placed->address + operand.bits, type);
    } else if (const auto* local = std::get_if<FrameSymbol>(&*symbol)) {
        return resized(sum(m_function.framePointer(), local->offset + operand.bits), type);
    }
    throw Refusal{operand.name};
}

Operand Decoder::source(const ptx::Operand& operand, ptx::Type type) {
    if (type.bits > 64)
        refuse();
    if (operand.kind == Kind::Name)
        return asSource(named(operand, type));
    if (operand.kind == Kind::Vector && operand.parts.size() == 1)
        return source(operand.parts.front(), type);
    if (operand.kind != Kind::Integer && operand.kind != Kind::Single && operand.kind != Kind::Double)
        refuse();
    return literal(operand, type);
}

Operand Decoder::destination(const ptx::Operand& operand, ptx::Type type) {
    if (type.bits > 64)
        refuse();
    if (operand.kind == Kind::Sink)
        return temporary(type);
    if (operand.kind == Kind::Vector && operand.parts.size() == 1)
        return destination(operand.parts.front(), type);
    const auto symbol = operand.kind == Kind::Name ? m_function.lookUp(operand.name) : std::nullopt;
    const auto* const held = symbol ? std::get_if<RegisterSymbol>(&*symbol) : nullptr;
    if (held == nullptr || isPredicate(type) != isPredicate(held->type) || (type.bits > 32 && !held->operand.isWide))
        throw Refusal{operand.name};
    if (held->operand.isWide == (type.bits > 32))
        return held->operand;
    const Operand narrow = temporary(type);
    emitLast(widening(type), {held->operand, narrow});
    return narrow;
}

Address Decoder::address(const ptx::Operand& operand, ptx::Space space) {
    if (operand.kind != Kind::Address || !operand.parts.empty())
        refuse();
    if (space == ptx::Space::Parameter)
        space = m_function.isKernel() ? ptx::Space::Constant : ptx::Space::Local;
    if (operand.name.empty())
        return {space, constant(operand.bits, b64Type), 0, constant(0, b64Type)};
    const auto displacement = static_cast<std::int64_t>(operand.bits);
    const auto symbol = m_function.lookUp(operand.name);
    if (!symbol)
        throw Refusal{operand.name};
    if (const auto* held = std::get_if<RegisterSymbol>(&*symbol); held != nullptr && !isPredicate(held->type))
        return {space, held->operand, displacement, m_function.sharedTagOf(operand.name)};
    if (const auto* placed = std::get_if<Placed>(&*symbol))
        return {placed->space, constant(placed->address, b64Type), displacement, constant(placed->sharedTag, b64Type)};
    if (const auto* local = std::get_if<FrameSymbol>(&*symbol))
        return {ptx::Space::Local, m_function.framePointer(), static_cast<std::int64_t>(operand.bits + local->offset)};
    refuse();
}

Instruction Decoder::stepOf(Routine routine, std::vector<Operand> operands, std::uint32_t mode) const {
    const ProgramBuilder& program = m_function.program();
    return {program.handlerOf(routine),
            m_guard,
            std::move(operands),
            mode,
            routine.effect,
            routine.unmaskedBytes > 0 ? program.handlerOf(keepingIdleLanes(routine.unmaskedBytes)) : nullptr};
}

Instruction& Decoder::emit(Routine routine, std::vector<Operand> operands, std::uint32_t mode) {
    return m_steps.emplace_back(stepOf(routine, std::move(operands), mode));
}

void Decoder::emitLast(Routine routine, std::vector<Operand> operands, std::uint32_t mode) {
    m_closingSteps.push_back(stepOf(routine, std::move(operands), mode));
}

Instruction& Decoder::emitOperation(Routine routine, std::initializer_list<ptx::Type> types, std::uint32_t mode) {
    if (operandCount() != types.size())
        refuse();
    std::vector<Operand> operands;
    for (const ptx::Type type : types) {
        const ptx::Operand& text = operand(operands.size());
        operands.push_back(operands.empty() ? destination(text, type) : source(text, type));
    }
    return emit(routine, std::move(operands), mode);
}

/// The second meeting tells the checks that what the instruction stored is there for the whole warp.
void Decoder::emitWarpRendezvous() {
    const Operand everyLane = constant(allLanes, b32Type);
    emit(rendezvousRoutine(), {everyLane}, static_cast<std::uint32_t>(m_text.ptxLine));
    emitLast(rendezvousRoutine(), {everyLane}, ~static_cast<std::uint32_t>(m_text.ptxLine));
}

std::vector<Instruction> Decoder::finish() {
    if (std::find(m_isTaken.begin(), m_isTaken.end(), false) != m_isTaken.end())
        refuse();
    std::move(m_closingSteps.begin(), m_closingSteps.end(), std::back_inserter(m_steps));
    return std::move(m_steps);
}

} // namespace kp::sim
