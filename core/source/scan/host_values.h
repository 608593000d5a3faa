#pragma once

#include "core/source/scan/constant_expression.h"
#include "core/source/scan/host_types.h"
#include "core/types/kernel.h"

namespace kp::scan {

/// Works out the numbers in host code that are the same on every run: constants, and variables that are given one
/// value and never changed. Anything else gives nothing.
class HostValues {
public:
    explicit HostValues(const HostScope& scope) : m_scope(scope), m_code(scope.code()), m_types(scope) {}

    std::optional<Constant> valueOf(const Expression& expression, int depth = 0) const;
    /// Of a dim3, or of a number that stands for one.
    std::optional<Dim3> extentOf(const Expression& expression, int depth = 0) const;
    /// What cudaMalloc, or one of its kin, allocated for the pointer.
    std::optional<std::uint64_t> bytesBehind(const Expression& pointer, int depth = 0) const;

private:
    std::optional<Constant> operandAt(Index& at, const FramePointer& frame, int depth) const;
    std::optional<Constant> resultOf(const Call& call, const FramePointer& frame, int depth) const;
    std::optional<Constant> valueOfVariable(const Variable& variable, Index usedAt, int depth) const;
    std::optional<Constant> sizeOf(const Expression& type) const;
    std::optional<Dim3> extentOfVariable(const Variable& variable, Index usedAt, int depth) const;
    std::optional<Dim3> extentOfList(const Expression& list, int depth) const;
    std::optional<Range> assignedAt(Index equals, const Variable& variable, Index usedAt) const;
    std::optional<ArithmeticType> arithmeticType(const Expression& type) const;

    const HostScope& m_scope;
    const Code& m_code;
    HostTypes m_types;
};

} // namespace kp::scan
