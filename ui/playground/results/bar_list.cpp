#include "ui/playground/results/bar_list.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"

#include <QPainter>

namespace kp::ui {

BarList::BarList(const QString& name, Format format, double fullScale) : m_format(format), m_fullScale(fullScale) {
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void BarList::display(QStringList names, std::span<const double> values) {
    m_names = std::move(names);
    m_values.assign(values.begin(), values.end());
    QStringList lines;
    for (const double value : values)
        lines << m_names.value(lines.size()) + ": " + toQt(m_format(value));
    setAccessibleDescription(lines.join('\n'));
    updateGeometry();
    update();
}

QSize BarList::minimumSizeHint() const {
    return {0, static_cast<int>(m_values.size()) * (fontMetrics().height() + space::tiny)};
}

void BarList::paintEvent(QPaintEvent* /*event*/) {
    if (m_values.empty())
        return;
    QPainter painter(this);
    const QFontMetrics metrics = fontMetrics();
    int nameWidth = 0;
    for (const QString& name : m_names)
        nameWidth = std::clamp(metrics.horizontalAdvance(name) + 1, nameWidth, width() * 2 / 5);
    const int left = nameWidth + space::medium;
    const int room = width() - left - metrics.horizontalAdvance("000.0 ms") - space::small;
    const int pitch = std::min(controlHeight, height() / static_cast<int>(m_values.size()));
    const double longest = std::max({std::ranges::max(m_values), m_fullScale, 1e-9});
    for (int step = 0; const double value : m_values) {
        const QRect row(0, step * pitch, width(), pitch);
        const int length = std::max(2, qRound(room * value / longest));
        painter.setPen(theme().mutedText);
        painter.drawText(row, Qt::AlignVCenter, metrics.elidedText(m_names.value(step++), Qt::ElideMiddle, nameWidth));
        drawBox(painter, {left, row.top() + space::tiny, length, pitch - 2 * space::tiny},
                translucent(theme().accent, 0.8F), Qt::transparent, 2);
        painter.setPen(theme().text);
        painter.drawText(row.adjusted(left + length + space::small, 0, 0, 0), Qt::AlignVCenter, toQt(m_format(value)));
    }
}

} // namespace kp::ui
