#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScrollArea>
#include <QScrollBar>
#include <QSplitter>

namespace kp::ui {
namespace {

QBoxLayout* makeBox(QBoxLayout::Direction direction, QWidget* owner, int spacing, QMargins margins) {
    auto* layout = new QBoxLayout(direction, owner);
    layout->setSpacing(spacing);
    layout->setContentsMargins(margins);
    return layout;
}

} // namespace

Surface::Surface(Layer layer, Qt::Edges lines) : m_layer(layer), m_lines(lines) {
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void Surface::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().color(m_layer));
    const auto drawLine = [&](Qt::Edge edge, const QRect& line) {
        if (m_lines.testFlag(edge))
            painter.fillRect(line, theme().faintStroke);
    };
    drawLine(Qt::TopEdge, {0, 0, width(), 1});
    drawLine(Qt::BottomEdge, {0, height() - 1, width(), 1});
    drawLine(Qt::LeftEdge, {0, 0, 1, height()});
    drawLine(Qt::RightEdge, {width() - 1, 0, 1, height()});
}

QBoxLayout* makeColumn(QWidget* owner, int spacing, QMargins margins) {
    return makeBox(QBoxLayout::TopToBottom, owner, spacing, margins);
}

QBoxLayout* makeRow(QWidget* owner, int spacing, QMargins margins) {
    return makeBox(QBoxLayout::LeftToRight, owner, spacing, margins);
}

QScrollArea* makeScrolling(QWidget* content, Layer layer) {
    auto* background = new Surface(layer);
    makeColumn(background)->addWidget(content);
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidgetResizable(true);
    area->setWidget(background);
    followTheme(area, [area, layer] {
        QPalette colors;
        colors.setColor(QPalette::Base, theme().color(layer));
        area->verticalScrollBar()->setPalette(colors);
    });
    return area;
}

QSplitter* makeSplitter(Qt::Orientation orientation, QWidget* first, QWidget* second, const QList<int>& sizes) {
    auto* splitter = new QSplitter(orientation);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes(sizes);
    return splitter;
}

void clearLayout(QLayout* layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            // Not deleted at once, because the call may come from that widget's own signal.
            widget->hide();
            widget->deleteLater();
        } else if (item->layout() != nullptr) {
            clearLayout(item->layout());
        }
    }
}

} // namespace kp::ui
