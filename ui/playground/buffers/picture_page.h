#pragma once

#include "ui/playground/buffers/buffer_page.h"
#include "ui/playground/buffers/picture_colors.h"

namespace kp::ui {

/// A heat map or an image. Two layers stand side by side, and move together.
class PicturePage : public BufferPage {
    Q_OBJECT

public:
    enum class Kind { HeatMap, Image };

    PicturePage(BufferSource& source, Kind kind);

    void display(const ShownBuffer& shown) override;
    void useSummaries(std::span<const ValueSummary> summaries) override;
    void reveal(std::uint64_t element) override;

    /// Where the middle of a cell is drawn, in the last layer.
    QPointF positionOf(std::uint64_t column, std::uint64_t row) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Pane {
        Viewport viewport;
        std::vector<double> values;
        QImage image;
    };

    QRectF paneArea(std::size_t pane) const;
    QPointF sizeInCells() const;
    double fittingScale() const;
    double scale() const { return m_zoom * fittingScale(); }
    QTransform cellsToPane(std::size_t pane) const;
    QPointF cellAt(QPointF position) const;

    void moveTo(QPointF middle, double zoom);
    void zoomAround(QPointF cell, double factor);
    void point(std::optional<std::uint64_t> cell);
    void moveCursor(int across, int down);

    void pickCursor(bool wantsCause);
    void refetch();
    void recolor();
    void paintPane(QPainter& painter, std::size_t index) const;
    void paintValues(QPainter& painter, std::size_t index) const;
    void paintLegend(QPainter& painter, const ColorMap& map) const;

    Kind m_kind;
    ShownBuffer m_shown;
    PictureLayout m_layout;
    std::vector<Pane> m_panes;
    ValueRange m_wholeRange;
    Coloring m_coloring = Shades();
    double m_zoom = 1; ///< 1 fits the whole.
    QPointF m_middle;  ///< In cells.
    QPointF m_dragFrom;
    std::optional<std::uint64_t> m_cursor;
    LatestRequest m_request;
};

} // namespace kp::ui
