#include "ui/playground/progress_strip.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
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

ProgressStrip::ProgressStrip(Session& session)
    : m_session(session), m_task(new Label({}, TextRole::Strong)),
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
}

void ProgressStrip::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRectF track(0, height() - barHeight, width(), barHeight);
    painter.fillRect(rect(), blend(theme().content, theme().accent, 0.07F));
    painter.fillRect(track, blend(theme().content, theme().accent, 0.22F));
    painter.fillRect(track.adjusted(0, 0, (m_session.progress() - 1) * width(), 0), theme().accent);
}

void ProgressStrip::followActivity() {
    const std::optional<ShownRun>& run = m_session.runInHand();
    hide();
    m_tick.stop();
    if (m_session.activity() == Activity::Running && run && run->device.can.observeThreads) {
        m_clock.start();
        m_tick.start();
    }
}

void ProgressStrip::showProgress() {
    const std::optional<ShownRun>& run = m_session.runInHand();
    if (!run || m_clock.elapsed() < patienceMilliseconds)
        return;
    const std::uint64_t sample = m_session.offeredSample();
    m_task->setText(verbFor(run->purpose) + ' ' + toQt(run->kernel.name));
    m_outlook->setText(outlook(*run));
    m_sample->setText(tr("Sample %1").arg(toQt(counted(sample, "block"))));
    m_sample->setVisible(sample > 0);
    show();
    update();
}

QString ProgressStrip::outlook(const ShownRun& run) const {
    const double fraction = m_session.progress();
    if (fraction <= 0)
        return tr("No block has ended yet.");
    const double seconds = static_cast<double>(m_clock.elapsed()) / 1000;
    const double timeout = run.input.project.timeoutSeconds;
    const QString text = tr("%1% done, about %2 s to go")
                             .arg(static_cast<int>(100 * fraction))
                             .arg(std::ceil(seconds / fraction - seconds), 0, 'f', 0);
    return seconds / fraction > timeout ? tr("%1, but the time-out is %2 s.").arg(text).arg(timeout) : text + '.';
}

} // namespace kp::ui
