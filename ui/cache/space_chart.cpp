#include "ui/cache/space_chart.h"

#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QPainterPath>

namespace kp::ui {
namespace {

constexpr int lineHeight = 20;
constexpr int inset = 6;
constexpr int figureWidth = 58;
constexpr qreal shortestBar = 3;

void paintStack(QPainter& painter, const QRectF& bar, const ChartSlice& slice, Qt::Orientation orientation) {
    QPainterPath outline;
    outline.addRoundedRect(bar, 2.5, 2.5);
    double start = 0;
    for (std::size_t tool = 0; tool < toolCount; ++tool) {
        if (slice.bytesByTool.at(tool) == 0)
            continue;
        const double share = static_cast<double>(slice.bytesByTool.at(tool)) / static_cast<double>(slice.amount.bytes);
        const double length = orientation == Qt::Horizontal ? bar.width() : bar.height();
        const double gap = start > 0 && share * length > 3 ? 1 : 0;
        const double from = start * length + gap;
        const double size = share * length - gap;
        QPainterPath part;
        part.addRect(orientation == Qt::Horizontal
                         ? QRectF(bar.left() + from, bar.top() - 1, size, bar.height() + 2)
                         : QRectF(bar.left() - 1, bar.bottom() - from - size, bar.width() + 2, size));
        painter.fillPath(outline.intersected(part), toolColor(static_cast<Tool>(tool)));
        start += share;
    }
}

} // namespace

class SpaceChart::Bar : public QAbstractButton {
public:
    Bar(SpaceChart& chart, Qt::Orientation orientation, int labelWidth)
        : m_chart(chart), m_orientation(orientation), m_labelWidth(labelWidth) {
        setAttribute(Qt::WA_Hover);
        setCheckable(true);
        setCursor(Qt::PointingHandCursor);
        setFont(fontFor(TextRole::Caption));
        setFixedHeight(orientation == Qt::Horizontal ? lineHeight : lineHeight * int{mostBars});
        // A copy, since choosing may give this button another bar.
        connect(this, &QAbstractButton::clicked, this, [this] { std::function(m_bar.toggle)(); });
    }

    void setBar(ChartBar bar, double share, bool isDimmed) {
        m_bar = std::move(bar);
        m_share = share;
        m_isDimmed = isDimmed;
        setChecked(m_bar.isChosen);
        setAccessibleName(m_bar.name);
        setAccessibleDescription(amountText(m_bar.slice.amount));
        setToolTip(plainToolTip(m_bar.name + ": " + accessibleDescription()));
        update();
    }

protected:
    void nextCheckState() override {}

    void keyPressEvent(QKeyEvent* event) override {
        const int key = event->key();
        if (key == Qt::Key_Return || key == Qt::Key_Enter)
            return click();
        const int step = key == Qt::Key_Down || key == Qt::Key_Right ? 1 : -1;
        if (step < 0 && key != Qt::Key_Up && key != Qt::Key_Left)
            return QAbstractButton::keyPressEvent(event);
        const auto& bars = m_chart.m_bars;
        const auto next = static_cast<std::size_t>(std::ranges::find(bars, this) - bars.begin() + step);
        if (next < bars.size() && bars.at(next)->isVisible()) {
            window()->setAttribute(Qt::WA_KeyboardFocusChange);
            bars.at(next)->setFocus(Qt::TabFocusReason);
        }
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const bool isRinged = hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange);
        const QColor fill = isChecked() ? theme().selection() : (underMouse() ? theme().hover() : Qt::transparent);
        drawBox(painter, rect(), fill, isRinged ? theme().accent : Qt::transparent, cornerRadius);
        painter.setOpacity(m_isDimmed && !underMouse() ? 0.6 : 1);
        m_orientation == Qt::Horizontal ? paintRow(painter) : paintColumn(painter);
    }

private:
    void paintText(QPainter& painter, const QRect& area, const QString& text, int alignment, Tone tone) const {
        painter.setPen(theme().color(m_bar.slice.amount.entries == 0 ? Tone::Faint : tone));
        painter.drawText(area, alignment, fontMetrics().elidedText(text, Qt::ElideRight, area.width()));
    }

    QString figure() const { return m_bar.slice.amount.entries == 0 ? "–" : sizeText(m_bar.slice.amount.bytes); }

