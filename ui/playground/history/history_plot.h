#pragma once

#include "core/project/run_record.h"
#include "ui/kit/plots/plot_view.h"

namespace kp::ui {

/// The time of each run, from the earliest to the latest, with a line for each kernel. Where nothing was timed, it
/// shows the registers.
class HistoryPlot : public PlotView {
    Q_OBJECT

public:
    HistoryPlot();

    /// The latest first.
    void showRuns(std::span<const RunRecord> records, std::optional<std::int64_t> selected);

Q_SIGNALS:
    void runChosen(std::int64_t id);

private:
    std::vector<std::int64_t> m_ids; ///< By their place along the axis.
};

} // namespace kp::ui
