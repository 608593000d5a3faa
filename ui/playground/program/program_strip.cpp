#include "ui/playground/program/program_strip.h"

#include "core/base/text.h"
#include "core/predict/gpu_profile.h"
#include "core/program/gpu_models.h"
#include "ui/kit/problem.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/model/program/program_session.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>

namespace kp::ui {
namespace {

QString describeEnding(const ShownProgram& run) {
    if (!run.ending)
        return ProgramStrip::tr("Stopped.");
    QString ending = run.ending->signal.empty()
                         ? ProgramStrip::tr("Exited with status %1.").arg(run.ending->status)
                         : ProgramStrip::tr("Ended by a signal: %1.").arg(toQt(run.ending->signal));
    if (run.purpose != Purpose::Check || !run.findings.empty())
        return ending;
    if (run.lines && !run.lines->notRun.empty())
        return ending + ProgramStrip::tr(" Check found nothing, but %1 never ran.")
                            .arg(toQt(counted(run.lines->notRun.size(), "line")));
    return ending + ProgramStrip::tr(" Check found nothing.");
}

Tone toneOfEnding(const ShownProgram& run) {
    if (std::ranges::any_of(run.findings, blamesKernel) ||
        (run.ending && run.ending->status != 0 && run.findings.empty()))
        return Tone::Danger;
    if (!run.ending || !run.findings.empty())
        return Tone::Warning;
    return run.purpose == Purpose::Check ? Tone::Good : Tone::Info; // A status of 0 does not say that it is right.
}

QString describeCircumstances(const ShownProgram& run) {
    const ProgramRequest& request = run.request;
    QString device = toQt(request.device.name).remove("NVIDIA ");
    if (!request.gpuModel.empty())
        device = ProgramStrip::tr("%1 as %2")
                     .arg(device, namesGpuProfile(request.gpuModel) ? pathText(fs::path(request.gpuModel).stem())
                                                                    : toQt(gpuModelNamed(request.gpuModel).name));
    return (run.scratch ? ProgramStrip::tr("Confined · %1") : ProgramStrip::tr("With your rights · %1")).arg(device);
}

} // namespace

ProgramStrip::ProgramStrip(ProgramSession& program)
    : Surface(Layer::Panel, Qt::TopEdge), m_program(program), m_input(new QLineEdit),
      m_end(makeButton(tr("End input"))), m_icon(new IconView), m_verdict(new Label),
      m_findings(new Link(tr("Show the findings"), Tone::Danger)),
      m_circumstances(new Label({}, TextRole::Caption, Tone::Faint)) {
    m_input->setAccessibleName(tr("Program input"));
    m_input->setPlaceholderText(tr("Type the program's input, and press Enter"));
    m_input->setFont(fontFor(TextRole::Code));
    m_input->setMaxLength(1 << 24); // Pasted input is not to be cut short.
    m_input->installEventFilter(this);
    m_end->setToolTip(tr("Give the program the end of its input (Ctrl+D)"));
    m_verdict->setAccessibleName(tr("Program verdict"));
    m_findings->setFont(fontFor(TextRole::Strong));
    m_circumstances->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    setFixedHeight(controlHeight + space::small + 1);
    QBoxLayout* row = makeRow(this, space::small, {space::medium, 1, space::medium, 0});
    row->addWidget(m_input, 100);
    for (QWidget* each : std::initializer_list<QWidget*>{m_end, m_icon, m_verdict->elided(), m_findings})
        row->addWidget(each);
    row->addStretch(1);
    row->addWidget(m_circumstances->elided());

    connect(m_input, &QLineEdit::returnPressed, this, [this] {
        m_program.type(m_input->text().toStdString() + '\n');
        m_input->clear();
    });
    connect(m_end, &QPushButton::clicked, this, &ProgramStrip::endInput);
    connect(m_findings, &Link::clicked, this, &ProgramStrip::problemsChosen);
    connect(&program, &ProgramSession::runStarted, m_input, &QLineEdit::clear);
    for (const auto signal :
         {&ProgramSession::activityChanged, &ProgramSession::runStarted, &ProgramSession::diagnosticsChanged})
        connect(&program, signal, this, &ProgramStrip::refresh);
    refresh();
}

bool ProgramStrip::focusInput() {
    if (!m_program.takesInput())
        return false;
    if (!m_input->hasFocus())
        m_formerFocus = window()->focusWidget();
    m_input->setFocus();
    return true;
}

bool ProgramStrip::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->keyCombination() != (Qt::CTRL | Qt::Key_D))
        return false;
    endInput();
    return true;
}

void ProgramStrip::refresh() {
    const bool takesInput = m_program.takesInput();
    if (!takesInput && m_input->hasFocus() && m_formerFocus)
        m_formerFocus->setFocus();
    m_input->setVisible(takesInput);
    m_end->setVisible(takesInput);
    showVerdict();
    m_verdict->setHidden(takesInput);
    setHidden(!takesInput && m_verdict->text().isEmpty());
}

void ProgramStrip::showVerdict() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    const ProgramActivity activity = m_program.activity();
    const bool isAwaited = activity == ProgramActivity::Building && !m_program.isBuildAlone() && !m_program.isLive();
    const bool isBusy = isAwaited || activity == ProgramActivity::Running || activity == ProgramActivity::Recording;
    const bool hasEnding = run && !isBusy && !m_program.hasBuildFailed();

    QString text;
    if (isBusy)
        text = isAwaited
                   ? tr("Building with nvcc…")
                   : (activity == ProgramActivity::Running ? tr("Running. Its input has ended.")
                                                           : tr("Running the program again, to record the launch…"));
    else if (m_program.hasBuildFailed())
        text = tr("The program does not build.");
    else if (run)
        text = describeEnding(*run);
    m_verdict->setReading(text);
    m_verdict->setTone(isBusy ? Tone::Muted : Tone::Normal);
    m_icon->setIcon(statusIcon(hasEnding ? toneOfEnding(*run) : Tone::Danger));
    m_icon->setHidden(isBusy);
    m_findings->setWords(hasEnding ? toQt(counted(run->findings.size(), "finding")) : QString());
    m_findings->setVisible(hasEnding && !run->findings.empty());
    m_circumstances->setText(hasEnding || activity == ProgramActivity::Running ? describeCircumstances(run.value())
                                                                               : QString());
}

/// What is typed but not yet sent goes first, as in a terminal.
void ProgramStrip::endInput() {
    m_program.type(m_input->text().toStdString());
    m_program.endInput();
}

} // namespace kp::ui
