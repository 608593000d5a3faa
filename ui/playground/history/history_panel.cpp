#include "ui/playground/history/history_panel.h"

#include "core/base/units.h"
#include "core/project/form/setup_edits.h"
#include "core/report/result_plots.h"
#include "core/run/reference.h"
#include "core/run/run_history.h"
#include "core/source/text_file.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/kit/widgets/surface.h"
#include "ui/kit/widgets/text_table.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/history/run_comparison_view.h"
#include <QBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QTableView>
#include <QToolButton>

namespace kp::ui {

namespace {

/// `latest` is the prediction that the plot is about. One for another GPU or other sizes says so.
TextTable::Cell timeCellOf(const RunRecord& run, const RecordedPrediction& latest) {
    if (run.timing)
        return {toQt(formatMicroseconds(run.timing->medianUs))};
    if (!run.prediction)
        return {"–", Tone::Faint};
    QString text = HistoryPanel::tr("%1 predicted").arg(toQt(formatPredictedTime(run.prediction->timeUs)));
    if (run.prediction->gpu != latest.gpu)
        text += ", " + toQt(run.prediction->gpu);
    else if (run.prediction->sizes != latest.sizes)
        text += HistoryPanel::tr(", other sizes");
    return {text,
            run.prediction->isTrusted ? Tone::Muted : Tone::Warning,
            {},
            {{Qt::ToolTipRole, plainToolTip(toQt(describe(*run.prediction)))}}};
}

TextTable::Row rowOf(const RunRecord& run, const RecordedPrediction& latest) {
    const bool isBad = run.verdict == RunVerdict::Wrong || run.verdict == RunVerdict::Failed;
    const Tone verdictTone = isBad ? Tone::Danger : (run.verdict == RunVerdict::Right ? Tone::Good : Tone::Faint);
    return {{QString::number(run.id), Tone::Muted, run.isPinned ? "pinned" : ""},
            {toQt(formatAge(std::chrono::seconds(secondsSinceEpoch() - run.time))), Tone::Muted},
            {toQt(run.kernel)},
            timeCellOf(run, latest),
            {QString::number(run.resources.registers), Tone::Muted},
            {toQt(isBad ? fmt::format("{}: {}", nameOf(run.verdict), run.note) : std::string(nameOf(run.verdict))),
             verdictTone}};
}

/// Puts a run's texts into the editor, as edits that can be undone, and its settings into the project. It writes no
/// file. Gives what they replaced, which undoes it. Throws Error, with nothing changed, where a header cannot be
/// opened.
RunInputs restoreInPlace(Workspace& workspace, RunInputs inputs) {
    RunInputs former{workspace.project()};
    SourceFiles disk;
    std::erase_if(inputs.files, [&](const UnsavedFile& file) {
        const Document* open = workspace.findDocument(file.path);
        const std::string* saved = open == nullptr ? disk.text(file.path) : nullptr;
        return open != nullptr ? open->text() == shownText(file.text) : saved != nullptr && *saved == file.text;
    });
    for (const UnsavedFile& file : inputs.files)
        former.files.push_back({file.path, std::string(workspace.openDocument(file.path).text())});
    for (const UnsavedFile& file : inputs.files)
        workspace.openDocument(file.path).editor()->replaceContents(shownText(file.text));
    relocate(inputs.project, former.project.folder);
    inputs.project.sourcePath = former.project.sourcePath;
    inputs.project.tuning = former.project.tuning;
    workspace.editProject([&](Project& project) { project = inputs.project; });
    return former;
}

} // namespace

HistoryPanel::HistoryPanel(Workspace& workspace, Session& session, const Environment& environment)
    : m_workspace(workspace), m_session(session), m_log(workspace, session, environment), m_model(new TextTable(this)),
      m_compare(makeButton(tr("Compare"), "split")), m_restore(makeButton(tr("Restore"), "refresh")),
      m_pin(makeButton(tr("Pin"), "pin")), m_use(makeButton(tr("Use as"))),
      m_message(new Label({}, TextRole::Caption, Tone::Faint)), m_undo(new Link(tr("Undo the restore"))),
      m_placeholder(new Placeholder(makeContent(), "chart")) {
    addWidget(m_placeholder);
    connect(&m_log, &RunLog::changed, this, &HistoryPanel::showRecords);
    connect(&m_log, &RunLog::failed, this, [this](const QString& message) {
        say(message, Tone::Danger);
        m_placeholder->setAside(message);
    });
    connect(&workspace, &Workspace::opened, this, [this] {
        setCurrentIndex(0);
        say({}, Tone::Faint);
    });
    connect(m_compare, &QPushButton::clicked, this, &HistoryPanel::compare);
    connect(m_restore, &QPushButton::clicked, this, &HistoryPanel::restore);
    connect(m_pin, &QPushButton::clicked, this,
            [this] { m_log.setPinned(selection().at(0).id, !selection().at(0).isPinned); });
    connect(m_undo, &Link::clicked, this, [this] {
        try {
            restoreInPlace(m_workspace, m_beforeRestoring.value());
            say({}, Tone::Faint);
            m_session.compile();
        } catch (const Error& failure) {
            say(failure.what(), Tone::Danger);
        }
    });
    say({}, Tone::Faint);
}

QWidget* HistoryPanel::makeContent() {
    m_table = makeTable(tr("Runs"));
    m_table->setModel(m_model);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->horizontalHeader()->setResizeContentsPrecision(30);
    m_table->verticalHeader()->setDefaultSectionSize(space::huge);
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &HistoryPanel::followSelection);
    connect(m_table, &QTableView::activated, this, &HistoryPanel::compare);
    m_compare->setToolTip(tr("Two selected runs, or one with the latest"));
    m_restore->setToolTip(tr("Put that run's source and settings back into the editor"));
    m_pin->setToolTip(tr("A pinned run is kept for good"));
    auto* roles = new QMenu(m_use);
    roles->addAction(tr("Baseline, for the time"), this, [this] { useAs(SetupField::Baseline); });
    roles->addAction(tr("Reference, for the results"), this, [this] { useAs(SetupField::Reference); });
    m_use->setMenu(roles);
    m_undo->setWords(tr("Undo"));
    QToolButton* clearButton = makeIconButton(tr("Clear the history of this source"), "trash");
    connect(clearButton, &QToolButton::clicked, this, &HistoryPanel::clear);

