#pragma once

#include "core/sim/exec/instruction.h"

namespace kp::sim {

enum class VectorLevel { Portable, Avx2 };

/// The best that this processor has.
VectorLevel bestVectorLevel();

/// A handler, compiled for each VectorLevel. Both must give the same bits.
struct Routine {
    Handler portable = nullptr;
    Handler avx2 = nullptr;
    Effect effect = Effect::Unknown;
    /// The width of its result, for one that sets idle lanes too, and so needs keepingIdleLanes() round it; else 0.
    std::uint8_t unmaskedBytes = 0;
};

/// For a handler that vector instructions would not speed up, or that is rare.
constexpr Routine plain(Handler handler) {
    return {handler, handler};
}

constexpr Routine withEffect(Effect effect, Routine routine) {
    return {routine.portable, routine.avx2, effect};
}

constexpr Routine computing(Routine routine, std::uint8_t unmaskedBytes = 0) {
    return {routine.portable, routine.avx2, Effect::Computes, unmaskedBytes};
}

/// Runs the step's own handler, and then puts back what the idle lanes of its result held.
Routine keepingIdleLanes(unsigned resultBytes);

#ifdef __x86_64__
/// Flattening compiles the body, and all that it calls in its own file, again for the wider instructions.
template <Handler Body>
[[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]] void withAvx2(Warp& warp,
                                                                                   const Instruction& step) {
    Body(warp, step);
}

template <Handler Body>
inline constexpr Routine vectorised{Body, withAvx2<Body>};
#else
template <Handler Body>
inline constexpr Routine vectorised{Body, Body};
#endif

} // namespace kp::sim
