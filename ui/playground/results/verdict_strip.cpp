#include "ui/playground/results/verdict_strip.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/run/guesses.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/model/session/session.h"
#include <QBoxLayout>

namespace kp::ui {

VerdictStrip::VerdictStrip(const Session& session)
    : Surface(Layer::Panel, Qt::TopEdge), m_session(session), m_icon(new IconView), m_verdict(new Label),
      m_where(new Link(tr("Show the worst element"))), m_why(new Link(tr("Debug the worst element"))),
      m_speedup(new Label({}, TextRole::Strong)), m_baseline(new Label({}, TextRole::Body, Tone::Muted)) {
    m_verdict->setAccessibleName(tr("Verdict"));
    m_speedup->setAccessibleName(tr("Speed-up"));
    m_where->setWords(tr("Show where"));
    m_where->setMinimumWidth(m_where->sizeHint().width());

    m_why->setWords(tr("Debug it"));
    m_why->setMinimumWidth(m_why->sizeHint().width());
    setFixedHeight(controlHeight + 2);
    QBoxLayout* row = makeRow(this, space::small, {space::medium, 1, space::medium, 0});
    row->addWidget(m_icon);
    row->addWidget(m_verdict->elided());
    row->addWidget(m_where);

    row->addWidget(m_why);
    row->addStretch();
    row->addSpacing(space::small);
    row->addWidget(m_speedup);
    row->addWidget(m_baseline->elided());
    for (const auto signal :
         {&Session::runChanged, &Session::timingChanged, &Session::predictionChanged, &Session::activityChanged})
        connect(&session, signal, this, &VerdictStrip::refresh);
    connect(m_where, &Link::clicked, this, [this] {
        if (m_mismatch)
            Q_EMIT mismatchChosen(BufferCheck(*m_mismatch));
    });
    connect(m_why, &Link::clicked, this, [this] {
        if (m_mismatch)
            Q_EMIT causeWanted(BufferCheck(*m_mismatch));
    });
    refresh();
}

void VerdictStrip::refresh() {
    showRightness();
    showSpeed();
    setHidden(m_verdict->text().isEmpty() && m_baseline->text().isEmpty());
}

void VerdictStrip::showRightness() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    m_mismatch.reset();
    std::vector<std::string> sentences;
    Tone tone = Tone::Warning;
    if (run && run->result.findings.empty() && run->purpose != Purpose::Play) {
        const bool isWrong = run->verdict() == RunVerdict::Wrong;
        sentences = run->warnings;
        if (!run->checks.empty())
            sentences.insert(sentences.begin(), run->outcome());
        if (run->comparedWith)
            sentences.push_back(describeReference(*run->comparedWith));
        tone = isWrong ? Tone::Danger : (run->warnings.empty() ? Tone::Good : Tone::Warning);
        const auto wrong =
            std::ranges::find_if(run->checks, [](const BufferCheck& check) { return !check.isRight() && check.worst; });
        if (wrong != run->checks.end())
            m_mismatch = *wrong;
    }
    m_verdict->setReading(toQt(join(sentences, " ")));
    m_verdict->setTone(tone == Tone::Danger ? tone : Tone::Normal);
    m_icon->setIcon(statusIcon(tone));
    m_icon->setHidden(sentences.empty());
    m_where->setVisible(m_mismatch.has_value());

    m_why->setVisible(m_mismatch.has_value());
}

void VerdictStrip::showSpeed() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (m_session.activity() == Activity::Measuring) // The strip keeps its place until the next is in.
        return m_speedup->setTone(Tone::Faint);
    m_speedup->setReading({});
    m_baseline->setText(run && run->baselineProblem ? toQt(run->baselineProblem->what()) : QString());
    m_baseline->setTone(Tone::Warning);
    std::string guessedLaunch;
    if (run && run->speedup) {
        showSpeedup(*run->speedup);
        guessedLaunch = run->speedup->guessedLaunch;
    } else if (run && run->predicted && run->predicted->speedup) {
        showSpeedup(*run->predicted->speedup, *run->predicted);
        guessedLaunch = run->predicted->speedup->guessedLaunch;
    }
    m_baseline->setToolTip(plainToolTip(toQt(guessedLaunch)));
    if (!guessedLaunch.empty())
        m_baseline->setText(tr("%1, whose launch is a guess").arg(m_baseline->text()));
}

void VerdictStrip::showSpeedup(const PredictedSpeedup& speedup, const PredictedRun& predicted) {
    const bool isClear = speedup.verdict && speedup.verdict != Speedup::Verdict::TooClose;
    m_speedup->setReading(tr("Predicted: %1").arg(toQt(speedup.headline())));
    m_speedup->setTone(Tone::Normal);
    m_speedup->setToolTip(
        plainToolTip(tr("%1 against %2 on %3. Neither is measured.")
                         .arg(toQt(formatPredictedTime(speedup.timeUs)), toQt(formatPredictedTime(speedup.baselineUs)),
                              toQt(predicted.describeSubject()))));
    m_baseline->setText((isClear ? tr("than %1") : tr("against %1")).arg(toQt(speedup.name)));
    m_baseline->setTone(Tone::Muted);
}

void VerdictStrip::showSpeedup(const BaselineComparison& comparison) {
    const Speedup& speedup = comparison.speedup;
    const bool isClose = speedup.verdict == Speedup::Verdict::TooClose;
    const QString headline = toQt(speedup.headline());
    m_speedup->setReading(headline.left(1).toUpper() + headline.mid(1));
    m_speedup->setTone(isClose ? Tone::Normal
                               : (speedup.verdict == Speedup::Verdict::Faster ? Tone::Good : Tone::Warning));
    m_speedup->setToolTip(
        tr("%1 against %2, timed in turns for %3 rounds. The interval has 99% confidence.")
            .arg(toQt(formatMicroseconds(speedup.medianUs)), toQt(formatMicroseconds(speedup.baselineMedianUs)))
            .arg(speedup.rounds));
    m_baseline->setText(
        (isClose ? tr("against %1 (%2)") : tr("than %1 (%2)")).arg(toQt(comparison.name), toQt(speedup.interval())));
    m_baseline->setTone(Tone::Muted);
}

} // namespace kp::ui