    QBoxLayout* bar = makeRow(nullptr, space::small, {space::medium, 6, space::medium, 2});
    for (QWidget* each :
         std::initializer_list<QWidget*>{m_compare, m_restore, m_pin, m_use, m_message->elided(), m_undo})
        bar->addWidget(each);
    bar->addStretch();
    bar->addWidget(clearButton);
    auto* content = new QWidget;
    QBoxLayout* row = makeRow(nullptr, space::small, {space::tiny, 0, 0, 0});
    row->addWidget(m_table, 6);
    row->addWidget(m_plot = new PlotView(tr("Time over the runs")), 5);
    connect(m_plot, &PlotView::clicked, this, [this](QPointF point) {
        const std::vector<RunRecord> runs = plottedRuns(m_shown);
        if (const auto place = static_cast<std::size_t>(qRound(std::max(point.x(), 0.0))); place < runs.size())
            select(runs[place].id);
    });
    QBoxLayout* column = makeColumn(content);
    column->addLayout(bar);
    column->addLayout(row, 1);
    return content;
}

void HistoryPanel::showEvent(QShowEvent* /*event*/) {
    showRecords();
    m_log.reload();
}

void HistoryPanel::showRecords() {
    if (!isVisible())
        return;
    const std::vector<RunRecord> selected = selection();
    const bool followsLatest = selected.empty() || selected.back().id == m_shown.front().id;
    const bool isSameList = std::ranges::equal(m_shown, m_log.records(), {}, &RunRecord::id, &RunRecord::id);
    if (!isSameList)
        m_table->clearSelection();
    m_shown = m_log.records();
    const RecordedPrediction latest = latestPrediction(m_shown).value_or(RecordedPrediction());
    m_model->display({{"Run", true}, {"When"}, {"Kernel"}, {"Time", true}, {"Registers", true}, {"Verdict"}},
                     static_cast<int>(m_shown.size()), [runs = m_shown, latest](int row) {
                         return rowOf(runs.at(static_cast<std::size_t>(row)), latest);
                     });
    if (m_shown.empty())
        return m_placeholder->showNote(tr("No runs of this source yet"),
                                       tr("Each run is kept here with its source, settings, verdict and time."));
    for (int column = 0; column + 1 < m_model->columnCount(); ++column)
        m_table->resizeColumnToContents(column);
    if (!isSameList)
        select(followsLatest ? m_shown.front().id : selected.back().id);
    followSelection();
    m_placeholder->showContent();
}

