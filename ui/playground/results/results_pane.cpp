#include "ui/playground/results/results_pane.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/outdated_tag.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/buffers/buffers_panel.h"
#include "ui/playground/history/history_panel.h"
#include "ui/playground/profile/profile_panel.h"
#include "ui/playground/resources/compare_panel.h"
#include "ui/playground/results/findings_panel.h"
#include "ui/playground/results/guess_banner.h"
#include "ui/playground/results/log_panel.h"
#include "ui/playground/results/output_panel.h"
#include "ui/playground/results/prediction_panel.h"
#include "ui/playground/results/timing_panel.h"
#include "ui/playground/results/verdict_strip.h"
#include "ui/playground/tune/tune_panel.h"

#include <QBoxLayout>
#include <QTabBar>

namespace kp::ui {

ResultsPane::ResultsPane(Workspace& workspace, Session& session, Machine& machine, SettingsStore& settings)
    : TabPane(tr("Results"), Layer::Content), m_session(session),
      m_prediction(new PredictionPanel(workspace, session, settings)),
      m_timing(new TimingPanel(workspace, session, machine, m_prediction)),
      m_buffers(new BuffersPanel(session.buffers())), m_log(new LogPanel), m_output(new OutputPanel),
      m_compare(new ComparePanel(workspace, session, machine, settings)), m_findings(new FindingsPanel(session)),
      m_profile(new ProfilePanel(session)), m_history(new HistoryPanel(workspace, session, machine.environment())),
      m_tune(new TunePanel(workspace, session, machine)), m_guesses(new GuessBanner(workspace, session)),
      m_origin(new Label({}, TextRole::Caption, Tone::Muted)) {
    static_cast<QBoxLayout*>(layout())->insertWidget(1, m_guesses);
    addPage(m_timing, tr("Timing"));
    addPage(m_buffers, tr("Buffers"));
    addPage(m_log, tr("Log"));
    addPage(m_output, tr("Output"));
    addPage(m_compare, tr("Compare"));
    addPage(m_findings, tr("Findings"));
    addPage(m_profile, tr("Profile"));
    addPage(m_history, tr("History"));
    addPage(m_tune, tr("Tune"));
    connectPages();
    m_origin->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_origin->setContentsMargins(space::large, 0, space::medium, 0);
    m_origin->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addBesideTabs(m_origin->elided(Qt::ElideMiddle));
    addOutdatedTag();

    for (const auto signal : {&Session::kernelChanged, &Session::compileChanged, &Session::runChanged})
        connect(&session, signal, this, &ResultsPane::showOrigin);
    connect(&session, &Session::compileChanged, this, &ResultsPane::showCompile);
    connect(&session, &Session::runChanged, this, &ResultsPane::showRun);
    connect(&session, &Session::timingChanged, this, [this] {
        if (!m_session.findings().empty())
            showFindings();
    });
    connect(&workspace, &Workspace::opened, this, [this] {
        m_hasShownPrinting = false;
        showPage(m_timing);
    });
    connect(tabBar(), &QTabBar::currentChanged, this, [this] { m_interruptedPage = nullptr; });
    connect(m_log, &LogPanel::placeChosen, this, &ResultsPane::placeChosen);
    connect(m_prediction, &PredictionPanel::placeChosen, this, &ResultsPane::placeChosen);
    connect(m_timing, &TimingPanel::placeChosen, this, &ResultsPane::placeChosen);
    connect(m_findings, &FindingsPanel::placeChosen, this, &ResultsPane::placeChosen);
    showCompile();
}

ResultsPane::Room ResultsPane::roomWanted() const {
    const QWidget* page = currentPage();
    if ((page == m_profile && m_profile->hasProfile()) || page == m_tune ||
        (page == m_history && m_history->isComparing()))
        return Room::TallAndWide;
    return (page == m_buffers && m_buffers->showsGraphic()) ||
                   (page == m_timing && (m_timing->showsRoofline() || m_timing->showsCounters()))
               ? Room::Tall
               : Room::Usual;
}

void ResultsPane::playOrPause() {
    if (m_session.isPlaying())
        return m_session.pause();
    showPage(m_buffers);
    m_session.play();
}

void ResultsPane::tune() {
    showPage(m_tune);
    m_tune->start();
}

void ResultsPane::connectPages() {
    auto* verdict = new VerdictStrip(m_session);
    layout()->addWidget(verdict);
    connect(verdict, &VerdictStrip::mismatchChosen, this, [this](const BufferCheck& check) {
        showPage(m_buffers);
        m_buffers->showMismatch(check);
    });
    connect(verdict, &VerdictStrip::causeWanted, this, [this](const BufferCheck& check) {
        const BufferSpec& buffer = m_session.lastRun().value().plan().buffers.at(check.buffer);
        debug::Debugger::Element worst{check.buffer, check.worst.value().element};
        for (std::size_t lane = 0; lane < buffer.element.lanes.size(); ++lane)
            worst.part = buffer.placeOf(worst.index, lane) == check.worst.value().place ? lane : worst.part;
        Q_EMIT symptomChosen(worst);
    });
    connect(m_buffers, &BuffersPanel::causeWanted, this,
            [this](const debug::Debugger::Element& element) { Q_EMIT symptomChosen(element); });
    connect(m_findings, &FindingsPanel::findingChosen, this,
            [this](const Finding& finding) { Q_EMIT symptomChosen(finding); });
    connect(m_output, &OutputPanel::lineChosen, this, [this](const PrintedLine& line) { Q_EMIT symptomChosen(line); });

    connect(m_buffers, &BuffersPanel::playToggled, this, &ResultsPane::playOrPause);
    connect(&m_session, &Session::activityChanged, this, [this] { m_buffers->showPlaying(m_session.isPlaying()); });
    connect(&m_session, &Session::frameChanged, this,
            [this] { m_buffers->showFrame(m_session.lastRun().value().frame); });
    connect(m_buffers, &BuffersPanel::viewChanged, this, &ResultsPane::roomChanged);
    connect(m_timing, &TimingView::chartChanged, this, &ResultsPane::roomChanged);
    connect(m_history, &QStackedWidget::currentChanged, this, &ResultsPane::roomChanged);
    connect(tabBar(), &QTabBar::currentChanged, this, &ResultsPane::roomChanged);
}

void ResultsPane::addOutdatedTag() {
    using enum OutdatedTag::Subject;
    auto* tag = new OutdatedTag(m_session, Run);
    addAtEnd(tag);
    connect(tabBar(), &QTabBar::currentChanged, this, [this, tag](int index) {
        const QWidget* page = pageAt(index);
        tag->setSubject(page == m_timing || page == m_buffers ? Run : (page == m_compare ? Build : Nothing));
    });
}

void ResultsPane::showCompile() {
    const std::optional<BuildResult>& result = m_session.lastCompile();
    const auto count = [&](Severity severity) {
        return result ? std::count_if(result->diagnostics.begin(), result->diagnostics.end(),
                                      [&](const Diagnostic& each) { return each.severity == severity; })
                      : 0;
    };
    const auto errors = count(Severity::Error);
    const auto shown = errors > 0 ? errors : count(Severity::Warning);
    m_log->showCompile(result);
    setBadge(m_log, shown > 0 ? QString::number(shown) : QString(), errors > 0 ? Tone::Danger : Tone::Warning);
    if (m_session.isLastCompileLive())
        return;
    if (result && !result->build)
        interruptWith(m_log);
    else
        returnFrom(m_log);
}

void ResultsPane::showRun() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    m_buffers->showRun(run);
    m_log->showJitLog(run ? run->result.moduleLoad.jitLog : std::string());
    showOutput();
    showFindings();
}

