#pragma once

#include "ui/playground/buffers/buffer_page.h"

namespace kp::ui {

class PlotView;

/// How many of the finite values lie in each of some equal bins.
class HistogramPage : public BufferPage {
    Q_OBJECT

public:
    explicit HistogramPage(BufferSource& source);

    void display(const ShownBuffer& shown) override { m_layers = shown.layers; }
    void useSummaries(std::span<const ValueSummary> summaries) override;

private:
    void draw();
    void readBin(std::optional<QPointF> point);

    PlotView* m_plot;
    std::vector<BufferLayer> m_layers;
    std::vector<ValueSummary> m_summaries;
    double m_from = 0; ///< These two are shares of the whole range.
    double m_share = 1;
};

} // namespace kp::ui
