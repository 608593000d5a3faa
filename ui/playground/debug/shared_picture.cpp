#include "ui/playground/debug/shared_picture.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/debug_session.h"

#include <QBoxLayout>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <QScrollArea>
#include <bit>

namespace kp::ui {

namespace {

constexpr int indexWidth = 44;

QColor fillOf(const debug::Touched& touched, float strength, const QColor& under) {
    if (!touched.isRead && !touched.isWritten)
        return under;
    return blend(under, touched.isWritten ? theme().heat : theme().info, strength);
}

QString declarationOf(const debug::SharedView& array) {
    return toQt(array.name + ": " + array.typeName);
}

/// With fewer digits, where the value has no room for all.
QString fittedValue(const std::string& value, const QFontMetricsF& metrics, double room) {
    QString text = toQt(value);
    bool isNumber = false;
    const double number = text.toDouble(&isNumber);
    for (int digits = 5; isNumber && digits > 0 && metrics.horizontalAdvance(text) > room; --digits)
        text = QString::number(number, 'g', digits);
    return metrics.elidedText(text, Qt::ElideRight, room);
}

} // namespace

SharedPicture::SharedPicture(DebugSession& debugging, Kind kind) : m_debugging(debugging), m_kind(kind) {
    setAccessibleName(kind == Kind::Grid ? tr("Shared memory") : tr("Shared memory by barrier"));
    connect(&debugging, &DebugSession::moved, this, [this] {
        m_view = m_debugging.view();
        layOut();
    });
    followTheme(this, [this] {
        setFont(fontFor(TextRole::SmallCode));
        layOut();
    });
}

QRectF SharedPicture::Panel::boxAt(std::size_t row, std::size_t column) const {
    return {area.topLeft() +
                QPointF(static_cast<double>(column) * cell.width(), static_cast<double>(row) * cell.height()),
            cell};
}

QRectF SharedPicture::boxOf(std::size_t array, std::size_t cell) const {
    const Panel& panel = m_panels.at(array);
    return panel.boxAt(cell / panel.columns, cell % panel.columns);
}

void SharedPicture::layOut() {
    m_panels.clear();
    std::vector<const debug::SharedView*> arrays;
    for (const debug::SharedView& array : m_view ? std::span(m_view->shared) : std::span<const debug::SharedView>()) {
        if (!array.cells.empty() && (m_kind == Kind::Grid || !array.rounds.empty()))
            arrays.push_back(&array);
    }
    const std::size_t across = arrays.size() > 1 ? 2 : 1;
    const double room = (width() - space::large) / static_cast<double>(across);
    double top = 0;
    double bottom = 0;
    for (std::size_t index = 0; index < arrays.size(); ++index) {
        top = index % across == 0 ? bottom : top;
        const QPointF corner(static_cast<double>(index % across) * room + indexWidth,
                             top + fontMetrics().height() + space::medium);
        m_panels.push_back(m_kind == Kind::Grid ? gridPanel(*arrays[index], corner, room - indexWidth)
                                                : roundsPanel(*arrays[index], corner, room - indexWidth));
        bottom = std::max(bottom, m_panels.back().area.bottom());
    }
    setMinimumHeight(static_cast<int>(bottom) + space::small);
    update();
}

SharedPicture::Panel SharedPicture::gridPanel(const debug::SharedView& array, QPointF corner, double room) const {
    const auto fullest = std::ranges::max_element(
        array.cells, {}, [](const debug::SharedCell& each) { return std::ranges::count(each.text, ','); });
    const auto numbers = static_cast<double>(std::ranges::count(fullest->text, ',') + 1);
    const double wanted = fontMetrics().horizontalAdvance("-0.0000") * (numbers > 1 ? 2.2 * numbers : 1);
    const std::size_t fitting = std::bit_floor(
        std::clamp<std::size_t>(static_cast<std::size_t>(std::max(room, 0.0) / wanted * 1.4), 1, warpLanes));
    const std::size_t columns =
        std::max<std::size_t>(array.shape.size() > 1 ? array.shape.back() : std::min(array.cells.size(), fitting), 1);
    const double width = std::min(room / static_cast<double>(columns), 2 * wanted);
    const QSizeF cell(width, std::clamp(width, 3.0, fontMetrics().height() + 8.0));
    const std::size_t rows = (array.cells.size() + columns - 1) / columns;
    return {&array,
            {corner, QSizeF(width * static_cast<double>(columns), cell.height() * static_cast<double>(rows))},
            columns,
            cell};
}

SharedPicture::Panel SharedPicture::roundsPanel(const debug::SharedView& array, QPointF corner, double room) const {
    const auto rows = static_cast<double>(array.rounds.size());
    const double inView = m_viewport != nullptr ? m_viewport->height() - corner.y() - space::small - 1 : 0;
    const QSizeF cell(std::min(room / static_cast<double>(array.cells.size()), 48.0),
                      std::clamp(inView / rows, 18.0, 56.0));
    return {&array,
            {corner, QSizeF(cell.width() * static_cast<double>(array.cells.size()), cell.height() * rows)},
            array.cells.size(),
            cell};
}

void SharedPicture::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    if (m_panels.empty()) {
        painter.setFont(fontFor(TextRole::Body));
        painter.setPen(theme().faintText);
        painter.drawText(rect(), Qt::AlignCenter, tr("No thread has used shared memory yet."));
    }
    for (const Panel& panel : m_panels) {
        painter.setPen(theme().mutedText);
        painter.drawText(panel.area.topLeft() - QPointF(0, 6), declarationOf(*panel.array));
        m_kind == Kind::Grid ? paintGrid(painter, panel, event->rect()) : paintRounds(painter, panel);
    }
}

