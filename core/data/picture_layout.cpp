#include "core/data/picture_layout.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

std::uint64_t widthOf(std::span<const std::uint64_t> shape, std::uint64_t cells, std::uint64_t wanted) {
    if (wanted != 0)
        return std::min(wanted, std::max<std::uint64_t>(cells, 1));
    if (shape.size() > 1)
        return shape.back();
    const auto side = static_cast<std::uint64_t>(std::ceil(std::sqrt(static_cast<double>(cells))));
    return side * side == cells ? side : std::min(std::bit_ceil(side), cells);
}

} // namespace

PictureLayout PictureLayout::ofElements(const BufferSpec& buffer, std::uint64_t width) {
    const std::uint64_t count = buffer.elementCount();
    return {widthOf(buffer.shape, count, width), count, buffer.element.size, buffer.element.lanes};
}

PictureLayout PictureLayout::ofPixels(const BufferSpec& buffer, std::uint64_t width) {
    PictureLayout layout = ofElements(buffer, width);
    const std::uint64_t channels = buffer.shape.back();
    if (layout.lanes.size() == 1 && buffer.shape.size() >= 3 && (channels == 3 || channels == 4)) {
        const Lane first = layout.lanes.front();
        layout.lanes.clear();
        for (std::uint64_t channel = 0; channel < channels; ++channel)
            layout.lanes.push_back(
                {std::string(1, "rgba"[channel]), first.offset + channel * layout.cellBytes, first.scalar});
        layout.cells /= channels;
        layout.cellBytes *= channels;
        layout.columns = widthOf(std::span(buffer.shape).first(buffer.shape.size() - 1), layout.cells, width);
    }
    layout.lanes.resize(std::min<std::size_t>(layout.lanes.size(), 4));
    return layout;
}

Shades Shades::of(Scalar scalar, double lowest, double highest) {
    // A filter's rounding may leave a value just outside its range.
    constexpr double slack = 1e-3;
    if ((isFloating(scalar) || scalar == Scalar::Bool) && lowest >= -slack && highest <= 1 + slack)
        return {0, 1};
    if (scalar == Scalar::U16)
        return {0, UINT16_MAX};
    if (lowest >= -slack && highest <= UINT8_MAX + slack)
        return {0, UINT8_MAX};
    return {lowest, highest > lowest ? highest : lowest + 1, true};
}

} // namespace kp
