#include "ui/playground/buffers/buffer_page.h"

#include "ui/kit/qt_text.h"
#include <QTimer>

namespace kp::ui {

BufferSource::Failed BufferPage::reportFailure() {
    return [this](const Error& failure) { Q_EMIT failed(failure.what()); };
}

void BufferPage::fetch(const BufferView& view, Viewport viewport, const std::stop_token& request,
                       const std::function<void(std::vector<double>)>& done) {
    constexpr int restMilliseconds = 250;
    const bool isLarge = viewport.isLarge(view.layout.cellBytes);
    const auto refine = [=, this] { m_source.thumbnail(view, viewport, request, done, reportFailure()); };
    if (!isLarge)
        return refine();
    viewport.isExact = false;
    m_source.thumbnail(
        view, viewport, request,
        [=, this](std::vector<double> values) {
            done(std::move(values));
            QTimer::singleShot(restMilliseconds, this, refine);
        },
        reportFailure());
}

void BufferPage::readCell(const ShownBuffer& shown, const PictureLayout& layout, std::optional<std::uint64_t> cell) {
    const std::stop_token request = m_reading.renew();
    if (!cell || *cell >= layout.cells) {
        Q_EMIT read({});
        return;
    }
    std::string place = shown.spec.placeOf(*cell * layout.cellBytes / shown.spec.element.size, shown.lane.value_or(0));
    if (layout.cellBytes > shown.spec.element.size) // The last index is the channel.
        place = place.substr(0, place.rfind(',')) + ']';
    else if (layout.lanes.size() > 1)
        place.erase(place.rfind(']') + 1);
    const auto texts = std::make_shared<QStringList>();
    for (const BufferLayer layer : shown.layers) {
        const auto done = [=, this, count = std::ssize(shown.layers)](const std::vector<double>& values) {
            QStringList lanes;
            for (std::size_t lane = 0; lane < values.size(); ++lane)
                lanes << valueText(values[lane], layout.lanes[lane].scalar);
            const QString value = lanes.size() == 1 ? lanes.front() : '(' + lanes.join(", ") + ')';
            *texts << (count == 1 ? value : value + ' ' + layerName(layer).toLower());
            if (texts->size() == count)
                Q_EMIT read(toQt(place) + " = " + texts->join(", "));
        };
        m_source.thumbnail({shown.index, layer, layout}, {*cell % layout.columns, *cell / layout.columns, 1, 1, 1, 1},
                           request, done, reportFailure());
    }
}

} // namespace kp::ui
