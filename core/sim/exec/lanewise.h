#pragma once

#include "core/sim/exec/routine.h"
#include "core/sim/exec/warp.h"

#include <utility>

namespace kp::sim {

/// The instruction's `mode`, as an argument of a lanewise function. It takes up no operand, and must come last.
struct Mode {
    std::uint32_t bits = 0;
};

namespace detail {

template <typename T>
class Source {
public:
    Source(const Warp& warp, const Instruction& step, std::size_t operand)
        : m_values(warp.registers.read<T>(step.operands[operand])) {}
    T operator[](unsigned lane) const { return static_cast<T>(m_values[lane]); }

private:
    const Lanes<Slot<T>>& m_values;
};

template <>
class Source<bool> {
public:
    Source(const Warp& warp, const Instruction& step, std::size_t operand)
        : m_lanes(warp.registers.predicate(step.operands[operand])) {}
    bool operator[](unsigned lane) const { return (m_lanes & laneBits[lane]) != 0; }

private:
    LaneMask m_lanes;
};

template <>
class Source<Mode> {
public:
    Source(const Warp& /*warp*/, const Instruction& step, std::size_t /*operand*/) : m_mode{step.mode} {}
    Mode operator[](unsigned /*lane*/) const { return m_mode; }

private:
    Mode m_mode;
};

template <auto Function, typename Result, typename... Sources>
void applyToLanes(Warp& warp, const Operand& destination, const Sources... sources) {
    if constexpr (std::is_same_v<Result, bool>) {
        const LaneMask values = lanesWhere([&](unsigned lane) { return Function(sources[lane]...); });
        warp.registers.setPredicate(destination, warp.active, values);
    } else {
        Lanes<Slot<Result>>& values = warp.registers.slots<Result>(destination);
// The destination is either a source itself or apart from it, so no lane depends on another.
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            values[lane] = Function(sources[lane]...); // NOLINT(bugprone-signed-char-misuse): s8 is a number.
    }
}

template <auto Function, typename Result, typename... Arguments, std::size_t... Index>
void applyToOperands(Warp& warp, const Instruction& step, Result (* /*signature*/)(Arguments...),
                     std::index_sequence<Index...> /*positions*/) {
    applyToLanes<Function, Result>(warp, step.operands[0], Source<Arguments>(warp, step, Index + 1)...);
}

template <typename Result, typename... Arguments>
constexpr auto positionsOf(Result (* /*signature*/)(Arguments...)) {
    return std::index_sequence_for<Arguments...>();
}

template <typename Result, typename... Arguments>
constexpr std::uint8_t unmaskedBytesOf(Result (* /*signature*/)(Arguments...)) {
    return std::is_same_v<Result, bool> ? 0 : sizeof(Slot<Result>);
}

template <auto Function>
void applyLanewise(Warp& warp, const Instruction& step) {
    applyToOperands<Function>(warp, step, Function, positionsOf(Function));
}

} // namespace detail

/// `operands[0] = Function(operands[1], ...)` in each active lane. The function's own types say how the operands are
/// read; `bool` is a predicate. It is called for idle lanes too, with any bits at all, so it must never trap.
template <auto Function>
inline constexpr Routine lanewise = computing(vectorised<detail::applyLanewise<Function>>,
                                              detail::unmaskedBytesOf(Function));

/// The same, compiled once, for a function that is rare or that no vector instruction helps.
template <auto Function>
inline constexpr Routine lanewiseScalar = computing(plain(detail::applyLanewise<Function>),
                                                    detail::unmaskedBytesOf(Function));

} // namespace kp::sim
