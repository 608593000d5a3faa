#pragma once

#include "core/sim/exec/routine.h"

#include <initializer_list>

namespace kp::sim {

class FunctionBuilder;

inline constexpr ptx::Type predicateType{ptx::TypeKind::Predicate, 1};
inline constexpr ptx::Type b32Type{ptx::TypeKind::Bits, 32};
inline constexpr ptx::Type b64Type{ptx::TypeKind::Bits, 64};

/// A register of 128 bits is kept as two, whose names are its own, this, and 0 or 1. No PTX can spell those.
inline constexpr char halfMark = '/';

/// Thrown by Decoder::refuse(). The instruction then stops the run, with its name and line, if a thread reaches it.
struct Refusal {
    std::string culprit; ///< The operand or function that is not supported, where it is not the instruction.
};

/// Turns one PTX instruction into steps. A modifier that nothing took refuses the instruction, so none is ignored.
/// Every member refuses it too where the text is not as expected, so a family need not count operands.
class Decoder {
public:
    Decoder(FunctionBuilder& function, const ptx::Instruction& text);

    const ptx::Instruction& text() const { return m_text; }
    [[noreturn]] static void refuse() { throw Refusal(); }

    /// Takes the modifier if it is there.
    bool accept(std::string_view modifier);
    /// For an instruction that only tunes, and cannot change a result.
    void acceptAll() { m_isTaken.assign(m_isTaken.size(), true); }
    /// Takes the first untaken modifier that is one of these, and gives its place among them.
    std::optional<unsigned> acceptOneOf(std::initializer_list<std::string_view> modifiers);
    unsigned takeOneOf(std::initializer_list<std::string_view> modifiers);
    /// Takes the first untaken modifier that names a type.
    ptx::Type takeType();

    std::size_t operandCount() const { return m_text.operands.size(); }
    const ptx::Operand& operand(std::size_t index) const;
    /// The parts of {a, b}, or else the operand alone.
    std::span<const ptx::Operand> elements(std::size_t index) const;
    /// The low and the high half of an operand of 128 bits.
    std::array<ptx::Operand, 2> halves(std::size_t index) const;
    /// The value of an operand that must be a literal.
    std::uint32_t integer(std::size_t index) const;

    /// A register, a special register, a literal or an address of a name, in slots as wide as `type` needs.
    Operand source(const ptx::Operand& operand, ptx::Type type);
    /// A register or a sink, in slots as wide as `type` needs. A wider register gets the result extended.
    Operand destination(const ptx::Operand& operand, ptx::Type type);
    /// A register that lasts until the end of this PTX instruction.
    Operand temporary(ptx::Type type);
    Operand constant(std::uint64_t bits, ptx::Type type);
    /// [name+offset] in the given state space.
    Address address(const ptx::Operand& operand, ptx::Space space);

    /// The reference lasts until the next call of any member.
    Instruction& emit(Routine routine, std::vector<Operand> operands, std::uint32_t mode = 0);
    /// For `op d, a, b...`, with one type for each operand.
    Instruction& emitOperation(Routine routine, std::initializer_list<ptx::Type> types, std::uint32_t mode = 0);
    /// Makes the active lanes wait here for the rest of their warp, as `.sync.aligned` instructions do.
    void emitWarpRendezvous();

    /// Emits a step that follows those of the family, and the widening of its results.
    void emitLast(Routine routine, std::vector<Operand> operands, std::uint32_t mode = 0);

    FunctionBuilder& function() { return m_function; }
    /// The steps, once the family has emitted them.
    std::vector<Instruction> finish();

private:
    Instruction stepOf(Routine routine, std::vector<Operand> operands, std::uint32_t mode) const;
    Operand literal(const ptx::Operand& operand, ptx::Type type);
    Operand named(const ptx::Operand& operand, ptx::Type type);
    Operand resized(Operand value, ptx::Type type);
    Operand sum(Operand wideBase, std::uint64_t addend);

    FunctionBuilder& m_function;
    const ptx::Instruction& m_text;
    std::vector<bool> m_isTaken;
    Operand m_guard;
    std::vector<Instruction> m_steps;
    std::vector<Instruction> m_closingSteps;
    unsigned m_temporaries = 0;
};

} // namespace kp::sim
