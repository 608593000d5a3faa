#pragma once

#include "ui/kit/theme/theme.h"

#include <QWidget>

class QBoxLayout;
class QScrollArea;
class QSplitter;

namespace kp::ui {

/// A background, with a hairline along some of its edges.
class Surface : public QWidget {
public:
    explicit Surface(Layer layer, Qt::Edges lines = {});

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Layer m_layer;
    Qt::Edges m_lines;
};

/// Layouts without Qt's default margins. `owner` may be null, for one that goes inside another.
QBoxLayout* makeColumn(QWidget* owner, int spacing = 0, QMargins margins = {});
QBoxLayout* makeRow(QWidget* owner, int spacing = 0, QMargins margins = {});

constexpr QMargins padding(int horizontal, int vertical) {
    return {horizontal, vertical, horizontal, vertical};
}

/// Scrolls `content` up and down, on a background of that layer.
QScrollArea* makeScrolling(QWidget* content, Layer layer);

/// The first widget takes whatever room the window gains.
QSplitter* makeSplitter(Qt::Orientation orientation, QWidget* first, QWidget* second, const QList<int>& sizes);

/// Deletes every widget and layout inside.
void clearLayout(QLayout* layout);

} // namespace kp::ui
