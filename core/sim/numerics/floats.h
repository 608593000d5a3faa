#pragma once

#include "core/base/float_format.h"
#include "core/sim/numerics/integers.h"

#include <bit>
#include <cfenv>
#include <cmath>

/// Where a GPU's float and double arithmetic goes beyond IEEE 754. Nothing here branches, so loops over it vectorise.
namespace kp::sim {

inline constexpr float smallestNormalFloat = std::numeric_limits<float>::min();

/// Sets the thread's rounding mode, other than NearestAway, and goes back to NearestEven.
/// The compiler may move arithmetic across it, unless the inputs are loaded and the results stored within its scope.
class ScopedRounding {
public:
    explicit ScopedRounding(Rounding rounding) {
        constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
        std::fesetround(modes[static_cast<unsigned>(rounding)]);
    }
    ~ScopedRounding() { std::fesetround(FE_TONEAREST); }
    ScopedRounding(const ScopedRounding&) = delete;
    ScopedRounding& operator=(const ScopedRounding&) = delete;
};

inline double quieted(double nan) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(nan) | (std::uint64_t{1} << 51U));
}

/// `result`, or if that is a NaN, the one that a GPU makes: for floats always the same.
template <typename... Inputs>
float withGpuNan(float result, Inputs... /*inputs*/) {
    return std::isnan(result) ? std::bit_cast<float>(static_cast<std::uint32_t>(f32Format.canonicalNan())) : result;
}

/// For doubles, the last NaN among the inputs is passed on.
template <typename... Inputs>
double withGpuNan(double result, Inputs... inputs) {
    auto nan = std::bit_cast<double>(f64Format.signBit() | f64Format.infinity());
    ((nan = std::isnan(inputs) ? inputs : nan), ...);
    return std::isnan(result) ? quieted(nan) : result;
}

template <typename T>
T fusedMultiplyAdd(T a, T b, T c) {
    return withGpuNan(std::fma(a, b, c), a, c, b);
}

/// .ftz: a subnormal becomes a zero of its sign.
inline float flushed(float value) {
    return std::fabs(value) < smallestNormalFloat ? std::copysign(0.0F, value) : value;
}

/// .ftz for a result, given the same operation's result at twice the scale. What counts is the value rounded to full
/// precision, so one that only a subnormal's coarser rounding lifts to the smallest normal is flushed too.
inline float flushedResult(float result, float doubled) {
    return std::fabs(doubled) < 2 * smallestNormalFloat ? std::copysign(0.0F, result) : flushed(result);
}

/// .sat: into [+0, 1], where a NaN gives 0.
template <typename T>
T saturated(T value) {
    const T positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

/// .relu: a NaN stays.
template <typename T>
T rectified(T value) {
    return value <= 0 ? 0 : value;
}

/// The greater or lesser. A number wins over a NaN, and -0 is less than +0.
template <typename T, bool IsMaximum>
T extremum(T a, T b) {
    const auto bitsOfA = std::bit_cast<Word<T>>(a);
    const auto bitsOfB = std::bit_cast<Word<T>>(b);
    const T ifEqual = std::bit_cast<T>(IsMaximum ? bitsOfA & bitsOfB : bitsOfA | bitsOfB);
    const T ifDifferent = (IsMaximum ? a > b : a < b) ? a : b;
    const T chosen = a == b ? ifEqual : ifDifferent;
    return withGpuNan(std::isnan(b) ? a : chosen, a, b);
}

/// To a 32-bit integer: toward zero, saturating, and 0 for a NaN.
template <typename T>
T truncatedTo(float value) {
    constexpr auto lowest = static_cast<float>(std::numeric_limits<T>::min());
    constexpr float beyond = std::is_signed_v<T> ? 0x1p31F : 0x1p32F;
    const float raised = value < lowest ? lowest : value;
    const auto result = static_cast<T>(raised < beyond ? raised : 0.0F);
    return value >= beyond ? std::numeric_limits<T>::max() : result;
}

} // namespace kp::sim
