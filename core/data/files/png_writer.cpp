#include "core/data/files/png_writer.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/image.h"
#include "core/data/lane_values.h"
#include "core/data/picture_layout.h"

#include <algorithm>
#include <cmath>

namespace kp {

void requirePicture(const BufferSpec& spec) {
    const PictureLayout layout = PictureLayout::ofPixels(spec);
    if (spec.shape.size() < 2 || layout.cells == 0) {
        throw badInput("Cannot save {} as a picture: it is {}. Give it rows and columns, as in zeros(height, width).",
                       spec.name, spec.description());
    }
    if (spec.element.lanes.size() > 4)
        throw badInput("Cannot save {} as a picture: {} has more than four numbers.", spec.name, spec.element.name);
    requireFewEnoughPixels(layout.columns, layout.rows());
}

std::string savePng(const BufferSpec& spec, const ElementReader& read, AtomicFile& output) {
    const PictureLayout layout = PictureLayout::ofPixels(spec);
    const std::uint64_t elementsPerRow = layout.columns * layout.cellBytes / spec.element.size;
    std::vector<double> values;
    // Calls `use(first cell, lane)` with `values` holding that lane of some rows.
    const auto forEachRun = [&](const auto& use) {
        const std::uint64_t rowsAtOnce = std::max<std::uint64_t>(1, (4U << 20U) / (elementsPerRow * spec.element.size));
        for (std::uint64_t row = 0; row < layout.rows(); row += rowsAtOnce) {
            const std::uint64_t rows = std::min(rowsAtOnce, layout.rows() - row);
            const Bytes bytes = read(row * elementsPerRow, rows * elementsPerRow);
            values.resize(rows * layout.columns);
            for (std::size_t lane = 0; lane < layout.lanes.size(); ++lane) {
                loadLane(bytes.data(), layout.cellBytes, layout.lanes[lane], values);
                use(row * layout.columns, lane);
            }
        }
    };

    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
    std::uint64_t notFinite = 0;
    forEachRun([&](std::uint64_t /*first*/, std::size_t /*lane*/) {
        for (const double value : values) {
            notFinite += std::isfinite(value) ? 0 : 1;
            lowest = std::isfinite(value) ? std::min(lowest, value) : lowest;
            highest = std::isfinite(value) ? std::max(highest, value) : highest;
        }
    });

    const Scalar scalar = layout.lanes.front().scalar;
    const Shades shades = Shades::of(scalar, lowest, highest);
    Image image{static_cast<std::uint32_t>(layout.columns), static_cast<std::uint32_t>(layout.rows()),
                static_cast<unsigned>(layout.lanes.size()), scalar == Scalar::U16 ? 2U : 1U};
    image.pixels.resize(image.rowBytes() * image.height);
    const double white = image.channelBytes == 1 ? UINT8_MAX : UINT16_MAX;
    forEachRun([&](std::uint64_t first, std::size_t lane) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            const double share = (values[index] - shades.black) / (shades.white - shades.black);
            const long level = std::lround(std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0) * white);
            std::memcpy(&image.pixels[((first + index) * image.channels + lane) * image.channelBytes], &level,
                        image.channelBytes);
        }
    });
    output.write(encodePng(image));

    std::vector<std::string> remarks;
    if (shades.isStretched)
        remarks.push_back(fmt::format("In the picture of {}, black is {:g} and white is {:g}.", spec.name, shades.black,
                                      shades.white));
    if (notFinite > 0)
        remarks.push_back(fmt::format("A picture cannot hold NaN or infinity, of which {} has {}.", spec.name,
                                      groupDigits(notFinite)));
    return join(remarks, " ");
}

} // namespace kp
