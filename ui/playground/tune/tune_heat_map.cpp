#include "ui/playground/tune/tune_heat_map.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"
#include "ui/playground/buffers/picture_colors.h"
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

namespace kp::ui {

namespace {

constexpr int labelWidth = 84;
constexpr int labelHeight = 18;
constexpr QSizeF largestTile(130, 56);

} // namespace

TuneHeatMap::TuneHeatMap() {
    setAccessibleName(tr("Heat map of the sweep"));
    setFont(fontFor(TextRole::Caption));
}

void TuneHeatMap::display(std::shared_ptr<const TuneResult> result, const TuneAxes& axes) {
    m_result = std::move(result);
    m_axes = axes;
    m_rowCount = rows().size();
    m_cells.clear();
    const std::vector<Sweep>& sweeps = m_result->sweeps();
    for (std::size_t index = 0; index < m_result->trials.size(); ++index) {
        const SweepPoint& choice = m_result->trials[index].choice;
        bool isOfLastSize = true; // The best over several sizes would merely be the smallest.
        for (std::size_t sweep = 0; sweep < sweeps.size(); ++sweep)
            isOfLastSize = isOfLastSize && (!sweeps[sweep].isSize || sweep == axes.across || sweep == axes.down ||
                                            choice[sweep] == m_result->trials.back().choice[sweep]);
        if (!isOfLastSize)
            continue;
        std::size_t& best =
            m_cells.try_emplace({choice[axes.across], axes.down == axes.across ? 0 : choice[axes.down]}, index)
                .first->second;
        if (valueOf(index).value_or(HUGE_VAL) < valueOf(best).value_or(HUGE_VAL))
            best = index;
    }
    update();
}

std::vector<std::string> TuneHeatMap::rows() const {
    return m_axes.down == m_axes.across ? std::vector<std::string>{""} : m_result->sweeps().at(m_axes.down).values;
}

std::optional<double> TuneHeatMap::valueOf(std::size_t trial) const {
    const Trial& own = m_result->trials[trial];
    return own.status == TrialStatus::Ok ? m_axes.figure.of(own) : std::nullopt;
}

QRectF TuneHeatMap::cellArea(Place place) const {
    const QSizeF size = QSizeF((width() - labelWidth - space::large) / static_cast<double>(columns().size()),
                               (height() - 2 * labelHeight - space::medium) / static_cast<double>(m_rowCount))
                            .boundedTo(largestTile);
    return {
        QPointF(labelWidth + place.first * size.width(), 2 * labelHeight + space::tiny + place.second * size.height()),
        size};
}

std::optional<std::size_t> TuneHeatMap::trialAt(QPointF position) const {
    const auto cell =
        std::ranges::find_if(m_cells, [&](const auto& each) { return cellArea(each.first).contains(position); });
    return cell != m_cells.end() ? std::optional(cell->second) : std::nullopt;
}

bool TuneHeatMap::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto& help = static_cast<const QHelpEvent&>(*event);
    const std::optional<std::size_t> trial = trialAt(help.pos());
    QToolTip::showText(help.globalPos(),
                       trial ? plainToolTip(toQt(describeConfig(m_result->configOf(m_result->trials[*trial])) + '\n' +
                                                 m_result->remarkOn(*trial))
                                                .trimmed())
                             : QString(),
                       this);
    return true;
}

void TuneHeatMap::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<std::size_t> trial = trialAt(event->position()))
        Q_EMIT trialChosen(*trial);
}

void TuneHeatMap::paintEvent(QPaintEvent* /*event*/) {
    if (!m_result)
        return;
    QPainter painter(this);
    paintLabels(painter);
    const auto merit = [](double value) { return -std::log(value + 1e-3); }; // The best is the brightest.
    double least = HUGE_VAL;
    double most = 0;
    for (const auto& cell : m_cells) {
        least = std::min(least, valueOf(cell.second).value_or(HUGE_VAL));
        most = std::max(most, valueOf(cell.second).value_or(0));
    }
    const ColorMap map = ColorMap::rising(merit(most), merit(least));
    for (const auto& [place, trial] : m_cells) {
        const QRectF area = cellArea(place);
        const QRectF box = area.width() > 8 && area.height() > 8 ? area.adjusted(1, 1, -1, -1) : area;
        const std::optional<double> value = valueOf(trial);
        const QString text =
            toQt(value ? m_axes.figure.format(*value) : std::string(nameOf(m_result->trials[trial].status)));
        const QColor fill = value ? QColor(map.colorOf(merit(*value))) : translucent(theme().danger, 0.12F);
        painter.fillRect(box, fill);
        painter.setPen(value ? inkOn(fill.rgb()) : theme().danger);
        painter.setFont(fontFor(m_result->isBest(trial) ? TextRole::Strong : TextRole::Caption));
        if (painter.fontMetrics().horizontalAdvance(text) < box.width() && box.height() >= 13)
            painter.drawText(box, Qt::AlignCenter, text);
    }
}

void TuneHeatMap::paintLabels(QPainter& painter) const {
    const std::vector<std::string> rowNames = rows();
    const QRectF first = cellArea({0, 0});
    const QRectF last = cellArea({static_cast<std::uint32_t>(columns().size() - 1), 0});
    const auto draw = [&](const QRectF& area, Qt::Alignment alignment, std::string_view text) {
        painter.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter),
                         fontMetrics().elidedText(toQt(text), Qt::ElideRight, static_cast<int>(area.width())));
    };
    painter.setPen(theme().faintText);
    draw({first.left(), 0, last.right() - first.left(), labelHeight}, Qt::AlignHCenter,
         m_result->sweeps()[m_axes.across].name);
    if (m_axes.down != m_axes.across)
        draw({0, labelHeight, labelWidth - space::small, labelHeight}, Qt::AlignRight,
             m_result->sweeps()[m_axes.down].name);
    painter.setPen(theme().text);
    const auto columnStride = static_cast<std::uint32_t>(std::ceil(44 / std::max(first.width(), 0.01)));
    for (std::uint32_t column = 0; column < columns().size(); column += columnStride) {
        const double room = columnStride * first.width();
        draw({cellArea({column, 0}).center().x() - room / 2, labelHeight, room, labelHeight}, Qt::AlignHCenter,
             columns()[column]);
    }
    const auto rowStride = static_cast<std::uint32_t>(std::ceil(14 / std::max(first.height(), 0.01)));
    for (std::uint32_t row = 0; row < rowNames.size(); row += rowStride)
        draw({0, cellArea({0, row}).center().y() - labelHeight / 2.0, labelWidth - space::small, labelHeight},
             Qt::AlignRight, rowNames[row]);
}

} // namespace kp::ui
