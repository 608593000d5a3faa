#pragma once

#include "core/source/scan/host_scope.h"

namespace kp::scan {

/// A value in host code: an expression, or one side of the dim3 that it is or stands for.
struct Operand {
    Range range; ///< Empty for a side that a dim3 leaves at 1.
    FramePointer frame;
    std::optional<std::size_t> axis;
};

/// Where a variable or a template parameter has its value from, at one of its uses.
struct Definition {
    std::optional<Operand> source;
    bool isCertain = true; ///< Nothing else can have changed it in between.
    std::optional<Variable> variable;
    std::size_t changesBefore = 0;
};

/// Follows the values in host code back to where they come from, one step at a time.
class HostValues {
public:
    explicit HostValues(const HostScope& scope) : m_scope(scope), m_code(scope.code()) {}

    /// Whether the name is that of a dim3.
    bool isExtent(Index at, const FramePointer& frame) const;
    /// Without parentheses, with a side picked from a list, and with `block.x` as a side of `block`.
    Operand plain(Operand operand) const;
    /// Nothing unless the plain operand is a name.
    std::optional<Definition> definitionOf(const Operand& operand) const;
    /// The same for two plain operands that have one value: a variable between two changes, or one place of the text,
    /// such as the body of a macro. Empty for any other.
    std::string identityOf(const Operand& operand) const;

private:
    std::optional<Operand> templateArgumentAt(Index at, const FramePointer& frame) const;
    std::optional<Range> assignedAt(Index change, Index usedAt) const;
    bool comesTooLate(Index change, Index usedAt, Index definingBlock) const;

    const HostScope& m_scope;
    const Code& m_code;
};

} // namespace kp::scan
