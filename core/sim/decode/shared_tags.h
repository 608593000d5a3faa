#pragma once

#include "core/sim/decode/linked_module.h"

#include <unordered_set>

namespace kp::sim {

/// Which shared array each register of a function points into, so that an index that runs into the next array is still
/// out of bounds. Mostly that is one array, known before the kernel runs. Where it is not, as for pointers that are
/// swapped, a second register carries the array's tag. An address that went through memory, a call or unusual
/// arithmetic has no tag, and belongs to the array that it lies in.
///
/// Registers are told apart by name alone, and the order of instructions is ignored.
class SharedTags {
public:
    struct Tag {
        enum Kind {
            Unset,
            None,    ///< It is made from no shared address.
            Array,   ///< Always of `array`.
            Varying, ///< A register of its own carries the tag.
            Lost,    ///< It depends on a shared address in a way that is not followed.
        };
        Kind kind = Unset;
        std::string_view array;

        bool operator==(const Tag&) const = default;
    };

    SharedTags(const ptx::Function& function, const LinkedModule& module);

    /// Of a register or a variable.
    Tag of(std::string_view name) const;
    /// The registers that an instruction sets and whose tags vary.
    std::vector<std::string_view> varyingResultsOf(const ptx::Instruction& text) const;
    /// The operands that the result takes its tag from: none, one, or the two that a selp chooses between.
    std::vector<const ptx::Operand*> carriersOf(const ptx::Instruction& text) const;
    static bool isConversionToShared(const ptx::Instruction& text);

private:
    Tag resultOf(const ptx::Instruction& text) const;
    Tag ofAny(const ptx::Operand& operand) const;

    std::unordered_set<std::string_view> m_arrays;
    std::unordered_map<std::string_view, Tag> m_registers;
};

} // namespace kp::sim
