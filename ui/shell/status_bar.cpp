#include "ui/shell/status_bar.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/machine/binary_build.h"
#include "ui/kit/problem.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/live_mode.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"

#include <QBoxLayout>

namespace kp::ui {
namespace {

Label* makeItem(const QString& name, Tone tone = Tone::Muted) {
    auto* label = new Label({}, TextRole::Caption, tone);
    label->setAccessibleName(name);
    label->setToolTip(name);
    return label;
}

void fill(Label& label, const QString& text) {
    label.setText(text);
    label.setAccessibleDescription(text);
    label.setHidden(text.isEmpty());
}

QString reasonText(const std::string& reason) {
    return toQt(reason).simplified().replace(" -> ", " → ");
}

QString summarizeReasons(std::span<const std::string> reasons) {
    constexpr std::size_t mostShown = 3;
    constexpr qsizetype longestOfSeveral = 48;
    QStringList parts;
    for (const std::string& each : reasons.first(std::min(reasons.size(), mostShown)))
        parts << (reasons.size() > 1 ? cutShort(reasonText(each), longestOfSeveral) : reasonText(each));
    // The count leads, because the end is what a narrow window cuts off.
    const QString count = reasons.size() > mostShown ? StatusBar::tr("%1 reasons: ").arg(reasons.size()) : QString();
    return count + parts.join("  ·  ") + (count.isEmpty() ? "" : "  ·  …");
}

QString listReasons(std::span<const std::string> reasons) {
    QString list;
    for (const std::string& each : reasons)
        list += "\n• " + reasonText(each);
    return list.isEmpty() ? QString() : plainToolTip(StatusBar::tr("Why it was compiled:") + list);
}

} // namespace

StatusBar::StatusBar(const Workspace& workspace, const Session& session, const LiveMode& live,
                     const ProgramSession& program, const Machine& machine)
    : Surface(Layer::Chrome, Qt::TopEdge), m_workspace(workspace), m_session(session), m_live(live), m_program(program),
      m_activity(makeItem(tr("Activity"))), m_cacheUse(makeItem(tr("Cache use"))),
      m_reason(new Label({}, TextRole::Caption, Tone::Muted)),
      m_editorState(makeItem(tr("Cursor and encoding"), Tone::Faint)), m_target(makeItem(tr("Build target"))),
      m_registers(makeItem(tr("Registers per thread"))), m_moduleLoad(makeItem(tr("Module load time"))),
      m_compiler(makeItem(tr("Compiler"))) {
    const auto& toolkit = machine.environment().toolkit.found;
    m_usualCompiler = toolkit ? "NVRTC " + toQt(toolkit->version.toString()) : tr("No NVRTC");
    m_compiler->setTone(toolkit ? Tone::Muted : Tone::Danger);
    m_activity->setMinimumWidth(m_activity->fontMetrics().horizontalAdvance(tr("Compile failed")) + space::tiny);
    m_reason->setAccessibleName(tr("Reason for the miss"));

    setFixedHeight(26);
    QBoxLayout* row = makeRow(this, 20, {space::medium, 1, space::large, 0});
    row->addWidget(m_activity);
    row->addWidget(m_cacheUse);
    row->addWidget(m_reason->elided(), 1);
    for (Label* each : {m_editorState, m_target, m_registers, m_moduleLoad, m_compiler})
        row->addWidget(each);

    for (const auto signal : {&Session::activityChanged, &Session::compileChanged, &Session::runChanged})
        connect(&session, signal, this, &StatusBar::showActivity);
    connect(&live, &LiveMode::stateChanged, this, &StatusBar::showActivity);
    connect(&live, &LiveMode::stateChanged, this, &StatusBar::showCacheUse);
    connect(&session, &Session::stopped, this, [this] {
        if (!m_workspace.runsProgram())
            say(tr("Stopped"), Tone::Warning);
    });
    connect(&session, &Session::compileChanged, this, &StatusBar::showCacheUse);
    connect(&session, &Session::compileChanged, this, &StatusBar::showFacts);
    connect(&session, &Session::runChanged, this, &StatusBar::showFacts);
    connect(&session, &Session::kernelChanged, this, &StatusBar::showFacts);
    for (const auto show : {&StatusBar::showActivity, &StatusBar::showCacheUse, &StatusBar::showFacts}) {
        connect(&workspace, &Workspace::subjectChanged, this, show);
        for (const auto signal :
             {&ProgramSession::activityChanged, &ProgramSession::diagnosticsChanged, &ProgramSession::outdatedChanged})
            connect(&program, signal, this, show);
        (this->*show)();
    }
}

void StatusBar::showEditorState(const QString& text) {
    fill(*m_editorState, text);
}

void StatusBar::showActivity() {
    if (m_workspace.runsProgram())
        return showProgramActivity();
    const auto& compile = m_session.lastCompile();
    switch (m_session.activity() != Activity::Idle ? m_session.activity() : m_live.slowActivity()) {
    case Activity::Compiling:
        return say(tr("Compiling…"), Tone::Accent);
    case Activity::Running:
        return say(m_session.isPlaying() ? tr("Playing…") : tr("Running…"), Tone::Accent);
    case Activity::Tuning:
        return say(tr("Tuning…"), Tone::Accent);
    case Activity::Measuring:
        return say(tr("Timing…"), Tone::Accent);
    case Activity::Idle:
        break;
    }
    const std::vector<Finding> findings = m_session.currentFindings();
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (compile && !compile->build)
        say(tr("Compile failed"), Tone::Danger);
    else if (std::any_of(findings.begin(), findings.end(), blamesKernel))
        say(toQt(counted(findings.size(), "finding")), Tone::Danger);
    else if (!findings.empty())
        say(tr("Run did not finish"), Tone::Warning);
    else if (run && m_session.isCurrent(*run) && run->verdict() == RunVerdict::Wrong)
        say(tr("Wrong result"), Tone::Danger);
    else
        say(tr("Ready"), Tone::Muted);
}

void StatusBar::showProgramActivity() {
    switch (m_program.activity()) {
    case ProgramActivity::Building:
        return say(tr("Compiling…"), Tone::Accent);
    case ProgramActivity::Running:
        return say(tr("Running…"), Tone::Accent);
    case ProgramActivity::Recording:
        return say(tr("Recording…"), Tone::Accent);
    case ProgramActivity::Idle:
        break;
    }
    const std::optional<ShownProgram>& run = m_program.lastRun();
    const bool isCurrent = run && !m_program.isOutdated();
    if (m_program.hasBuildFailed())
        say(tr("Compile failed"), Tone::Danger);
    else if (isCurrent && !run->ending)
        say(tr("Stopped"), Tone::Warning);
    else if (isCurrent && !run->findings.empty())
        say(toQt(counted(run->findings.size(), "finding")),
            std::ranges::any_of(run->findings, blamesKernel) ? Tone::Danger : Tone::Warning);
    else
        say(tr("Ready"), Tone::Muted);
}

void StatusBar::showCacheUse() {
    const auto& result = m_session.lastCompile();
    QString text;
    if (result && result->build && !m_workspace.runsProgram()) {
        const QString time = toQt(formatMilliseconds(result->milliseconds));
        if (isBinaryBuild(*result->build))
            text = tr("Binary read in %1").arg(time);
        else if (result->isDraft)
            text = (result->cacheUse == CacheUse::Hit ? tr("Draft, %1 from memory") : tr("Draft, compiled in %1"))
                       .arg(time);
        else if (result->cacheUse == CacheUse::Hit)
            text = (result->isFromMemory ? tr("Cache hit, %1 from memory") : tr("Cache hit, %1 from disk")).arg(time);
        else
            text = (result->cacheUse == CacheUse::Miss ? tr("Cache miss, compiled in %1") : tr("Compiled in %1"))
                       .arg(time);
        m_cacheUse->setTone(result->cacheUse == CacheUse::Hit ? Tone::Good : Tone::Muted);
    }
    fill(*m_cacheUse, text);
    const std::span reasons = text.isEmpty() || result->isDraft ? std::span<const std::string>() : result->missReasons;
    const QString obstacle = m_live.obstacle().simplified();
    m_reason->setTone(obstacle.isEmpty() ? Tone::Muted : Tone::Warning);
    m_reason->setText(obstacle.isEmpty() ? summarizeReasons(reasons) : obstacle);
    m_reason->setToolTip(obstacle.isEmpty() ? listReasons(reasons) : plainToolTip(obstacle));
    m_reason->setAccessibleDescription(obstacle.isEmpty() ? toQt(join(reasons, "; ")) : obstacle);
}

void StatusBar::showFacts() {
    if (m_workspace.runsProgram()) { // The session's build is of its kernels alone.
        for (Label* each : {m_target, m_registers, m_moduleLoad})
            fill(*each, {});
        return fill(*m_compiler, "nvcc");
    }
    const Kernel* kernel = m_session.kernel();
    const auto& run = m_session.lastRun();
    const bool hasRun = kernel != nullptr && run && run->result.isCompleted && !run->device.can.interpretPtx &&
                        run->build->id == m_session.build()->id && run->kernel.symbol == kernel->symbol;
    std::optional<KernelResources> resources = kernel != nullptr ? kernel->resources : std::nullopt;
    QString load;
    if (hasRun) {
        const ModuleLoad& module = run->result.moduleLoad;
        resources = resources.value_or(run->result.resources);
        load = (module.wasReused ? tr("Module reused (%1)") : tr("Module loaded in %1"))
                   .arg(toQt(formatMilliseconds(module.milliseconds)));
    }
    fill(*m_target, m_session.build() ? toQt(m_session.build()->target.name()) : QString());
    fill(*m_registers, resources ? toQt(counted(resources->registers, "register")) : QString());
    fill(*m_moduleLoad, load);
    const bool isCompiled = m_session.build() && !isBinaryBuild(*m_session.build());
    fill(*m_compiler, isCompiled ? toQt(m_session.build()->compiler) : m_usualCompiler);
}

void StatusBar::say(const QString& text, Tone tone) {
    fill(*m_activity, text);
    m_activity->setTone(tone);
}

} // namespace kp::ui
