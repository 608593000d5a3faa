#pragma once

#include "core/base/members.h"
#include "core/data/value_source.h"

#include <stop_token>

namespace kp {

/// A rectangle of cells, and the smaller or equal grid of pixels that it is shown in.
struct Viewport {
    std::uint64_t left = 0;
    std::uint64_t top = 0;
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    std::uint32_t pixelsAcross = 0;
    std::uint32_t pixelsDown = 0;
    /// Otherwise only some of a large rectangle is read, which is quick but can miss a lone value.
    bool isExact = true;
    /// Each pixel then has three values for each lane: the lowest and the highest finite one, and the usual one.
    bool wantsRange = false;

    /// Whether a quick look would leave anything out.
    bool isLarge(std::uint64_t cellBytes) const { return width * height * cellBytes > (32U << 20U); }
    bool operator==(const Viewport&) const = default;
};
KP_MEMBERS(Viewport, left, top, width, height, pixelsAcross, pixelsDown, isExact, wantsRange)

/// Row by row, the mean of each lane over each pixel's cells. One NaN or infinity among them makes the pixel so.
/// A pixel past the buffer's end has `noValue`. Throws Error for a rectangle outside the layout, and for a stop.
std::vector<double> makeThumbnail(ValueSource& source, const Viewport& viewport, const std::stop_token& stop);

inline constexpr double noValue = std::numeric_limits<double>::lowest();

} // namespace kp
