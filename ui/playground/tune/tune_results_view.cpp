#include "ui/playground/tune/tune_results_view.h"

#include "core/tune/tune_export.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/kit/widgets/surface.h"
#include "ui/kit/widgets/text_table.h"
#include "ui/model/workspace/workspace.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QStackedWidget>
#include <QTableView>

namespace kp::ui {

namespace {

TextTable::Row rowOf(const TuneResult& result, std::size_t trial) {
    const bool isOk = result.trials[trial].status == TrialStatus::Ok;
    TextTable::Row row;
    for (const std::string& text : tuneRow(result, trial))
        row.push_back({toQt(text), isOk ? Tone::Normal : Tone::Muted});
    row[result.sweeps().size()].tone = isOk ? Tone::Good : Tone::Danger;
    row.back().tone = result.isBest(trial) ? Tone::Accent : Tone::Muted;
    return row;
}

/// Gives whether the items are new.
bool offer(QComboBox& chooser, const QStringList& items) {
    if (chooser.property("items").toStringList() == items)
        return false;
    chooser.setProperty("items", items);
    chooser.clear();
    chooser.addItems(items);
    return true;
}

} // namespace

TuneResultsView::TuneResultsView(Workspace& workspace)
    : m_workspace(workspace), m_view(makeChooser(tr("Sweep view"), 8)), m_figure(makeChooser(tr("Figure"), 9)),
      m_across(makeChooser(tr("Across"), 9)), m_down(makeChooser(tr("Down"), 9)),
      m_apply(makeButton(tr("Apply best"), "check")), m_pages(new QStackedWidget), m_model(new TextTable(this)),
      m_table(makeTable(tr("Candidates"))), m_heatMap(new TuneHeatMap),
      m_outcome(new Label({}, TextRole::Caption, Tone::Muted)) {
    m_view->addItems({tr("Table"), tr("Heat map"), tr("Scaling")});
    m_table->setModel(m_model);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->verticalHeader()->setDefaultSectionSize(space::huge);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->horizontalHeader()->setResizeContentsPrecision(30);
    m_pages->addWidget(m_table);
    m_pages->addWidget(m_heatMap);
    m_outcome->setAccessibleName(tr("Outcome of the sweep"));
    m_outcome->wrapped()->setContentsMargins(space::medium, space::tiny, space::medium, 6);
    QPushButton* exportButton = makeButton(tr("Export…"), "save");

    QBoxLayout* bar = makeRow(nullptr, space::small, {space::medium, 6, space::medium, 2});
    for (QComboBox* chooser : {m_view, m_figure, m_across, m_down}) {
        chooser->setMinimumWidth(60);
        bar->addWidget(chooser);
        connect(chooser, &QComboBox::activated, this, &TuneResultsView::showChart);
    }
    bar->addStretch();
    bar->addWidget(m_apply);
    bar->addWidget(exportButton);
    QBoxLayout* column = makeColumn(this);
    column->addLayout(bar);
    column->addWidget(m_pages, 1);
    column->addWidget(m_outcome);

    connect(m_apply, &QPushButton::clicked, this, &TuneResultsView::apply);
    connect(exportButton, &QPushButton::clicked, this, &TuneResultsView::save);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &TuneResultsView::offerApply);
    connect(m_heatMap, &TuneHeatMap::trialChosen, this, [this](std::size_t trial) {
        selectOnly(*m_table, static_cast<int>(std::ranges::find(m_ranking, trial) - m_ranking.begin()));
        m_view->setCurrentIndex(Table);
        showChart();
    });
}

void TuneResultsView::display(std::shared_ptr<const TuneResult> result, bool isFinal) {
    constexpr qsizetype mostLines = 4;
    m_result = std::move(result);
    m_table->clearSelection();
    m_ranking = m_result->ranking();
    const QStringList lines = toQt(describeOutcome(*m_result)).split('\n');
    m_outcome->setReading(isFinal ? toQt(m_result->summary()) + ' ' + lines.mid(0, mostLines).join(' ') : QString());
    m_outcome->setTone(Tone::Muted);
    offerAxes();
    showTable();
    showChart();
    offerApply();
}

