#pragma once

#include "core/tune/tune_table.h"
#include <QWidget>

namespace kp::ui {

/// A cell for each pair of values of two sweeps, with the best of the candidates that have them.
class TuneHeatMap : public QWidget {
    Q_OBJECT

public:
    TuneHeatMap();

    void display(std::shared_ptr<const TuneResult> result, const TuneAxes& axes);

Q_SIGNALS:
    void trialChosen(std::size_t trial);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    using Place = std::pair<std::uint32_t, std::uint32_t>; ///< Column and row.

    const std::vector<std::string>& columns() const { return m_result->sweeps().at(m_axes.across).values; }
    std::vector<std::string> rows() const;
    QRectF cellArea(Place place) const;
    std::optional<std::size_t> trialAt(QPointF position) const;
    std::optional<double> valueOf(std::size_t trial) const;
    void paintLabels(QPainter& painter) const;

    std::shared_ptr<const TuneResult> m_result;
    TuneAxes m_axes;
    std::map<Place, std::size_t> m_cells;
    std::size_t m_rowCount = 1;
};

} // namespace kp::ui
