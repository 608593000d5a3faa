#pragma once

#include <array>
#include <cstdint>

namespace kp {

/// The stops of a heat map as 0xRRGGBB: dark blue through green to yellow, rising evenly in brightness.
inline constexpr std::array<std::uint32_t, 6> risingColors{0x141238, 0x31418C, 0x24799A, 0x25A789, 0x86CF56, 0xF9EA4B};

// No map has these two, so they stand out.
inline constexpr std::uint32_t nanColor = 0xFFFF2BD6;
inline constexpr std::uint32_t infinityColor = 0xFFE60012;

} // namespace kp