    void paintRow(QPainter& painter) const {
        constexpr int thickness = 8;
        const QRect area = rect().adjusted(inset, 0, -inset, 0);
        const int labelWidth = std::min(m_labelWidth, area.width() - figureWidth - space::huge);
        paintText(painter, {area.topLeft(), QSize(labelWidth, height())}, m_bar.label, Qt::AlignVCenter, Tone::Normal);
        paintText(painter, area, figure(), Qt::AlignRight | Qt::AlignVCenter, Tone::Muted);
        QRect track(0, (height() - thickness) / 2, 0, thickness);
        track.setLeft(area.left() + labelWidth + space::tiny);
        track.setRight(area.right() - figureWidth);
        drawBox(painter, track, theme().hover(), Qt::transparent, 2.5);
        const QSizeF size(std::max(shortestBar, track.width() * m_share), thickness);
        paintStack(painter, {track.topLeft(), size}, m_bar.slice, m_orientation);
    }

    void paintColumn(QPainter& painter) const {
        const int base = height() - lineHeight;
        const qreal thickness = std::min(28, width() - 2 * inset);
        const qreal length = std::max(shortestBar, (base - lineHeight) * m_share);
        const QRectF bar((width() - thickness) / 2, base - length, thickness, length);
        painter.fillRect(0, base, width(), 1, theme().faintStroke);
        paintStack(painter, bar, m_bar.slice, m_orientation);
        paintText(painter, {0, base, width(), lineHeight}, m_bar.label, Qt::AlignCenter, Tone::Normal);
        paintText(painter, {0, qRound(bar.top()) - lineHeight, width(), lineHeight}, figure(), Qt::AlignCenter,
                  Tone::Muted);
    }

    SpaceChart& m_chart;
    Qt::Orientation m_orientation;
    int m_labelWidth;
    ChartBar m_bar;
    double m_share = 0;
    bool m_isDimmed = false;
};

SpaceChart::SpaceChart(const QString& title, Qt::Orientation orientation, int labelWidth) {
    setAccessibleName(title);
    auto* heading = new Label(title, TextRole::Caption, Tone::Muted);
    heading->setIndent(inset);
    QBoxLayout* column = makeColumn(this);
    column->addWidget(heading);
    column->addSpacing(space::tiny);
    QBoxLayout* bars = orientation == Qt::Horizontal ? makeColumn(nullptr) : makeRow(nullptr);
    column->addLayout(bars);
    column->addStretch();
    for (Bar*& bar : m_bars) {
        bar = new Bar(*this, orientation, labelWidth);
        bar->setFocusPolicy(bar == m_bars.front() ? Qt::TabFocus : Qt::NoFocus);
        bars->addWidget(bar);
        bar->hide();
    }
}

void SpaceChart::setBars(std::vector<ChartBar> bars) {
    const auto chosen = std::ranges::find_if(bars, &ChartBar::isChosen);
    const bool hasChoice = chosen != bars.end();
    if (bars.size() > mostBars) {
        const auto rest = bars.begin() + mostBars - 1;
        if (hasChoice && chosen >= rest)
            std::rotate(rest - 1, chosen, chosen + 1);
        *rest = gather({rest, bars.end()});
        bars.resize(mostBars);
    }
    std::uint64_t largest = 1;
    for (const ChartBar& bar : bars)
        largest = std::max(largest, bar.slice.amount.bytes);
    for (std::size_t index = 0; index < mostBars; ++index) {
        if (index < bars.size()) {
            const ChartBar& bar = bars[index];
            m_bars.at(index)->setBar(bar, static_cast<double>(bar.slice.amount.bytes) / static_cast<double>(largest),
                                     hasChoice && !bar.isChosen);
        }
        m_bars.at(index)->setVisible(index < bars.size());
    }
}

ChartBar SpaceChart::gather(std::vector<ChartBar> rest) {
    constexpr std::size_t longestMenu = 40;
    ChartBar sum{.label = tr("%1 more…").arg(rest.size()), .name = tr("%1 more").arg(rest.size())};
    for (const ChartBar& bar : rest) {
        sum.slice.amount.entries += bar.slice.amount.entries;
        sum.slice.amount.bytes += bar.slice.amount.bytes;
        std::ranges::transform(sum.slice.bytesByTool, bar.slice.bytesByTool, sum.slice.bytesByTool.begin(),
                               std::plus());
    }
    rest.resize(std::min(rest.size(), longestMenu));
    sum.toggle = [this, rest = std::move(rest)] {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        for (const ChartBar& bar : rest)
            menu->addAction(withoutMnemonics(bar.name) + '\t' + sizeText(bar.slice.amount.bytes), this, bar.toggle);
        menu->popup(m_bars.back()->mapToGlobal(m_bars.back()->rect().bottomLeft()));
    };
    return sum;
}

} // namespace kp::ui
