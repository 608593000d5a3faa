#include "ui/playground/tune/tune_runner.h"

#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

/// The results are copied only when the window has taken the last copy.
struct TuneRunner::Progress {
    std::mutex mutex;
    std::shared_ptr<const TuneResult> latest;
};

TuneRunner::TuneRunner(const Workspace& workspace, Session& session, Machine& machine)
    : m_workspace(workspace), m_session(session), m_machine(machine) {
    m_tick.setInterval(200);
    connect(&m_tick, &QTimer::timeout, this, &TuneRunner::poll);
    connect(&workspace, &Workspace::opened, this, [this] {
        m_answer.cancel();
        m_tick.stop();
        m_progress.reset();
        m_result.reset();
        m_problem.clear();
        Q_EMIT changed();
    });
}

void TuneRunner::start(bool resumes, std::vector<DeviceInfo> otherDevices) {
    const std::optional<std::stop_token> stop = m_session.beginTuning();
    if (!stop)
        return;
    BuildInput input = m_workspace.buildInput();
    if (const Kernel* kernel = m_session.kernel())
        input.project.kernel = kernel->name;
    m_progress = std::make_shared<Progress>();
    m_result.reset();
    m_problem.clear();
    const auto work = [input, resumes, others = std::move(otherDevices), device = m_machine.device().value(),
                       gpu = m_machine.gpuModel(), stop = *stop, progress = m_progress](RunFlow& runs) {
        BuildFlow builds(runs.environment());
        const TuneRequest request{.subject = findSubject(builds, input, targetToRun(input.project, device), stop),
                                  .device = device,
                                  .resumes = resumes,
                                  .otherDevices = others,
                                  .predictedGpu =
                                      device.can.measureTime ? std::nullopt : std::optional(gpuToPredict(gpu))};
        if (!request.subject.built.build)
            throw badInput("The source does not compile. {}", firstErrorOf(request.subject.built));
        return tune(
            runs, builds, request,
            [&](const TuneResult& soFar) {
                const std::scoped_lock lock(progress->mutex);
                if (!progress->latest)
                    progress->latest = std::make_shared<TuneResult>(soFar);
            },
            stop);
    };
    // With a token of its own, since a stopped sweep still has results.
    m_machine.withDevice(
        m_answer.renew(), work,
        [this, stop = *stop](TuneResult result) {
            m_result = std::make_shared<TuneResult>(std::move(result));
            finish(stop);
        },
        [this, stop = *stop](const Error& failure) {
            m_problem = failure.kind() == ErrorKind::Cancelled ? "" : failure.what();
            finish(stop);
        });
    m_tick.start();
    Q_EMIT changed();
}

void TuneRunner::poll() {
    std::unique_lock lock(m_progress->mutex);
    if (!m_progress->latest)
        return;
    m_result = std::exchange(m_progress->latest, nullptr);
    lock.unlock();
    Q_EMIT changed();
}

void TuneRunner::finish(const std::stop_token& stop) {
    m_tick.stop();
    m_progress.reset();
    if (!stop.stop_requested())
        m_session.endTuning();
    Q_EMIT changed();
}

} // namespace kp::ui
