#include "ui/playground/results/timing_panel.h"

#include "core/machine/run_flow.h"
#include "core/project/form/launch_form.h"
#include "core/report/result_plots.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/results/counters_panel.h"

namespace kp::ui {
namespace {

/// With the sizes that were timed, whatever the form holds by now.
WorkFormula evaluate(const ShownRun& run, SetupField field, const std::string& typed) {
    Project project = withoutRateFormulas(run.input.project);
    setField(project, run.kernel, {field}, typed);
    WorkFormula formula{.typed = typed};
    try {
        const LaunchSetup completed = launchSetupFor(project, run.kernel);
        formula.guess = field == SetupField::Flops ? completed.flops : completed.bytesMoved;
        const Work work = planLaunch(project, *run.build, run.kernel).work;
        formula.amount = field == SetupField::Flops ? work.flops : work.bytes;
    } catch (const SetupError& mistake) {
        formula.problem = mistake.problem();
    } catch (const Error& failure) {
        formula.problem = failure.what();
    }
    return formula;
}

} // namespace

TimingPanel::TimingPanel(Workspace& workspace, Session& session, Machine& machine, QWidget* prediction)
    : m_workspace(workspace), m_session(session), m_machine(machine), m_prediction(prediction) {
    showInstead(prediction);
    auto* counters = new CountersPanel(session, machine);
    setCountersView(counters);
    connect(counters, &CountersPanel::placeChosen, this, &TimingPanel::placeChosen);
    connect(this, &TimingView::countersToggled, this, [this](bool areShown) {
        m_session.setReadsCounters(areShown);
        if (const auto& run = m_session.lastRun(); areShown && run && !run->readsCounters)
            m_session.run();
    });
    connect(this, &TimingView::chartChanged, this, &TimingPanel::showRoofline);
    connect(&session, &Session::activityChanged, this, &TimingPanel::showState);
    connect(&session, &Session::runChanged, this, &TimingPanel::showState);
    connect(&session, &Session::timingChanged, this, [this] {
        const auto& run = m_session.lastRun();
        if (run && run->timing) {
            const QStringList steps = stepNamesOf(*run);
            nameSteps(steps);
            const QString subject = steps.size() > 1 ? tr("%1 steps").arg(steps.size()) : steps.front();
            showTiming(*run->timing, tr("%1 on %2").arg(subject, toQt(run->device.name)));
            showFormulas();
        }
    });
    connect(&workspace, &Workspace::projectChanged, this, &TimingPanel::showFormulas);
    connect(this, &TimingView::formulaEdited, this, [this](SetupField field, const QString& text) {
        if (const auto& run = m_session.lastRun())
            m_workspace.editProject(
                [&](Project& project) { setField(project, run->kernel, {field}, text.toStdString()); });
    });
    showState();
}

void TimingPanel::showState() {
    const auto& run = m_session.lastRun();
    if (run && run->timing)
        return;
    if (!run)
        showNothing(
            tr("No timing yet"),
            tr("Press Ctrl+Enter to run the kernel. A GPU times it, and on the simulator its time is predicted."));
    else if (!run->device.can.measureTime)
        showInstead(m_prediction);
    else if (m_session.activity() == Activity::Measuring && hasFigures())
        showOutdated(tr("Timing the new run…"));
    else if (m_session.activity() == Activity::Measuring)
        showNothing(tr("Timing…"), tr("The kernel has run, and its buffers are ready."));
    else if (!m_session.findings().empty())
        showNothing(tr("Not timed"), tr("The kernel did something wrong. Findings says what."));
    else
        showNothing(tr("Not timed"), tr("The timing did not finish. Press Ctrl+Enter to run again."));
}

void TimingPanel::showFormulas() {
    const auto& run = m_session.lastRun();
    if (!run)
        return;
    const LaunchSetup typed = typedSetup(m_workspace.project(), run->kernel.name);
    const WorkFormula bytes = evaluate(*run, SetupField::BytesMoved, typed.bytesMoved);
    const WorkFormula flops = evaluate(*run, SetupField::Flops, typed.flops);
    showFormula(SetupField::BytesMoved, bytes);
    showFormula(SetupField::Flops, flops);
    m_work = {bytes.amount, flops.amount};
    showRoofline();
}

void TimingPanel::showRoofline() {
    const auto& run = m_session.lastRun();
    if (!showsRoofline() || !run || !run->timing)
        return;
    if (const auto known = m_ceilings.find(run->device.name); known != m_ceilings.end())
        return roofline().display(rooflinePlot(placeOnRoofline(known->second, *run, m_work, *run->timing)));
    roofline().display({.caption = "Measuring this GPU's ceilings…"});
    m_machine.withDevice(
        m_measuring.renew(), [device = run->device](RunFlow& flow) { return ceilingsOf(flow, device, false); },
        [this, name = run->device.name](const Ceilings& ceilings) {
            m_ceilings[name] = ceilings;
            showRoofline();
        },
        [this](const Error& failure) { roofline().display({.caption = failure.what()}); });
}

} // namespace kp::ui
