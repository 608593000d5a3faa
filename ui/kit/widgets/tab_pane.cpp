#include "ui/kit/widgets/tab_pane.h"

#include "ui/kit/theme/flat_style.h"

#include <QBoxLayout>
#include <QPainter>
#include <QStackedWidget>
#include <QTabBar>

namespace kp::ui {
namespace {

class Badge : public QWidget {
public:
    Badge(QString text, Tone tone) : m_text(std::move(text)), m_tone(tone) {
        setFont(fontFor(TextRole::Section));
        setAccessibleName(m_text);
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFixedSize(std::max(space::large, fontMetrics().horizontalAdvance(m_text) + 10), space::large);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        drawBox(painter, rect(), translucent(theme().color(m_tone), 0.18F), Qt::transparent, space::small);
        painter.setPen(theme().color(m_tone));
        painter.drawText(rect(), Qt::AlignCenter, m_text);
    }

private:
    QString m_text;
    Tone m_tone;
};

} // namespace

TabPane::TabPane(const QString& name, Layer layer) : Surface(layer), m_tabs(new QTabBar), m_pages(new QStackedWidget) {
    m_tabs->setAccessibleName(name);
    m_tabs->setExpanding(false);
    m_tabs->setDrawBase(false);
    auto* strip = new Surface(Layer::Panel, Qt::BottomEdge);
    strip->setFixedHeight(tabHeight);
    m_strip = makeRow(strip, 0, padding(space::tiny, 0));
    m_strip->addWidget(m_tabs);

    QBoxLayout* column = makeColumn(this);
    column->addWidget(strip);
    column->addWidget(m_pages, 1);
    connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
}

void TabPane::addPage(QWidget* page, const QString& title) {
    m_pages->addWidget(page);
    m_tabs->addTab(title);
}

void TabPane::addBesideTabs(QWidget* widget) {
    m_strip->addWidget(widget, 1);
}

void TabPane::addAtEnd(QWidget* widget) {
    m_strip->addWidget(widget, 0, Qt::AlignRight | Qt::AlignVCenter);
}

void TabPane::removePage(QWidget* page) {
    const int index = indexOf(page);
    m_pages->removeWidget(page);
    m_tabs->removeTab(index);
    m_pages->setCurrentIndex(m_tabs->currentIndex());
}

void TabPane::setPageHidden(QWidget* page, bool isHidden) {
    if (m_tabs->isTabVisible(indexOf(page)) == isHidden)
        m_tabs->setTabVisible(indexOf(page), !isHidden);
}

void TabPane::showPage(QWidget* page) {
    m_tabs->setCurrentIndex(indexOf(page));
}

void TabPane::focusPage(QWidget* page) {
    showPage(page);
    for (QWidget* each = page; each == page || page->isAncestorOf(each);) {
        if (each->isVisible() && each->isEnabled() && (each->focusPolicy() & Qt::TabFocus) != 0)
            return each->setFocus(Qt::TabFocusReason);
        each = each->nextInFocusChain();
        if (each == page)
            break;
    }
    m_tabs->setFocus(Qt::TabFocusReason);
}

void TabPane::setBadge(QWidget* page, const QString& text, Tone tone) {
    const int index = indexOf(page);
    const std::unique_ptr<QWidget> former(m_tabs->tabButton(index, QTabBar::RightSide));
    if (former || !text.isEmpty())
        m_tabs->setTabButton(index, QTabBar::RightSide, text.isEmpty() ? nullptr : new Badge(text, tone));
}

QWidget* TabPane::currentPage() const {
    return m_pages->currentWidget();
}

QWidget* TabPane::pageAt(int index) const {
    return m_pages->widget(index);
}

int TabPane::indexOf(QWidget* page) const {
    return m_pages->indexOf(page);
}

} // namespace kp::ui
