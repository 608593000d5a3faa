#include "ui/model/session/run_predictor.h"

#include "core/base/log.h"
#include "core/project/form/launch_form.h"
#include "core/run/run_history.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {
namespace {

/// These change a prediction, and need no new run.
constexpr std::array predictionFields{SetupField::PredictAt, SetupField::Baseline, SetupField::BytesMoved,
                                      SetupField::Flops};

std::vector<std::string> predictionSettingsOf(const Project& project, const std::string& kernel) {
    const LaunchSetup typed = typedSetup(project, kernel);
    std::vector<std::string> texts;
    texts.reserve(predictionFields.size());
    for (const SetupField field : predictionFields)
        texts.push_back(settingOf(field).textIn(typed));
    return texts;
}

ShownRun withPrediction(BuildFlow& builds, ShownRun run, const std::string& gpu, const std::stop_token& stop) {
    try {
        planRun(run, run.kernel);
    } catch (const SetupError&) { // A formula for a rate is half typed.
        run.input.project = withoutRateFormulas(std::move(run.input.project));
        planRun(run, run.kernel);
    }
    addPrediction(builds, run, gpuToPredict(gpu), stop);
    run.readSourceLines();
    try {
        if (run.predicted && run.historyId)
            recordPrediction(builds.environment(), run);
    } catch (const Error& problem) {
        log::warning("The prediction is not in the history. {}", problem.what());
    }
    return run;
}

} // namespace

RunPredictor::RunPredictor(const Workspace& workspace, Session& session, Machine& machine)
    : m_workspace(workspace), m_session(session), m_machine(machine) {
    m_typingPause.setSingleShot(true);
    m_typingPause.setInterval(400);
    connect(&m_typingPause, &QTimer::timeout, this, &RunPredictor::predict);
    connect(&session, &Session::runChanged, this, &RunPredictor::predict);
    connect(&machine, &Machine::gpuModelChanged, this, &RunPredictor::predict);
    connect(&workspace, &Workspace::projectChanged, this, &RunPredictor::followProject);
    connect(&machine, &Machine::stoppingWorkers, this, [this] { giveUp(cancelled()); });
}

void RunPredictor::followProject() {
    const std::optional<ShownRun>& run = m_session.lastRun();
    if (run && predictionSettingsOf(m_workspace.project(), run->kernel.name) != m_settings)
        m_typingPause.start();
}

void RunPredictor::predict() {
    const std::stop_token stop = m_request.renew();
    m_typingPause.stop();
    if (!m_session.lastRun())
        return;
    ShownRun run = m_session.lastRun().value();
    run.predicted.reset();
    run.predictionProblem.reset();
    run.baselineProblem.reset();
    if (!run.awaitsPrediction())
        return;
    m_session.adoptPrediction(run);
    m_settings = predictionSettingsOf(m_workspace.project(), run.kernel.name);
    for (std::size_t index = 0; index < predictionFields.size(); ++index)
        setField(run.input.project, run.kernel, {predictionFields.at(index)}, m_settings[index]);
    m_queue.post(
        stop,
        [&builds = m_machine.builds(), run, gpu = m_machine.gpuModel(), stop] {
            return withPrediction(builds, run, gpu, stop);
        },
        [this](const ShownRun& predicted) { m_session.adoptPrediction(predicted); },
        [this](const Error& failure) { giveUp(failure); });
}

void RunPredictor::giveUp(const Error& cause) {
    m_request.cancel();
    if (std::optional<ShownRun> run = m_session.lastRun(); run && run->awaitsPrediction()) {
        run->predictionProblem = cause;
        m_session.adoptPrediction(*run);
    }
}

} // namespace kp::ui
