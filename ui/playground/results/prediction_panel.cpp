#include "ui/playground/results/prediction_panel.h"

#include "core/base/text.h"
#include "core/project/form/launch_form.h"
#include "core/report/result_plots.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/gpu_model_chooser.h"
#include "ui/playground/results/bar_list.h"
#include "ui/playground/results/line_share_table.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QScrollArea>
#include <QStackedWidget>

namespace kp::ui {

PredictionPanel::PredictionPanel(Workspace& workspace, Session& session, SettingsStore& settings)
    : m_workspace(workspace), m_session(session), m_sizes(new ExpressionField(tr("Sizes to predict at"))),
      m_time(new Label({}, TextRole::Headline)), m_range(new Label({}, TextRole::Body, Tone::Muted)),
      m_doubts((new Label({}, TextRole::Body, Tone::Warning))->wrapped()), m_explanation((new Label)->wrapped()),
      m_remedies(makeColumn(nullptr, 2)), m_validation((new Label({}, TextRole::Caption, Tone::Faint))->wrapped()),
      m_detail(makeChooser(tr("Detail of the prediction"), 8)), m_details(new QStackedWidget),
      m_lines(new LineShareTable(tr("Predicted shares"),
                                 "Of the warps' time. A wait for a load counts towards the load's line")),
      m_steps(new BarList(tr("Predicted time of each step"), formatPredictedTime)),
      m_roofline(new PlotView(tr("Predicted roofline"))) {
    m_detail->addItems({tr("Lines"), tr("Steps"), tr("Roofline")});
    for (QWidget* page : std::initializer_list<QWidget*>{m_lines, m_steps, m_roofline})
        m_details->addWidget(page);
    m_details->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_details->setContentsMargins(0, space::tiny, space::small, 0);
    QBoxLayout* row = makeRow(this);
    row->addWidget(makeScrolling(makeWords(settings), Layer::Content), 6);
    row->addWidget(m_details, 5);

    connect(m_detail, &QComboBox::currentIndexChanged, m_details, &QStackedWidget::setCurrentIndex);
    connect(m_lines, &LineShareTable::placeChosen, this, &PredictionPanel::placeChosen);
    connect(m_sizes, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (const std::optional<ShownRun>& run = m_session.lastRun())
            m_workspace.editProject(
                [&](Project& project) { setField(project, run->kernel, {SetupField::PredictAt}, text.toStdString()); });
    });
    connect(&workspace, &Workspace::projectChanged, this, &PredictionPanel::showSizes);
    for (const auto signal : {&Session::runChanged, &Session::predictionChanged})
        connect(&session, signal, this, &PredictionPanel::showRun);
}

QWidget* PredictionPanel::makeWords(SettingsStore& settings) {
    m_time->setAccessibleName(tr("Predicted time"));
    m_explanation->setAccessibleName(tr("What bounds it"));
    m_sizes->setToolTip(tr("Other values than the launch's, such as n=4096. The simulator need not run them."));
    QBoxLayout* heading = makeRow(nullptr, space::small);
    heading->addWidget(new Label(tr("Predicted for the"), TextRole::Caption, Tone::Muted));
    heading->addWidget(makeGpuModelChooser(tr("GPU to predict"), settings));
    heading->addWidget(new Label(tr("at"), TextRole::Caption, Tone::Muted));
    heading->addWidget(m_sizes, 1);
    QBoxLayout* figure = makeRow(nullptr, space::medium);
    figure->addWidget(m_time);
    figure->addWidget(m_range->wrapped(), 1);
    figure->addWidget(m_detail);
    auto* words = new QWidget;
    QBoxLayout* column = makeColumn(words, space::tiny, padding(space::large, space::small));
    column->addLayout(heading);
    column->addLayout(figure);
    column->addWidget(m_doubts);
    column->addWidget(m_explanation);
    column->addLayout(m_remedies);
    column->addWidget(m_validation);
    column->addStretch();
    return words;
}

void PredictionPanel::showSizes() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (!run)
        return;
    const Project& project = m_workspace.project();
    m_sizes->setTyped(toQt(typedSetup(project, run->kernel.name).predictAt));
    m_sizes->setBlankMeaning(project.lesson.timed.empty() ? tr("the launch's sizes")
                                                          : toQt(describeSizes(project.lesson.timed)));
}

void PredictionPanel::showRun() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (!run || run->device.can.measureTime)
        return;
    showSizes();
    if (run->predicted)
        showPrediction(*run);
    else if (run->predictionProblem)
        showWords(tr("No prediction"), run->predictionProblem->what());
    else if (!run->isPredictable())
        showWords(tr("No prediction"), tr("The kernel did something wrong. Findings says what."));
    else if (run->timed == Timed::Never)
        showWords(tr("No prediction"), tr("Press Ctrl+Enter to run the kernel once."));
    else
        showWords(tr("Predicting…"), {});
}

void PredictionPanel::showWords(const QString& range, const QString& explanation) {
    m_time->setReading("–");
    m_range->setText(range);
    m_doubts->hide();
    m_explanation->setReading(explanation);
    m_validation->clear();
    clearLayout(m_remedies);
    m_lines->display({}, {});
    m_steps->display({}, {});
    m_roofline->display({});
}

void PredictionPanel::showPrediction(const ShownRun& run) {
    const Prediction& prediction = run.predicted.value().prediction;
    showWords(toQt(prediction.describeRange()), toQt(prediction.diagnosis.explanation));
    m_time->setReading(toQt(prediction.describeTime()));
    m_doubts->setText(tr("Do not rely on it. %1").arg(toQt(join(prediction.doubts, " "))));
    m_doubts->setHidden(prediction.doubts.empty());
    m_validation->setText(tr("This is not measured. %1").arg(toQt(prediction.describeValidation())));
    for (const Remedy& remedy : prediction.remedies) {
        auto* link = new Link(tr("What would help"));
        link->setWords(toQt(remedy.describe()));
        connect(link, &Link::clicked, this,
                [this, place = remedy.place] { Q_EMIT placeChosen(placeOf(place.file, place.line)); });
        m_remedies->addWidget(link, 0, Qt::AlignLeft);
    }
    showDetails(run);
}

void PredictionPanel::showDetails(const ShownRun& run) {
    const PredictedRun& predicted = run.predicted.value();
    std::vector<LineShareTable::Row> rows;
    for (const auto& [place, share] : predicted.prediction.lines)
        rows.push_back({placeOf(place.file, place.line), share});
    m_lines->display(std::move(rows), run.sourceLines);

    std::vector<double> times;
    for (const PredictedStep& step : predicted.prediction.steps)
        times.push_back(step.timeUs);
    if (times.empty())
        times.push_back(predicted.prediction.timeUs);
    m_steps->display(stepNamesOf(run), times);
    if (const bool hasSteps = times.size() > 1; std::exchange(m_hasSteps, hasSteps) != hasSteps)
        m_detail->setCurrentIndex(hasSteps ? Steps : Lines);
    m_roofline->display(rooflinePlot(predicted.roofline));
}

} // namespace kp::ui
