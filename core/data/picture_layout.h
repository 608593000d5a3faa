#pragma once

#include "core/base/members.h"
#include "core/data/buffer_spec.h"

namespace kp {

/// A buffer's bytes, seen as rows of cells. The last row may be short.
struct PictureLayout {
    std::uint64_t columns = 0;
    std::uint64_t cells = 0;
    std::uint64_t cellBytes = 1;
    std::vector<Lane> lanes; ///< Within a cell.

    std::uint64_t rows() const { return columns == 0 ? 0 : (cells + columns - 1) / columns; }

    /// Each element is a cell, and the last dimension is a row. A buffer of one dimension is folded into a square,
    /// unless `width` is given.
    static PictureLayout ofElements(const BufferSpec& buffer, std::uint64_t width = 0);
    /// The same, but with at most four lanes, and a last dimension of 3 or 4 after two others gives the channels.
    static PictureLayout ofPixels(const BufferSpec& buffer, std::uint64_t width = 0);

    bool operator==(const PictureLayout&) const = default;
};
KP_MEMBERS(PictureLayout, columns, cells, cellBytes, lanes)

/// The values that are black and white: 0 to 1 for fractions, 0 to 255 where they fit, and else their own range.
struct Shades {
    double black = 0;
    double white = 255;
    bool isStretched = false;

    static Shades of(Scalar scalar, double lowest, double highest);
};

} // namespace kp
