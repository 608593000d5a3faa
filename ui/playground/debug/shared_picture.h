#pragma once

#include "core/debug/debug_view.h"

#include <QWidget>

class QScrollArea;

namespace kp::ui {

class DebugSession;

/// The block's shared arrays, with what was read and written lit. A click on a cell goes to the line that wrote it.
class SharedPicture : public QWidget {
public:
    enum class Kind {
        Grid,   ///< Each in its declared shape, with its values.
        Rounds, ///< A row for each stretch between two barriers, with lines along which values flowed.
    };

    SharedPicture(DebugSession& debugging, Kind kind);

    /// The area adopts it. Rounds are made as tall as fits there.
    QScrollArea* inScrollArea();

    /// Of a cell of the Grid.
    QRectF boxOf(std::size_t array, std::size_t cell) const;

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* viewport, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    struct Panel {
        const debug::SharedView* array = nullptr;
        QRectF area; ///< Of its cells.
        std::size_t columns = 1;
        QSizeF cell;

        QRectF boxAt(std::size_t row, std::size_t column) const;
    };

    void layOut();
    Panel gridPanel(const debug::SharedView& array, QPointF corner, double room) const;
    Panel roundsPanel(const debug::SharedView& array, QPointF corner, double room) const;
    void paintGrid(QPainter& painter, const Panel& panel, const QRect& exposed) const;
    void paintRounds(QPainter& painter, const Panel& panel) const;
    std::optional<std::pair<const debug::SharedView*, std::size_t>> cellAt(QPointF position) const;

    DebugSession& m_debugging;
    Kind m_kind;
    QWidget* m_viewport = nullptr;
    std::shared_ptr<const debug::DebugView> m_view; ///< What the panels point into.
    std::vector<Panel> m_panels;
};

/// Says what the colours of a SharedPicture mean.
QWidget* makeSharedLegend();

} // namespace kp::ui
