#include "ui/playground/results/counters_panel.h"

#include "core/run/nsight.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/playground/results/bar_list.h"
#include "ui/playground/results/line_share_table.h"

#include <QBoxLayout>
#include <QProcess>

namespace kp::ui {

namespace {

std::string percentText(double share) {
    return fmt::format("{:.0f}%", 100 * share);
}

} // namespace

CountersPanel::CountersPanel(Session& session, Machine& machine)
    : m_session(session), m_machine(machine), m_explanation((new Label({}, TextRole::Strong))->wrapped()),
      m_problem((new Label({}, TextRole::Body, Tone::Warning))->wrapped()),
      m_nsight(new Link(tr("Open in Nsight Compute"))),
      m_units(new BarList(tr("Share of each unit's peak"), percentText, 1)),
      m_rates((new Label({}, TextRole::Caption, Tone::Muted))->wrapped()),
      m_lines(
          new LineShareTable(tr("Stalls by line"), "Of the warps' time. A wait counts towards the line that waits")) {
    m_explanation->setAccessibleName(tr("What the counters say"));
    m_problem->setAccessibleName(tr("Problem with the counters"));
    QBoxLayout* heading = makeRow(nullptr, space::large);
    heading->addWidget(m_explanation, 1);
    heading->addWidget(m_nsight, 0, Qt::AlignTop);
    QBoxLayout* shares = makeColumn(nullptr, space::tiny);
    shares->addWidget(m_units, 1);
    shares->addWidget(m_rates);
    QBoxLayout* details = makeRow(nullptr, space::large);
    details->addLayout(shares, 2);
    details->addWidget(m_lines, 3);
    QBoxLayout* column = makeColumn(this, space::tiny, {0, space::small, 0, 0});
    column->addLayout(heading);
    column->addWidget(m_problem);
    column->addLayout(details, 1);
    connect(&session, &Session::timingChanged, this, &CountersPanel::showRun);
    connect(m_lines, &LineShareTable::placeChosen, this, &CountersPanel::placeChosen);
    connect(m_nsight, &Link::clicked, this, &CountersPanel::openInNsight);
    showRun();
}

void CountersPanel::showRun() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    m_request.cancel();
    m_nsight->setWords(m_nsight->accessibleName());
    m_nsight->setVisible(run && run->counters && canUseNsight(m_machine.environment(), run->device));
    if (run && run->counters) {
        m_explanation->setReading(toQt(run->counters->diagnosis.explanation));
        warn(toQt(run->counters->stallProblem));
    } else if (run && run->countersProblem) {
        m_explanation->setReading(
            run->predicted
                ? tr("Predicted, not counted: %1").arg(toQt(run->predicted->prediction.diagnosis.explanation))
                : QString());
        warn(run->countersProblem->what());
    } else {
        m_explanation->setReading(tr("The next run reads the counters."));
        warn({});
    }
    if (run)
        showShares(*run);
}

void CountersPanel::showShares(const ShownRun& run) {
    const CounterReport counters = run.counters.value_or(CounterReport());
    QStringList units;
    std::vector<double> shares;
    QStringList rates;
    for (const auto& [counter, share] : counters.values) {
        if (counter > Counter::Memory) {
            rates << toQt(titleOf(counter)) + ' ' + toQt(percentText(share));
        } else if (share >= 0.005) {
            units << toQt(titleOf(counter));
            shares.push_back(share);
        }
    }
    m_units->display(units, shares);
    m_rates->setText(rates.join(" · "));
    std::vector<LineShareTable::Row> rows;
    for (const LineStalls& line : counters.lines)
        rows.push_back({placeOf(line.place.file, line.place.line), line.share, toQt(line.reasons.front().awaited())});
    for (const LineShare& line :
         run.predicted ? std::span(run.predicted->prediction.lines) : std::span<const LineShare>())
        rows.push_back({placeOf(line.place.file, line.place.line), line.share});
    m_lines->display(std::move(rows), run.sourceLines);
}

void CountersPanel::openInNsight() {
    const RunRequest run = m_session.lastRun().value();
    const std::optional<fs::path> file =
        chooseFileToSave(this, tr("Save Nsight Compute's Report"),
                         run.input.project.folder / (run.build->sourcePath.stem().string() + ".ncu-rep"),
                         {{tr("Nsight Compute report"), {"ncu-rep"}}});
    if (!file)
        return;
    const auto finish = [this](const QString& problem) {
        m_nsight->setWords(m_nsight->accessibleName());
        warn(problem);
    };
    m_nsight->setWords(tr("Nsight Compute is profiling…"));
    const std::stop_token stop = m_request.renew();
    // On the device's thread, so that no timing runs beside it.
    m_machine.withDevice(
        stop,
        [run, file = *file, stop](RunFlow& flow) {
            writeNsightReport(flow.environment(), run, file, stop);
            return flow.environment().toolkit.nsightCompute.value().parent_path() / "ncu-ui";
        },
        [file = *file, finish](const fs::path& viewer) {
            const bool hasStarted = QProcess::startDetached(pathText(viewer), {pathText(file)});
            finish(hasStarted ? QString() : tr("The report is saved, but %1 does not start.").arg(pathText(viewer)));
        },
        [finish](const Error& failure) { finish(failure.what()); });
}

void CountersPanel::warn(const QString& problem) {
    m_problem->setReading(problem);
    m_problem->setHidden(problem.isEmpty());
}

} // namespace kp::ui
