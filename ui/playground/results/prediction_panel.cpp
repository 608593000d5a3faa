#include "ui/playground/results/prediction_panel.h"

#include "core/base/text.h"
#include "ui/kit/problem.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/surface.h"
#include "ui/kit/widgets/text_table.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/settings.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QScrollArea>
#include <QTableView>

namespace kp::ui {

namespace {

SourceLines linesOf(const Prediction& prediction, const RunRequest& run) {
    std::vector<SourceLine> places;
    std::ranges::transform(prediction.lines, std::back_inserter(places), &LineShare::place);
    std::vector<UnsavedFile> texts{{run.build->sourcePath, run.build->source}};
    std::ranges::copy(run.input.unsavedFiles, std::back_inserter(texts));
    return readNamedLines({}, {}, nullptr, places, texts);
}

} // namespace

PredictionPanel::PredictionPanel(Session& session, Machine& machine, SettingsStore& settings)
    : m_session(session), m_machine(machine), m_settings(settings), m_gpu(makeChooser(tr("GPU to predict"), 10)),
      m_time(new Label({}, TextRole::Headline)), m_range(new Label({}, TextRole::Body, Tone::Muted)),
      m_doubts((new Label({}, TextRole::Body, Tone::Warning))->wrapped()), m_explanation((new Label)->wrapped()),
      m_remedies(makeColumn(nullptr, 2)), m_validation((new Label({}, TextRole::Caption, Tone::Faint))->wrapped()),
      m_lines(makeTable(tr("Predicted shares"))), m_model(new TextTable(this)), m_predictor(machine.environment()) {
    m_time->setAccessibleName(tr("Predicted time"));
    m_explanation->setAccessibleName(tr("What bounds it"));
    for (const GpuModel& model : gpuModels())
        m_gpu->addItem(toQt(model.name), toQt(model.id));
    m_gpu->addItem(tr("A measured profile…"));
    m_gpu->setCurrentIndex(m_chosenGpu = std::max(0, m_gpu->findData(toQt(settings.values().gpuModel))));
    m_model->display({{"Share", true, "Of the warps' time. A wait for a load counts towards the load's line"},
                      {"Line", true},
                      {"Source"}},
                     0, {});
    m_lines->setModel(m_model);
    m_lines->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_lines->horizontalHeader()->setSectionResizeMode(2, QHeaderView::Stretch);

    QBoxLayout* heading = makeRow(nullptr, space::small);
    heading->addWidget(new Label(tr("Predicted, not measured, for the"), TextRole::Caption, Tone::Muted));
    heading->addWidget(m_gpu);
    heading->addStretch();
    QBoxLayout* figure = makeRow(nullptr, space::medium);
    figure->addWidget(m_time);
    figure->addWidget(m_range->elided(), 1);
    auto* words = new QWidget;
    QBoxLayout* column = makeColumn(words, space::tiny, padding(space::large, space::small));
    column->addLayout(heading);
    column->addLayout(figure);
    column->addWidget(m_doubts);
    column->addWidget(m_explanation);
    column->addLayout(m_remedies);
    column->addWidget(m_validation);
    column->addStretch();
    QBoxLayout* row = makeRow(this);
    row->addWidget(makeScrolling(words, Layer::Content), 1);
    row->addWidget(m_lines, 1);

    connect(m_gpu, &QComboBox::activated, this, &PredictionPanel::chooseGpu);
    connect(&session, &Session::runChanged, this, &PredictionPanel::predict);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(m_lines, signal, this, [this](const QModelIndex& index) {
            const SourceLine& place = m_shares.at(static_cast<std::size_t>(index.row())).place;
            Q_EMIT placeChosen(placeOf(place.file, place.line));
        });
}

void PredictionPanel::showEvent(QShowEvent* /*event*/) {
    if (m_isStale)
        predict();
}

void PredictionPanel::chooseGpu(int index) {
    if (index < std::ssize(gpuModels())) {
        m_settings.update([&](Settings& values) { values.gpuModel = m_gpu->itemData(index).toString().toStdString(); });
    } else if (index == m_gpu->count() - 1) {
        const std::optional<fs::path> file = chooseFileToOpen(this, {}, {tr("GPU profile"), {"json"}});
        if (!file)
            return m_gpu->setCurrentIndex(m_chosenGpu);
        m_gpu->insertItem(index, pathText(file->stem()), pathText(*file));
    }
    m_gpu->setCurrentIndex(m_chosenGpu = index);
    predict();
}

void PredictionPanel::predict() {
    const std::stop_token stop = m_request.renew();
    const std::optional<ShownRun>& shown = m_session.lastRun();
    m_isStale = !isVisible();
    if (m_isStale || !shown || shown->device.can.measureTime)
        return;
    if (std::ranges::any_of(shown->result.findings, blamesKernel))
        return showWords(tr("No prediction"), tr("The kernel did something wrong. Findings says what."));
    showWords(tr("Predicting…"), {});
    const auto fail = [this](const Error& failure) { showWords(tr("No prediction"), failure.what()); };
    const auto run = std::make_shared<const RunRequest>(*shown);
    using Subject = std::pair<PredictedGpu, std::shared_ptr<const Build>>;
    m_machine.withCompiler(
        stop,
        [run, stop, name = m_gpu->currentData().toString().toStdString()](BuildFlow& builds) {
            const PredictedGpu gpu = gpuToPredict(name);
            return Subject(gpu, buildToPredict(builds, *run, gpu.profile, stop));
        },
        [=, this](const Subject& subject) {
            m_queue.post(
                stop,
                [=, this] {
                    Prediction prediction = m_predictor.predict(*subject.second, *run, subject.first, stop);
                    SourceLines lines = linesOf(prediction, *run);
                    return std::pair(std::move(prediction), std::move(lines));
                },
                [this](const std::pair<Prediction, SourceLines>& result) {
                    showPrediction(result.first, result.second);
                },
                fail);
        },
        fail);
}

void PredictionPanel::showWords(const QString& range, const QString& explanation) {
    m_time->setReading("–");
    m_range->setText(range);
    m_doubts->hide();
    m_explanation->setReading(explanation);
    m_validation->clear();
    clearLayout(m_remedies);
    m_model->replaceRows(0, {});
}

void PredictionPanel::showPrediction(const Prediction& prediction, const SourceLines& lines) {
    showWords(toQt(prediction.describeRange()), toQt(prediction.explanation));
    m_time->setReading(toQt(prediction.describeTime()));
    m_doubts->setText(tr("Do not rely on it. %1").arg(toQt(join(prediction.doubts, " "))));
    m_doubts->setHidden(prediction.doubts.empty());
    m_validation->setText(toQt(prediction.describeValidation()));
    for (const Remedy& remedy : prediction.remedies) {
        auto* link = new Link(tr("What would help"));
        link->setWords(toQt(remedy.describe()));
        connect(link, &Link::clicked, this,
                [this, place = remedy.place] { Q_EMIT placeChosen(placeOf(place.file, place.line)); });
        m_remedies->addWidget(link, 0, Qt::AlignLeft);
    }
    m_shares = prediction.lines;
    m_model->replaceRows(static_cast<int>(m_shares.size()), [shares = m_shares, lines](int row) -> TextTable::Row {
        const auto& [line, share] = shares[static_cast<std::size_t>(row)];
        const SourcePlace place = placeOf(line.file, line.line);
        return {{share < 0.005 ? "<1%" : tr("%1%").arg(100 * share, 0, 'f', 0)},
                {QString::number(line.line), Tone::Accent, {}, {{Qt::ToolTipRole, plainToolTip(placeText(place))}}},
                {lines.at(place), Tone::Muted, {}, {{Qt::FontRole, fontFor(TextRole::SmallCode)}}}};
    });
}

} // namespace kp::ui