void ResultsPane::showOrigin() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (!run)
        return m_origin->clear();
    const auto sizeText = [](const Dim3& size) { return toQt(toString(size)).replace(", ", " × "); };
    const Kernel* chosen = m_session.kernel();
    m_origin->setTone(chosen != nullptr && chosen->name == run->kernel.name ? Tone::Muted : Tone::Warning);
    m_origin->setText(
        tr("Last run: %1, grid %2, block %3")
            .arg(toQt(run->kernel.label()), sizeText(run->plan().first().grid), sizeText(run->plan().first().block)));
}

void ResultsPane::showOutput() {
    const std::optional<ShownRun>& run = m_session.lastAttempt();
    const bool hasPrinted = run && !run->result.output.empty();
    m_output->showResult(run ? &run->result : nullptr);
    setBadge(m_output, hasPrinted ? "•" : "", Tone::Accent);
    if (hasPrinted && !run->isLive && run->purpose == Purpose::Run && m_session.findings().empty() &&
        !std::exchange(m_hasShownPrinting, true))
        showPage(m_output);
}

void ResultsPane::showFindings() {
    const std::optional<ShownRun>& run = m_session.lastAttempt();
    const std::vector<Finding> findings = m_session.findings();
    const Purpose purpose = run && run->purpose != Purpose::Play ? run->purpose : Purpose::Run;
    if (!findings.empty())
        setBadge(m_findings, QString::number(findings.size()),
                 std::any_of(findings.begin(), findings.end(), blamesKernel) ? Tone::Danger : Tone::Warning);
    else
        setBadge(m_findings, purpose == Purpose::Check ? "0" : "", Tone::Good);

    if (run && run->isLive)
        return;
    if (run && run->profile() != nullptr)
        return interruptWith(m_profile);
    if (!findings.empty() || purpose != Purpose::Run)
        return interruptWith(m_findings);
    returnFrom(m_findings);
    returnFrom(m_profile);
}

void ResultsPane::interruptWith(QWidget* page) {
    QWidget* former = m_interruptedPage != nullptr ? m_interruptedPage : currentPage();
    showPage(page);
    m_interruptedPage = former;
}

void ResultsPane::returnFrom(const QWidget* page) {
    if (m_interruptedPage != nullptr && currentPage() == page)
        showPage(std::exchange(m_interruptedPage, nullptr));
}

} // namespace kp::ui
