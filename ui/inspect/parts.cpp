#include "ui/inspect/parts.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QTabBar>
#include <QTextLayout>

namespace kp::ui {
namespace {

/// Lets seven tabs fit a side panel.
class CloseTabsStyle : public FlatStyle {
public:
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
        return metric == PM_TabBarTabHSpace ? space::large : FlatStyle::pixelMetric(metric, option, widget);
    }
};

} // namespace

QFont verbatimFont(TextRole role) {
    QFont font = fontFor(role);
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

QWidget* inset(QWidget* view, int top) {
    auto* frame = new QWidget;
    makeColumn(frame, 0, {space::small, top, 0, 0})->addWidget(view);
    return frame;
}

ControlStrip::ControlStrip()
    : widget(new Surface(Layer::Content, Qt::BottomEdge)),
      row(makeRow(widget, space::tiny, {space::large, 0, space::medium, 1})) {
    widget->setFixedHeight(controlHeight + space::medium);
}

ReflowingPair::ReflowingPair(QWidget* first, QWidget* second, int widthForRow)
    : m_box(makeColumn(this)), m_widthForRow(widthForRow) {
    m_box->setSizeConstraint(QLayout::SetNoConstraint);
    m_box->addWidget(first);
    m_box->addWidget(second);
}

void ReflowingPair::setRowShares(int first, int second, bool fillsColumn) {
    m_shares = {first, second};
    m_fillsColumn = fillsColumn;
    arrange();
}

void ReflowingPair::setGaps(int inRow, int inColumn) {
    m_gapInRow = inRow;
    m_gapInColumn = inColumn;
    arrange();
}

QSize ReflowingPair::minimumSizeHint() const {
    return {0, QWidget::minimumSizeHint().height()}; // A row's own minimum would keep it from ever becoming a column.
}

void ReflowingPair::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void ReflowingPair::arrange() {
    const bool isRow = width() >= m_widthForRow;
    m_box->setDirection(isRow ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    if (const int gap = isRow ? m_gapInRow : m_gapInColumn; gap != m_box->spacing())
        m_box->setSpacing(gap);
    for (int index = 0; const int share : m_shares)
        m_box->setStretch(index++, isRow || m_fillsColumn ? share : 0);
}

Paragraph::Paragraph(const QString& text, TextRole role, Tone tone) : Label({}, role, tone) {
    setFont(verbatimFont(role));
    setWordWrap(true);
    setContent(text);
}

void Paragraph::setContent(const QString& text) {
    constexpr qsizetype longestShown = 600;
    m_content = text;
    setText(cutShort(text, longestShown));
}

int Paragraph::heightForWidth(int width) const {
    return layOut(width, nullptr);
}

void Paragraph::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    layOut(width(), &painter);
}

void Paragraph::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("&Copy"), this, [this] { QApplication::clipboard()->setText(m_content); });
    menu->popup(event->globalPos());
}

int Paragraph::layOut(int width, QPainter* painter) const {
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    QTextLayout layout(text().replace('\n', QChar::LineSeparator), font(), this);
    layout.setTextOption(wrapping);
    int height = 0;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition(QPoint(0, height));
        height += fontMetrics().height() + 2;
    }
    layout.endLayout();
    if (painter != nullptr)
        layout.draw(painter, {0, 1});
    return height;
}

Chip::Chip(const QString& text, Tone tone) : Label(text, TextRole::Caption, tone), m_tint(tone) {
    constexpr int height = 20;
    constexpr int widest = 200;
    elided()->setContentsMargins(padding(space::small, 0));
    setFixedHeight(height);
    setMaximumWidth(widest);
}

void Chip::paintEvent(QPaintEvent* event) {
    {
        QPainter painter(this);
        drawBox(painter, rect(), translucent(theme().color(m_tint), 0.14F), Qt::transparent, cornerRadius);
    }
    Label::paintEvent(event);
}

OptionalTabs::OptionalTabs(const QString& name) : TabPane(name, Layer::Content) {
    auto* style = new CloseTabsStyle;
    style->setParent(tabBar());
    tabBar()->setStyle(style);
    tabBar()->parentWidget()->layout()->setContentsMargins(space::small, 0, space::tiny, 0);
    connect(tabBar(), &QTabBar::currentChanged, this, [this](int index) {
        if (!m_isRearranging)
            m_chosen = index;
    });
}

void OptionalTabs::showOnly(const std::vector<QWidget*>& pages) {
    const QScopedValueRollback guard(m_isRearranging, true);
    const auto isWanted = [&](int index) {
        return std::find(pages.begin(), pages.end(), pageAt(index)) != pages.end();
    };
    // Qt would leave a tab that it hides for a neighbour, which may start work when it is shown.
    if (!isWanted(tabBar()->currentIndex()))
        tabBar()->setCurrentIndex(0);
    for (int index = 1; index < tabBar()->count(); ++index) {
        if (tabBar()->isTabVisible(index) != isWanted(index))
            tabBar()->setTabVisible(index, isWanted(index));
    }
    tabBar()->setCurrentIndex(isWanted(m_chosen) ? m_chosen : 0);
    tabBar()->updateGeometry();
    tabBar()->update();
}

} // namespace kp::ui