void HistoryPanel::select(std::int64_t id) {
    selectOnly(*m_table, static_cast<int>(std::ranges::find(m_shown, id, &RunRecord::id) - m_shown.begin()));
}

std::vector<RunRecord> HistoryPanel::selection() const {
    std::vector<RunRecord> runs;
    for (const QModelIndex& index : m_table->selectionModel()->selectedRows()) {
        if (index.row() < std::ssize(m_shown))
            runs.push_back(m_shown[static_cast<std::size_t>(index.row())]);
    }
    std::ranges::sort(runs, {}, &RunRecord::id);
    return runs;
}

void HistoryPanel::followSelection() {
    const std::vector<RunRecord> runs = selection();
    m_compare->setEnabled(!runs.empty() && runs.size() <= 2 && m_shown.size() > 1);
    for (QPushButton* button : {m_restore, m_pin, m_use})
        button->setEnabled(runs.size() == 1);
    m_pin->setAccessibleName(runs.size() == 1 && runs.front().isPinned ? tr("Unpin") : tr("Pin"));
    m_pin->setText(' ' + m_pin->accessibleName());
    m_plot->display(historyPlot(m_shown, runs.empty() ? std::nullopt : std::optional(runs.front().id)));
}

void HistoryPanel::compare() {
    const std::vector<RunRecord> runs = selection();
    if (runs.empty() || m_shown.size() < 2)
        return;
    const std::int64_t right = runs.size() > 1 ? runs.back().id : m_shown.front().id;
    const std::int64_t left = runs.front().id != right ? runs.front().id : m_shown[1].id;
    m_log.ask([=](History& history) { return compareRuns(history, left, right); },
              [=, this](RunComparison comparison) {
                  if (m_comparison == nullptr) {
                      addWidget(m_comparison = new RunComparisonView);
                      connect(m_comparison, &RunComparisonView::closed, this, [this] { setCurrentIndex(0); });
                  }
                  m_comparison->display(left, right, std::move(comparison));
                  setCurrentWidget(m_comparison);
              });
}

void HistoryPanel::restore() {
    const std::int64_t id = selection().at(0).id;
    m_log.ask(
        [id](History& history) { return history.inputsOf(id); },
        [this, id](RunInputs inputs) {
            if (inputs.project.sourcePath != m_workspace.project().sourcePath)
                return;
            try {
                m_beforeRestoring = restoreInPlace(m_workspace, std::move(inputs));
                say(tr("Restored run %1.").arg(id), Tone::Good);
                m_undo->show();
                m_session.compile();
            } catch (const Error& failure) {
                say(tr("%1 'kpad history restore %2 -o FOLDER' writes all its files anew.").arg(failure.what()).arg(id),
                    Tone::Danger);
            }
        });
}

void HistoryPanel::useAs(SetupField role) {
    const Kernel* kernel = m_session.kernel();
    if (kernel == nullptr || selection().size() != 1)
        return;
    const std::int64_t id = selection().front().id;
    m_log.setPinned(id, true);
    m_workspace.editProject([&](Project& project) { setField(project, *kernel, {role}, referenceTextOf(id)); });
    say((role == SetupField::Baseline ? tr("Later runs are timed against run %1.")
                                      : tr("Later results are compared with those of run %1."))
            .arg(id),
        Tone::Good);
}

void HistoryPanel::clear() {
    QMessageBox question(QMessageBox::Question, tr("Clear History"),
                         tr("Remove the runs of this source that are not pinned?"), QMessageBox::Cancel, this);
    const QAbstractButton* remove = question.addButton(tr("Remove"), QMessageBox::DestructiveRole);
    question.exec();
    if (question.clickedButton() == remove)
        m_log.clear();
}

void HistoryPanel::say(const QString& text, Tone tone) {
    m_message->setText(text);
    m_message->setTone(tone);
    m_undo->hide();
}

} // namespace kp::ui
