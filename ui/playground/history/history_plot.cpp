#include "ui/playground/history/history_plot.h"

#include "core/base/units.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"
#include <cmath>

namespace kp::ui {

HistoryPlot::HistoryPlot() : PlotView(tr("Time over the runs")) {
    connect(this, &PlotView::clicked, this, [this](QPointF point) {
        const auto place = static_cast<std::size_t>(std::lround(std::max(point.x(), 0.0)));
        if (place < m_ids.size())
            Q_EMIT runChosen(m_ids[place]);
    });
}

void HistoryPlot::showRuns(std::span<const RunRecord> records, std::optional<std::int64_t> selected) {
    using enum Trace::Kind;
    constexpr std::size_t mostDots = 80;
    const bool isTimed = std::ranges::any_of(records, [](const RunRecord& each) { return each.timing.has_value(); });
    std::vector<RunRecord> runs(records.rbegin(), records.rend());
    std::erase_if(runs, [&](const RunRecord& each) { return isTimed && !each.timing; });
    m_ids.clear();
    std::vector<Trace> lines;
    Trace wrong{Dots, [] { return theme().danger; }, {}, tr("wrong")};
    Trace chosen{Dots, [] { return translucent(theme().text, 0.3F); }, {}, {}, {}, 18};
    double lowest = std::numeric_limits<double>::max();
    double highest = 1e-3;
    for (const RunRecord& run : runs) {
        const QPointF point(static_cast<double>(m_ids.size()),
                            run.timing ? std::max(run.timing->medianUs, 1e-3) : run.resources.registers);
        m_ids.push_back(run.id);
        lowest = std::min(lowest, point.y());
        highest = std::max(highest, point.y());
        auto line = std::ranges::find(lines, toQt(run.kernel), &Trace::name);
        if (line == lines.end())
            line = lines.insert(line, {Line,
                                       [index = lines.size()] {
                                           return index == 0 ? theme().accent
                                                             : theme().series.at(index % theme().series.size());
                                       },
                                       {},
                                       toQt(run.kernel)});
        line->points << point;
        if (run.verdict == RunVerdict::Wrong || run.verdict == RunVerdict::Failed)
            wrong.points << point;
        if (run.id == selected)
            chosen.points << point;
    }
    Plot plot{{.low = -0.5,
               .high = static_cast<double>(std::max<std::size_t>(runs.size(), 1)) - 0.5,
               .isWhole = true,
               .title = tr("Run")},
              isTimed && highest > 30 * lowest ? Scale::around(lowest, highest, true)
                                               : Scale{.high = 1.12 * highest, .isWhole = !isTimed},
              {chosen}};
    plot.across.format = [ids = m_ids](double place) {
        return place < static_cast<double>(ids.size()) ? QString::number(ids[static_cast<std::size_t>(place)])
                                                       : QString();
    };
    if (isTimed)
        plot.up.format = [](double microseconds) {
            return microseconds > 0 ? toQt(formatMicroseconds(microseconds)) : "0";
        };
    else
        plot.up.title = tr("Registers");
    for (Trace& line : lines) {
        if (lines.size() == 1)
            line.name.clear();
        plot.traces.push_back(line);
        if (runs.size() <= mostDots || line.points.size() == 1)
            plot.traces.push_back({Dots, line.color, line.points});
    }
    plot.traces.push_back(wrong);
    display(std::move(plot));
}

} // namespace kp::ui
