#pragma once

#include "core/device/result_keeper.h"
#include <QString>

namespace kp::ui {

/// What a view is to show of a buffer: one layer, or another one set against After.
struct ShownBuffer {
    std::size_t index = 0;
    BufferSpec spec;
    std::vector<BufferLayer> layers{BufferLayer::After};
    std::optional<std::size_t> lane;   ///< Without one, an image has them all and other views the first.
    std::vector<Allowance> allowances; ///< Of the buffer's check, where it has one.

    /// Cells with the one lane that is shown. A `width` of 0 follows the buffer's shape.
    PictureLayout cells(std::uint64_t width = 0) const;
    bool isDifference() const {
        return layers.front() == BufferLayer::Change || layers.front() == BufferLayer::Deviation;
    }
};

QString layerName(BufferLayer layer);
/// With no more digits than the type holds.
QString valueText(double value, Scalar scalar);

} // namespace kp::ui
