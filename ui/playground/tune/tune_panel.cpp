#include "ui/playground/tune/tune_panel.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/tune/sweep_form.h"
#include "ui/playground/tune/tune_results_view.h"
#include <QBoxLayout>
#include <QCheckBox>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>

namespace kp::ui {

TunePanel::TunePanel(Workspace& workspace, Session& session, Machine& machine)
    : m_workspace(workspace), m_machine(machine), m_runner(workspace, session, machine),
      m_form(new SweepForm(workspace)), m_start(makeButton(tr("Start the sweep"), "run")),
      m_resume(makeButton(tr("Resume"))), m_spread(new QCheckBox), m_stop(makeButton(tr("Stop the sweep"), "stop")),
      m_bar(new QProgressBar), m_progress(new Label({}, TextRole::Caption, Tone::Muted)),
      m_results(new TuneResultsView(workspace)), m_placeholder(new Placeholder(m_results, "chart")) {
    m_resume->setToolTip(tr("Keep what earlier sweeps found of the same candidates, and try the rest"));
    m_bar->setAccessibleName(tr("Progress of the sweep"));
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(space::tiny);
    QBoxLayout* buttons = makeRow(nullptr, space::small, padding(space::large, space::small));
    for (QWidget* each : std::initializer_list<QWidget*>{m_start, m_resume, m_stop, m_progress})
        buttons->addWidget(each);
    buttons->addStretch();
    auto* side = new Surface(Layer::Panel, Qt::RightEdge);
    side->setFixedWidth(320);
    QBoxLayout* column = makeColumn(side, 0, {0, 0, 1, 0});
    column->addWidget(makeScrolling(m_form, Layer::Panel), 1);
    QBoxLayout* spreading = makeRow(nullptr, 0, padding(space::large, 0));
    spreading->addWidget(m_spread);
    column->addLayout(spreading);
    column->addLayout(buttons);
    column->addWidget(m_bar);
    QBoxLayout* row = makeRow(this);
    row->addWidget(side);
    row->addWidget(m_placeholder, 1);
    m_placeholder->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    connect(m_start, &QPushButton::clicked, this, [this] { start(false); });
    connect(m_resume, &QPushButton::clicked, this, [this] { start(true); });
    connect(m_stop, &QPushButton::clicked, &session, &Session::stop);
    connect(m_results, &TuneResultsView::applied, &session, &Session::compile);
    const auto offerOthers = [this] {
        const std::size_t others = m_machine.devicesOfSameModel().size();
        m_spread->setText(tr("Spread over all %1 GPUs of this model").arg(others + 1));
        m_spread->setHidden(others == 0);
    };
    connect(&machine, &Machine::remotesChanged, this, offerOthers);
    connect(&machine, &Machine::deviceSelected, this, offerOthers);
    offerOthers();
    connect(&m_runner, &TuneRunner::changed, this, &TunePanel::showState);
    showState();
}

void TunePanel::start(bool resumes) {
    if (m_workspace.project().tuning.sweeps.empty())
        return m_form->focusSweeps();
    m_runner.start(resumes, m_spread->isChecked() ? m_machine.devicesOfSameModel() : std::vector<DeviceInfo>());
}

void TunePanel::showState() {
    const std::shared_ptr<const TuneResult>& result = m_runner.result();
    const bool isRunning = m_runner.isRunning();
    m_start->setHidden(isRunning);
    m_resume->setHidden(isRunning);
    m_stop->setVisible(isRunning);
    m_bar->setVisible(isRunning);
    m_bar->setRange(0, result ? static_cast<int>(result->planned) : 1);
    m_bar->setValue(result ? static_cast<int>(result->trials.size()) : 0);
    m_progress->setText(
        isRunning && result
            ? tr("%1 of %2").arg(toQt(groupDigits(result->trials.size())), toQt(groupDigits(result->planned)))
            : QString());
    if (!m_runner.problem().isEmpty()) {
        m_placeholder->showNote(tr("The sweep cannot run"), m_runner.problem());
        m_placeholder->setIcon(statusIcon(Tone::Danger));
    } else if (result && !result->trials.empty()) {
        m_results->display(result, !isRunning);
        m_placeholder->showContent();
    } else if (isRunning) {
        m_placeholder->showNote(tr("Compiling the first candidates…"), {});
    } else {
        m_placeholder->showNote(
            tr("No sweep yet"),
            tr("List the values to try. Each candidate is compiled, verified and, on a GPU, timed."));
    }
}

} // namespace kp::ui
