#include "ui/playground/buffers/shown_buffer.h"

#include "ui/kit/qt_text.h"
#include <QObject>

namespace kp::ui {

PictureLayout ShownBuffer::cells(std::uint64_t width) const {
    PictureLayout layout = PictureLayout::ofElements(spec, width);
    if (!layout.lanes.empty())
        layout.lanes = {Lane(layout.lanes.at(lane.value_or(0)))};
    return layout;
}

QString layerName(BufferLayer layer) {
    const std::array names{QObject::tr("After"), QObject::tr("Before"), QObject::tr("Change"), QObject::tr("Expected"),
                           QObject::tr("Deviation")};
    return names.at(static_cast<std::size_t>(layer));
}

QString valueText(double value, Scalar scalar) {
    if (!isFloating(scalar))
        return toQt(fmt::format("{:.0f}", value));
    return toQt(sizeOf(scalar) <= sizeof(float) ? fmt::format("{}", static_cast<float>(value))
                                                : fmt::format("{}", value));
}

} // namespace kp::ui
