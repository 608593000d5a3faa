#pragma once

#include <cstdint>

namespace kp {

/// The first four are in the order of PTX's .rn, .rz, .rm and .rp.
enum class Rounding : std::uint8_t { NearestEven, TowardZero, Down, Up, NearestAway };

/// What a format does with its highest exponent.
enum class Specials : std::uint8_t {
    InfinityAndNan,
    NanOnly, ///< It holds numbers, but for the one pattern of all ones.
    None,
};

/// A binary floating format with a sign and subnormals. Values are bit patterns, in the low bits.
struct FloatFormat {
    unsigned exponentBits = 8;
    unsigned fractionBits = 23;
    Specials specials = Specials::InfinityAndNan;

    constexpr unsigned width() const { return 1 + exponentBits + fractionBits; }
    constexpr int lowestExponent() const { return 2 - (1 << (exponentBits - 1)); }
    constexpr std::uint64_t signBit() const { return std::uint64_t{1} << (width() - 1); }
    constexpr std::uint64_t infinity() const { return signBit() - (std::uint64_t{1} << fractionBits); }
    constexpr std::uint64_t one() const { return signBit() / 2 - (std::uint64_t{1} << fractionBits); }
    /// The NaN that a GPU makes in every format below double.
    constexpr std::uint64_t canonicalNan() const { return signBit() - 1; }
    constexpr std::uint64_t largest() const {
        if (specials == Specials::InfinityAndNan)
            return infinity() - 1;
        return specials == Specials::NanOnly ? canonicalNan() - 1 : canonicalNan();
    }

    bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat f64Format{11, 52};
inline constexpr FloatFormat f32Format{8, 23};
inline constexpr FloatFormat tf32Format{8, 10};
inline constexpr FloatFormat bf16Format{8, 7};
inline constexpr FloatFormat f16Format{5, 10};
inline constexpr FloatFormat e5m2Format{5, 2};
inline constexpr FloatFormat e4m3Format{4, 3, Specials::NanOnly};
inline constexpr FloatFormat e3m2Format{3, 2, Specials::None};
inline constexpr FloatFormat e2m3Format{2, 3, Specials::None};
inline constexpr FloatFormat e2m1Format{2, 1, Specials::None};

/// Exact. Bits above the format's width are ignored, and a NaN keeps its sign and payload.
double decodeFloat(const FloatFormat& format, std::uint64_t bits);

/// Rounds once. A NaN becomes the canonical one, and a format without infinities saturates.
std::uint64_t encodeFloat(const FloatFormat& format, double value, Rounding rounding);
std::uint64_t encodeInteger(const FloatFormat& format, bool isNegative, std::uint64_t magnitude, Rounding rounding);

} // namespace kp
