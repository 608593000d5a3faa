#include "ui/playground/buffers/picture_page.h"

#include "ui/kit/theme/theme.h"
#include <QMouseEvent>
#include <QPainter>
#include <cmath>

namespace kp::ui {

namespace {

constexpr double largestCell = 96;
constexpr double smallestCellWithText = 46;
constexpr int legendWidth = 92;
constexpr int captionHeight = 18;

QRectF cellsOf(const Viewport& viewport) {
    return {static_cast<double>(viewport.left), static_cast<double>(viewport.top), static_cast<double>(viewport.width),
            static_cast<double>(viewport.height)};
}

} // namespace

PicturePage::PicturePage(BufferSource& source, Kind kind) : BufferPage(source), m_kind(kind) {
    setAccessibleName(kind == Kind::Image ? tr("Buffer image") : tr("Buffer heat map"));
    setAccessibleDescription(tr("The wheel or + and - zoom, 0 shows the whole, and the arrow keys read the cells."));
    setFont(fontFor(TextRole::Caption));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void PicturePage::display(const ShownBuffer& shown) {
    const PictureLayout former = std::exchange(
        m_layout, m_kind == Kind::Image && !shown.lane ? PictureLayout::ofPixels(shown.spec) : shown.cells());
    const bool keepsPlace = former.columns == m_layout.columns && former.cells == m_layout.cells;
    if (former != m_layout || shown.layers != m_shown.layers || shown.spec.name != m_shown.spec.name)
        m_panes.assign(shown.layers.size(), {});
    m_shown = shown;
    m_wholeRange = {};
    moveTo(m_middle, keepsPlace ? m_zoom : 1);
    if (m_cursor)
        point(keepsPlace ? m_cursor : std::nullopt);
}

void PicturePage::useSummaries(std::span<const ValueSummary> summaries) {
    for (const ValueSummary& summary : summaries) {
        if (summary.finite > 0)
            m_wholeRange.add(std::array{summary.lowest, summary.highest});
    }
    recolor();
}

void PicturePage::reveal(std::uint64_t element) {
    const std::uint64_t cell = element * m_shown.spec.element.size / m_layout.cellBytes;
    const std::uint64_t row = cell / m_layout.columns;
    moveTo(QPointF(static_cast<double>(cell % m_layout.columns) + 0.5, static_cast<double>(row) + 0.5),
           std::max(m_zoom, 12 / fittingScale()));
    point(cell);
    pickCursor(false);
}

QPointF PicturePage::positionOf(std::uint64_t column, std::uint64_t row) const {
    return cellsToPane(m_panes.size() - 1)
        .map(QPointF(static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5));
}

QRectF PicturePage::paneArea(std::size_t pane) const {
    const auto count = static_cast<double>(std::max<std::size_t>(m_panes.size(), 1));
    const QRectF all = rect().adjusted(space::medium, count > 1 ? captionHeight : space::tiny,
                                       m_kind == Kind::HeatMap ? -legendWidth : -space::medium, -space::tiny);
    const double width = std::max(1.0, (all.width() - (count - 1) * space::medium) / count);
    return {all.left() + static_cast<double>(pane) * (width + space::medium), all.top(), width,
            std::max(1.0, all.height())};
}

QPointF PicturePage::sizeInCells() const {
    return {static_cast<double>(std::max<std::uint64_t>(m_layout.columns, 1)),
            static_cast<double>(std::max<std::uint64_t>(m_layout.rows(), 1))};
}

double PicturePage::fittingScale() const {
    return std::min({paneArea(0).width() / sizeInCells().x(), paneArea(0).height() / sizeInCells().y(), largestCell});
}

QTransform PicturePage::cellsToPane(std::size_t pane) const {
    const QPointF origin = paneArea(pane).center() - m_middle * scale();
    return {scale(), 0, 0, scale(), std::round(origin.x()), std::round(origin.y())};
}

QPointF PicturePage::cellAt(QPointF position) const {
    const std::size_t pane = m_panes.size() > 1 && position.x() >= paneArea(1).left() ? 1 : 0;
    return (position - cellsToPane(pane).map(QPointF())) / scale();
}

void PicturePage::moveTo(QPointF middle, double zoom) {
    m_zoom = std::clamp(zoom, 1.0, std::max(1.0, largestCell / fittingScale()));
    const auto keepInView = [&](double place, double cells, double room) {
        const double half = std::min(cells, room / scale()) / 2;
        return std::clamp(place, half, cells - half);
    };
    m_middle = {keepInView(middle.x(), sizeInCells().x(), paneArea(0).width()),
                keepInView(middle.y(), sizeInCells().y(), paneArea(0).height())};
    refetch();
    update();
}

void PicturePage::zoomAround(QPointF cell, double factor) {
    const double zoom = std::clamp(m_zoom * factor, 1.0, std::max(1.0, largestCell / fittingScale()));
    moveTo(cell + (m_middle - cell) * m_zoom / zoom, zoom);
}

void PicturePage::point(std::optional<std::uint64_t> cell) {
    m_cursor = cell && *cell < m_layout.cells ? cell : std::nullopt;
    readCell(m_shown, m_layout, m_cursor);
    update();
}

void PicturePage::moveCursor(int across, int down) {
    const std::uint64_t row = m_cursor.value_or(0) / std::max<std::uint64_t>(m_layout.columns, 1);
    const QPointF from =
        m_cursor ? QPointF(static_cast<double>(*m_cursor % m_layout.columns) + across, static_cast<double>(row) + down)
                 : m_middle;
    const QPointF to(std::clamp(std::floor(from.x()), 0.0, sizeInCells().x() - 1),
                     std::clamp(std::floor(from.y()), 0.0, sizeInCells().y() - 1));
    if (!paneArea(0).contains(cellsToPane(0).mapRect(QRectF(to, QSizeF(1, 1)))))
        moveTo(to, m_zoom);
    point(static_cast<std::uint64_t>(to.y()) * m_layout.columns + static_cast<std::uint64_t>(to.x()));
    pickCursor(false);
}

void PicturePage::pickCursor(bool wantsCause) {
    if (m_cursor)
        Q_EMIT picked(*m_cursor * m_layout.cellBytes / m_shown.spec.element.size, m_shown.lane, wantsCause);
}

void PicturePage::refetch() {
    const std::stop_token request = m_request.renew();
    if (m_layout.cells == 0 || m_layout.lanes.empty())
        return;
    const QRectF seen = QRectF(cellAt(paneArea(0).topLeft()), paneArea(0).size() / scale()) & QRectF({}, sizeInCells());
    Viewport viewport{static_cast<std::uint64_t>(seen.left()), static_cast<std::uint64_t>(seen.top())};
    viewport.width = std::min(static_cast<std::uint64_t>(std::ceil(seen.right())), m_layout.columns) - viewport.left;
    viewport.height = std::min(static_cast<std::uint64_t>(std::ceil(seen.bottom())), m_layout.rows()) - viewport.top;
    const auto pixelsFor = [&](std::uint64_t cells) {
        return static_cast<std::uint32_t>(
            std::ceil(static_cast<double>(cells) * std::min(1.0, scale() * devicePixelRatioF())));
    };
    viewport.pixelsAcross = pixelsFor(viewport.width);
    viewport.pixelsDown = pixelsFor(viewport.height);
    for (std::size_t index = 0; index < m_panes.size(); ++index) {
        fetch({m_shown.index, m_shown.layers[index], m_layout}, viewport, request,
              [=, this](std::vector<double> values) {
                  m_panes[index] = {viewport, std::move(values)};
                  recolor();
              });
    }
}

void PicturePage::recolor() {
    ValueRange range = m_wholeRange;
    for (const Pane& pane : m_panes)
        range.add(pane.values);
    if (range.isEmpty())
        range = {0, 0};
    if (m_kind == Kind::HeatMap)
        m_coloring = m_shown.isDifference() ? ColorMap::aroundZero(range.lowest, range.highest, theme().isDark)
                                            : ColorMap::rising(range.lowest, range.highest);
    else if (!m_layout.lanes.empty())
        m_coloring = m_shown.isDifference() ? Shades{range.lowest, range.highest}
                                            : Shades::of(m_layout.lanes.front().scalar, range.lowest, range.highest);
    for (Pane& pane : m_panes)
        pane.image = colorize(pane.values, pane.viewport, m_coloring);
    update();
}

void PicturePage::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    for (std::size_t index = 0; index < m_panes.size(); ++index)
        paintPane(painter, index);
    painter.setClipping(false);
    if (const auto* map = std::get_if<ColorMap>(&m_coloring))
        paintLegend(painter, *map);
}

void PicturePage::paintPane(QPainter& painter, std::size_t index) const {
    const QRectF area = paneArea(index);
    const QTransform toPane = cellsToPane(index);
    painter.setClipping(false);
    painter.setPen(theme().mutedText);
    if (m_panes.size() > 1)
        painter.drawText(QRectF(area.left(), 0, area.width(), captionHeight), Qt::AlignCenter,
                         layerName(m_shown.layers[index]));
    painter.setClipRect(area);
    painter.drawImage(toPane.mapRect(cellsOf(m_panes[index].viewport)), m_panes[index].image);
    if (scale() >= smallestCellWithText && m_layout.lanes.size() == 1)
        paintValues(painter, index);
    if (m_cursor && (scale() >= 5 || m_panes.size() > 1)) {
        const std::uint64_t row = *m_cursor / m_layout.columns;
        const QRectF box = toPane.mapRect(cellsOf({*m_cursor % m_layout.columns, row, 1, 1})).adjusted(-1, -1, 0, 0);
        painter.setPen(Qt::black);
        painter.drawRect(box.adjusted(-1, -1, 1, 1));
        painter.setPen(Qt::white);
        painter.drawRect(box);
    }
}

void PicturePage::paintValues(QPainter& painter, std::size_t index) const {
    const Pane& pane = m_panes[index];
    const Viewport& viewport = pane.viewport;
    if (viewport.pixelsAcross != viewport.width || viewport.pixelsDown != viewport.height)
        return;
    const QTransform toPane = cellsToPane(index);
    for (std::size_t at = 0; at < pane.values.size(); ++at) {
        const auto column = static_cast<int>(at % viewport.width);
        const auto row = static_cast<int>(at / viewport.width);
        const QRectF box = toPane.mapRect(cellsOf({viewport.left + column, viewport.top + row, 1, 1}));
        if (pane.values[at] == noValue || !box.intersects(paneArea(index)))
            continue;
        painter.setPen(inkOn(pane.image.pixel(column, row)));
        painter.drawText(box, Qt::AlignCenter, QString::number(pane.values[at], 'g', scale() > 70 ? 6 : 3));
    }
}

void PicturePage::paintLegend(QPainter& painter, const ColorMap& map) const {
    const QRectF area = paneArea(m_panes.empty() ? 0 : m_panes.size() - 1);
    const QRectF picture =
        cellsToPane(m_panes.empty() ? 0 : m_panes.size() - 1).mapRect(QRectF({}, sizeInCells())) & area;
    const QRect bar(static_cast<int>(picture.right()) + space::medium, static_cast<int>(area.top()), 10,
                    static_cast<int>(area.height()));
    for (int y = 0; y < bar.height(); ++y)
        painter.fillRect(
            bar.left(), bar.top() + y, bar.width(), 1,
            QColor(map.colorOf(std::lerp(map.highest(), map.lowest(), y / std::max(1.0, bar.height() - 1.0)))));
    const QRect labels(bar.right() + 6, bar.top(), legendWidth, bar.height());
    painter.setPen(theme().mutedText);
    painter.drawText(labels, Qt::AlignTop, QString::number(map.highest(), 'g', 4));
    painter.drawText(labels, Qt::AlignVCenter, QString::number(std::midpoint(map.lowest(), map.highest()), 'g', 4));
    painter.drawText(labels, Qt::AlignBottom, QString::number(map.lowest(), 'g', 4));
}

void PicturePage::resizeEvent(QResizeEvent* /*event*/) {
    moveTo(m_middle, m_zoom);
}

void PicturePage::wheelEvent(QWheelEvent* event) {
    zoomAround(cellAt(event->position()), std::pow(2, event->angleDelta().y() / 240.0));
}

void PicturePage::mousePressEvent(QMouseEvent* event) {
    m_dragFrom = event->position();
    mouseMoveEvent(event);
    pickCursor(false);
}

void PicturePage::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton))
        moveTo(m_middle + (std::exchange(m_dragFrom, event->position()) - event->position()) / scale(), m_zoom);
    const QPointF cell = cellAt(event->position());
    const bool isInside =
        cell.x() >= 0 && cell.y() >= 0 && cell.x() < sizeInCells().x() && cell.y() < sizeInCells().y();
    point(isInside ? std::optional(static_cast<std::uint64_t>(cell.y()) * m_layout.columns +
                                   static_cast<std::uint64_t>(cell.x()))
                   : std::nullopt);
}

void PicturePage::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    moveTo({}, 1);
}

void PicturePage::leaveEvent(QEvent* /*event*/) {
    point(std::nullopt);
}

void PicturePage::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const int stride = std::max(1, static_cast<int>(8 / scale()));
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoomAround(m_middle, key == Qt::Key_Minus ? 0.5 : 2);
    else if (key == Qt::Key_0 || key == Qt::Key_Home)
        moveTo({}, 1);
    else if (key == Qt::Key_Left || key == Qt::Key_Right)
        moveCursor(key == Qt::Key_Left ? -stride : stride, 0);
    else if (key == Qt::Key_Up || key == Qt::Key_Down)
        moveCursor(0, key == Qt::Key_Up ? -stride : stride);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        pickCursor(true);
    else
        QWidget::keyPressEvent(event);
}

} // namespace kp::ui