void TuneResultsView::offerAxes() {
    QStringList figures;
    for (const TuneFigure& figure : figuresOf(*m_result))
        figures << toQt(figure.name);
    offer(*m_figure, figures);
    const std::vector<Sweep>& sweeps = m_result->sweeps();
    QStringList across;
    QStringList down;
    for (const Sweep& sweep : sweeps) {
        across << tr("over %1").arg(toQt(sweep.name));
        down << tr("by %1").arg(toQt(sweep.name));
    }
    if (!offer(*m_across, across))
        return;
    offer(*m_down, down);
    const auto size = std::ranges::find(sweeps, true, &Sweep::isSize);
    m_across->setCurrentIndex(size != sweeps.end() ? static_cast<int>(size - sweeps.begin()) : 0);
    m_down->setCurrentIndex(m_across->currentIndex() == 0 && sweeps.size() > 1 ? 1 : 0);
}

void TuneResultsView::showTable() {
    m_model->display(tuneColumns(*m_result), static_cast<int>(m_ranking.size()),
                     [result = m_result, ranking = m_ranking](int row) {
                         return rowOf(*result, ranking.at(static_cast<std::size_t>(row)));
                     });
    for (int column = 0; column + 1 < m_model->columnCount(); ++column) {
        m_table->resizeColumnToContents(column);
        m_table->setColumnWidth(column, m_table->columnWidth(column) + space::small);
    }
}

void TuneResultsView::showChart() {
    const int view = m_view->currentIndex();
    for (QComboBox* chooser : {m_figure, m_across, m_down})
        chooser->setVisible(view != Table && chooser->count() > 1);
    const TuneAxes axes{figuresOf(*m_result).at(m_figure->currentIndex()),
                        static_cast<std::size_t>(m_across->currentIndex()),
                        static_cast<std::size_t>(m_down->currentIndex())};
    if (view == Scaling && m_scaling == nullptr)
        m_pages->addWidget(m_scaling = new PlotView(tr("Scaling plot")));
    m_pages->setCurrentIndex(view);
    if (view == HeatMap)
        m_heatMap->display(m_result, axes);
    else if (view == Scaling)
        m_scaling->display(scalingPlot(*m_result, axes));
}

std::optional<std::size_t> TuneResultsView::chosenTrial() const {
    const QModelIndexList rows = m_table->selectionModel()->selectedRows();
    return rows.isEmpty() ? m_result->best() : m_ranking.at(static_cast<std::size_t>(rows.front().row()));
}

void TuneResultsView::offerApply() {
    const std::optional<std::size_t> trial = chosenTrial();
    m_apply->setAccessibleName(trial == m_result->best() && !m_result->isSimulated ? tr("Apply best")
                                                                                   : tr("Apply selected"));
    m_apply->setText(' ' + m_apply->accessibleName());
    m_apply->setEnabled(trial && !m_result->trials[*trial].kernel.empty());
}

void TuneResultsView::apply() {
    const std::shared_ptr<const TuneResult> result = m_result;
    const Trial& trial = result->trials.at(chosenTrial().value());
    m_workspace.editProject([&](Project& project) { result->apply(trial, project); });
    m_outcome->setReading(tr("Applied %1.").arg(toQt(describeConfig(result->configOf(trial)))));
    m_outcome->setTone(Tone::Good);
    Q_EMIT applied();
}

void TuneResultsView::save() {
    const Project& project = m_workspace.project();
    const auto file = chooseFileToSave(this, tr("Export Results"),
                                       project.folder / (project.sourcePath.stem().string() + "-sweep.csv"),
                                       {{tr("Table"), {"csv"}}, {tr("JSON"), {"json"}}});
    if (!file)
        return;
    try {
        exportResults(*m_result, *file);
        m_outcome->setReading(tr("Saved %1").arg(shortPathText(*file)));
        m_outcome->setTone(Tone::Good);
    } catch (const Error& failure) {
        m_outcome->setReading(failure.what());
        m_outcome->setTone(Tone::Danger);
    }
}

} // namespace kp::ui
