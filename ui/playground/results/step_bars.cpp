#include "ui/playground/results/step_bars.h"

#include "core/base/units.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"

#include <QPainter>

namespace kp::ui {

StepBars::StepBars() {
    setAccessibleName(tr("Time of each step"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void StepBars::display(QStringList names, std::span<const double> microseconds) {
    m_names = std::move(names);
    m_microseconds.assign(microseconds.begin(), microseconds.end());
    QStringList lines;
    for (const double time : microseconds)
        lines << m_names.value(lines.size()) + ": " + toQt(formatMicroseconds(time));
    setAccessibleDescription(lines.join('\n'));
    updateGeometry();
    update();
}

QSize StepBars::minimumSizeHint() const {
    return {0, static_cast<int>(m_microseconds.size()) * (fontMetrics().height() + space::tiny)};
}

void StepBars::paintEvent(QPaintEvent* /*event*/) {
    if (m_microseconds.empty())
        return;
    QPainter painter(this);
    const QFontMetrics metrics = fontMetrics();
    int nameWidth = 0;
    for (const QString& name : m_names)
        nameWidth = std::clamp(metrics.horizontalAdvance(name) + 1, nameWidth, width() * 2 / 5);
    const int left = nameWidth + space::medium;
    const int room = width() - left - metrics.horizontalAdvance("000.0 ms") - space::small;
    const int pitch = std::min(controlHeight, height() / static_cast<int>(m_microseconds.size()));
    const double longest = std::max(std::ranges::max(m_microseconds), 1e-9);
    for (int step = 0; const double time : m_microseconds) {
        const QRect row(0, step * pitch, width(), pitch);
        const int length = std::max(2, qRound(room * time / longest));
        painter.setPen(theme().mutedText);
        painter.drawText(row, Qt::AlignVCenter, metrics.elidedText(m_names.value(step++), Qt::ElideMiddle, nameWidth));
        drawBox(painter, {left, row.top() + space::tiny, length, pitch - 2 * space::tiny},
                translucent(theme().accent, 0.8F), Qt::transparent, 2);
        painter.setPen(theme().text);
        painter.drawText(row.adjusted(left + length + space::small, 0, 0, 0), Qt::AlignVCenter,
                         toQt(formatMicroseconds(time)));
    }
}

} // namespace kp::ui