void SharedPicture::paintGrid(QPainter& painter, const Panel& panel, const QRect& exposed) const {
    const QFontMetricsF metrics(font());
    const double gap = panel.cell.width() > 8 ? 1 : 0;
    const auto labelEvery = static_cast<std::size_t>(std::ceil(metrics.height() / panel.cell.height()));
    for (std::size_t index = 0; index < panel.array->cells.size(); ++index) {
        const std::size_t row = index / panel.columns;
        const QRectF box = panel.boxAt(row, index % panel.columns).adjusted(0, 0, -gap, -gap);
        if (box.bottom() + metrics.height() < exposed.top() || box.top() > exposed.bottom())
            continue;
        if (index % panel.columns == 0 && row % labelEvery == 0 && !panel.array->shape.empty()) {
            painter.setPen(theme().faintText);
            painter.drawText(
                QRectF(box.left() - indexWidth, box.top(), indexWidth - 6, std::max(box.height(), metrics.height())),
                Qt::AlignRight | Qt::AlignVCenter, QString::number(panel.array->shape.size() > 1 ? row : index));
        }
        const debug::SharedCell& cell = panel.array->cells[index];
        const QColor plain = blend(theme().content, theme().text, cell.text.empty() ? 0.025F : 0.07F);
        const bool isNow = cell.now.isRead || cell.now.isWritten;
        painter.fillRect(box, isNow ? fillOf(cell.now, 0.6F, plain) : fillOf(cell.lately, 0.2F, plain));
        if (box.height() >= metrics.height() && box.width() > 16) {
            painter.setPen(theme().text);
            painter.drawText(box, Qt::AlignCenter, fittedValue(cell.text, metrics, box.width() - 2));
        }
    }
}

void SharedPicture::paintRounds(QPainter& painter, const Panel& panel) const {
    const double barHeight = std::clamp(panel.cell.height() / 3, 7.0, 14.0);
    const auto barAt = [&](std::size_t round, std::size_t cell) {
        const QRectF box = panel.boxAt(round, cell);
        return QRectF(box.left(), box.bottom() - barHeight, box.width() - (box.width() > 4 ? 1 : 0), barHeight);
    };
    for (std::size_t round = 0; round < panel.array->rounds.size(); ++round) {
        const debug::SharedRound& touches = panel.array->rounds[round];
        painter.setRenderHint(QPainter::Antialiasing, false);
        for (std::size_t cell = 0; cell < touches.cells.size(); ++cell)
            painter.fillRect(barAt(round, cell),
                             fillOf(touches.cells[cell], 0.85F, blend(theme().content, theme().text, 0.07F)));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(translucent(theme().text, touches.flows.size() > 64 ? 0.3F : 0.7F),
                            touches.flows.size() > 16 ? 1 : 1.6));
        for (const auto& [from, to] : touches.flows)
            painter.drawLine(QPointF(barAt(round, from).center().x(), panel.boxAt(round, from).top()),
                             QPointF(barAt(round, to).center().x(), barAt(round, to).top()));
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
}

std::optional<std::pair<const debug::SharedView*, std::size_t>> SharedPicture::cellAt(QPointF position) const {
    for (const Panel& panel : m_panels) {
        if (!panel.area.contains(position))
            continue;
        const QPointF inside = position - panel.area.topLeft();
        const auto row = m_kind == Kind::Grid ? static_cast<std::size_t>(inside.y() / panel.cell.height()) : 0;
        const std::size_t cell = row * panel.columns + static_cast<std::size_t>(inside.x() / panel.cell.width());
        if (cell < panel.array->cells.size())
            return std::pair(panel.array, cell);
    }
    return std::nullopt;
}

QScrollArea* SharedPicture::inScrollArea() {
    QScrollArea* area = makeScrolling(this, Layer::Content);
    m_viewport = area->viewport();
    m_viewport->installEventFilter(this);
    return area;
}

bool SharedPicture::eventFilter(QObject* /*viewport*/, QEvent* event) {
    if (event->type() == QEvent::Resize)
        layOut();
    return false;
}

bool SharedPicture::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const auto found = cellAt(help->pos())) {
        const std::string& value = found->first->cells[found->second].text;
        text = plainToolTip(
            toQt(found->first->nameOf(found->second) + (value.empty() ? " has not been written" : " = " + value)));
    }
    QToolTip::showText(help->globalPos(), text, this);
    return true;
}

void SharedPicture::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void SharedPicture::mouseReleaseEvent(QMouseEvent* event) {
    if (const auto found = cellAt(event->position())) {
        const auto& [array, cell] = *found;
        m_debugging.follow({.kind = debug::LineValue::Kind::Memory,
                            .name = array->nameOf(cell),
                            .spot = array->spotOf(cell),
                            .origin = array->cells[cell].setter});
    }
}

QWidget* makeSharedLegend() {
    auto* legend = new QWidget;
    QBoxLayout* row = makeRow(legend, space::medium, padding(space::medium, 0));
    row->addWidget(new Label(SharedPicture::tr("■ read"), TextRole::Caption, Tone::Info));
    row->addWidget(new Label(SharedPicture::tr("■ written"), TextRole::Caption, Tone::Warning));
    return legend;
}

} // namespace kp::ui
