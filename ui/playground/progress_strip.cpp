#include "ui/playground/progress_strip.h"

#include "core/base/text.h"
#include "core/program/program_run.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/session.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

#include <cmath>

namespace kp::ui {
namespace {

constexpr int tickMilliseconds = 100;
constexpr int patienceMilliseconds = 900;
constexpr int barHeight = 3;

QString verbFor(Purpose purpose) {
    if (purpose == Purpose::Check)
        return ProgressStrip::tr("Checking");
    return purpose == Purpose::Profile ? ProgressStrip::tr("Profiling") : ProgressStrip::tr("Simulating");
}

} // namespace

ProgressStrip::ProgressStrip(Session& session, ProgramSession& program)
    : m_session(session), m_program(program), m_task(new Label({}, TextRole::Strong)),
      m_outlook(new Label({}, TextRole::Body, Tone::Muted)), m_sample(makeButton(tr("Sample blocks"))) {
    setAccessibleName(tr("Progress"));
    m_sample->setToolTip(tr("Start again with only some blocks, spread over the grid"));
    QPushButton* stop = makeButton(tr("Stop"), "stop");
    QBoxLayout* row = makeRow(this, space::small, {space::large, 6, space::large, 6 + barHeight});
    row->addWidget(m_task->elided(Qt::ElideMiddle));
    row->addWidget(m_outlook->elided(), 1);
    row->addWidget(m_sample);
    row->addWidget(stop);
    hide();

    m_tick.setInterval(tickMilliseconds);
    connect(&m_tick, &QTimer::timeout, this, &ProgressStrip::showProgress);
    connect(&session, &Session::activityChanged, this, &ProgressStrip::followActivity);
    connect(m_sample, &QPushButton::clicked, &session, &Session::sample);
    connect(stop, &QPushButton::clicked, &session, &Session::stop);
    connect(stop, &QPushButton::clicked, &program, &ProgramSession::stop);
    connect(&program, &ProgramSession::activityChanged, this, &ProgressStrip::followActivity);
}

void ProgressStrip::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRectF track(0, height() - barHeight, width(), barHeight);
    painter.fillRect(rect(), blend(theme().content, theme().accent, 0.07F));
    painter.fillRect(track, blend(theme().content, theme().accent, 0.22F));
    painter.fillRect(track.adjusted(0, 0, (m_fraction - 1) * width(), 0), theme().accent);
}

void ProgressStrip::followActivity() {
    const std::optional<ShownRun>& run = m_session.runInHand();
    const bool isProgram =
        m_program.activity() == ProgramActivity::Running || m_program.activity() == ProgramActivity::Recording;
    if (isProgram && m_launch > 0)
        return;
    hide();
    m_tick.stop();
    m_launch = 0;
    if (isProgram || (m_session.activity() == Activity::Running && run && run->device.can.observeThreads)) {
        m_clock.start();
        m_tick.start();
    }
}

void ProgressStrip::showProgress() {
    const std::optional<ShownRun>& run = m_session.runInHand();
    if (!run)
        return showProgramProgress();
    if (m_clock.elapsed() < patienceMilliseconds)
        return;
    m_fraction = m_session.progress();
    const std::uint64_t sample = m_session.offeredSample();
    m_task->setText(verbFor(run->purpose) + ' ' + toQt(run->kernel.label()));
    m_outlook->setText(outlook(run->input.project.timeoutSeconds));
    m_sample->setText(tr("Sample %1").arg(toQt(counted(sample, "block"))));
    m_sample->setVisible(sample > 0);
    show();
    update();
}

/// Once shown, it stays while slow launches follow each other, so that the editor does not jump.
void ProgressStrip::showProgramProgress() {
    const std::optional<LaunchInHand>& now = m_program.launchInHand();
    if (now && std::exchange(m_launch, now->launch.number) != now->launch.number)
        m_clock.start();
    if (now)
        m_sinceLaunch.start();
    else if (!isHidden() && m_sinceLaunch.elapsed() > patienceMilliseconds)
        hide();
    if (!now || (isHidden() && m_clock.elapsed() < patienceMilliseconds))
        return;
    const bool isRecording = m_program.activity() == ProgramActivity::Recording;
    m_fraction = now->fraction;
    m_task->setText(tr("%1 launch %2, %3")
                        .arg(verbFor(isRecording ? Purpose::Run : m_program.lastRun().value().purpose),
                             toQt(groupDigits(now->launch.number)), toQt(shortKernelName(now->launch.kernel))));
    m_outlook->setText(outlook(std::nullopt));
    m_sample->hide();
    show();
    update();
}

QString ProgressStrip::outlook(std::optional<double> timeoutSeconds) const {
    if (m_fraction <= 0)
        return tr("No block has ended yet.");
    const double seconds = static_cast<double>(m_clock.elapsed()) / 1000;
    const QString text = tr("%1% done, about %2 s to go")
                             .arg(static_cast<int>(100 * m_fraction))
                             .arg(std::ceil(seconds / m_fraction - seconds), 0, 'f', 0);
    return timeoutSeconds && seconds / m_fraction > *timeoutSeconds
               ? tr("%1, but the time-out is %2 s.").arg(text).arg(*timeoutSeconds)
               : text + '.';
}

} // namespace kp::ui
