#include "ui/model/session/session.h"

#include "core/compile/kernel_list.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {
namespace {

const Kernel& kernelOrLikeliest(const Build& build, const Project& project) {
    try {
        return findKernel(build.kernels, project.kernel);
    } catch (const Error&) {
        if (build.kernels.empty())
            throw;
        return likeliestKernel(build.kernels, build.source);
    }
}

/// Enough blocks to meet the grid's edges and its middle.
constexpr std::uint64_t usualSample = 64;
constexpr int frameMilliseconds = 16;

/// 0 for a grid that is hardly larger than a sample, or whose blocks wait for each other.
std::uint64_t sampleFor(const LaunchPlan& plan) {
    return plan.first().grid.volume() >= 2 * usualSample && !plan.first().traits.syncsGrid ? usualSample : 0;
}

std::vector<std::string> kernelsOnlyIn(const Build& build, const Build& other) {
    std::vector<std::string> names;
    for (const Kernel& kernel : build.kernels) {
        if (std::none_of(other.kernels.begin(), other.kernels.end(),
                         [&](const Kernel& each) { return each.name == kernel.name; }))
            names.push_back(kernel.name);
    }
    return names;
}

/// Where exactly one kernel has taken the place of another, it inherits the set-up, unless it has one of its own.
void followRename(Project& project, const Build& before, const Build& after) {
    const std::vector<std::string> gone = kernelsOnlyIn(before, after);
    const std::vector<std::string> added = kernelsOnlyIn(after, before);
    if (gone.size() != 1 || added.size() != 1)
        return;
    if (project.kernel == gone.front())
        project.kernel = added.front();
    if (project.launches.contains(added.front()))
        return;
    if (auto setup = project.launches.extract(gone.front())) {
        setup.key() = added.front();
        project.launches.insert(std::move(setup));
    }
}

} // namespace

Session::Session(Workspace& workspace, Machine& machine)
    : m_workspace(workspace), m_machine(machine), m_buffers(machine) {
    m_nextFrame.setSingleShot(true);
    m_nextFrame.setTimerType(Qt::PreciseTimer);
    connect(&m_nextFrame, &QTimer::timeout, this, [this] {
        try {
            playNextFrame();
        } catch (const Error& failure) {
            fail(failure);
        }
    });
    connect(&workspace, &Workspace::opened, this, &Session::reset);
    connect(&workspace, &Workspace::projectChanged, this, &Session::kernelChanged);
    connect(&machine, &Machine::stoppingWorkers, this, [this] {
        stop();
        m_buffers.release();
    });
    connect(&machine, &Machine::devicesFound, this, [this] {
        if (m_goalAwaitingDevices)
            start(*m_goalAwaitingDevices);
    });
}

void Session::compile() {
    start({});
}

void Session::run(Purpose purpose) {
    start({purpose});
}

void Session::check() {
    start({Purpose::Check});
}

void Session::profile() {
    start({Purpose::Profile});
}

void Session::play() {
    start({Purpose::Play});
}

std::optional<std::stop_token> Session::beginTuning() {
    if (!mayStart() || !m_machine.knowsDevices())
        return std::nullopt;
    cancel();
    Q_EMIT requested(Purpose::Tune);
    m_buffers.release();
    setActivity(Activity::Tuning);
    return m_request.renew();
}

void Session::stop() {
    if (m_activity == Activity::Idle)
        return;
    cancel();
    setActivity(Activity::Idle);
    Q_EMIT stopped();
}

bool Session::canFindLine() const {
    const std::vector<Finding> all = findings();
    const std::optional<ShownRun>& run = lastAttempt();
    return run && !run->device.can.observeThreads &&
           std::any_of(all.begin(), all.end(), [](const Finding& each) { return each.line == 0; });
}

void Session::findLine() {
    std::optional<ShownRun> again = lastAttempt();
    if (!again || !canFindLine())
        return;
    setPurpose(*again, Purpose::FindLine);
    again->device = simulatorInfo();
    repeat(*again);
}

std::uint64_t Session::offeredSample() const {
    if (m_runInHand)
        return m_runInHand->device.can.observeThreads && m_runInHand->simulation.sampleBlocks == 0
                   ? sampleFor(m_runInHand->plan())
                   : 0;
    const std::vector<Finding> all = findings();
    const auto isTimeOut = [](const Finding& each) { return each.kind == FindingKind::TimedOut; };
    const std::optional<ShownRun>& run = lastAttempt();
    if (!run || !run->result.simulation || run->plan().first().traits.syncsGrid ||
        std::none_of(all.begin(), all.end(), isTimeOut))
        return 0;
    return std::min(usualSample, run->result.simulation->blocksRun / 2);
}

void Session::sample() {
    std::optional<ShownRun> again = m_runInHand ? m_runInHand : lastAttempt();
    if (!again || offeredSample() == 0)
        return;
    again->simulation.sampleBlocks = offeredSample();
    repeat(*again);
}

const Kernel* Session::kernel() const {
    return m_build && !m_build->kernels.empty() ? &kernelOrLikeliest(*m_build, m_workspace.project()) : nullptr;
}

std::vector<Finding> Session::findings() const {
    const std::optional<ShownRun>& run = lastAttempt();
    return run ? run->result.findings : std::vector<Finding>();
}

bool Session::isCurrent(const ShownRun& run) const {
    return m_lastCompile && m_lastCompile->build && m_lastCompile->build->id == run.build->id;
}

std::vector<Finding> Session::currentFindings() const {
    const std::optional<ShownRun>& run = lastAttempt();
    return run && isCurrent(*run) ? findings() : std::vector<Finding>();
}

void Session::adoptLiveCompile(BuildResult result, BuildInput input) {
    keepCompile(std::move(result), std::move(input), true);
    Q_EMIT compileChanged();
}

void Session::adoptLiveRun(ShownRun run) {
    Q_EMIT runEnded(run);
    if (!run.result.findings.empty()) {
        m_failedLiveRun = std::move(run);
        Q_EMIT runChanged();
        return;
    }
    if (run.hasBuffers)
        m_buffers.hold();
    m_failedLiveRun.reset();
    m_run = std::move(run);
    Q_EMIT runChanged();
    Q_EMIT timingChanged();
}

void Session::adoptPrediction(const ShownRun& run) {
    ShownRun& own = m_run.value();
    own.predicted = run.predicted;
    own.predictionProblem = run.predictionProblem;
    own.baselineProblem = run.baselineProblem;
    own.sourceLines = run.sourceLines;
    Q_EMIT predictionChanged();
}

bool Session::mayStart() {
    const bool awaitsConsent = m_workspace.isOpen() && !m_workspace.optionsAwaitingConsent().empty();
    if (awaitsConsent)
        Q_EMIT consentNeeded();
    return m_workspace.isOpen() && !awaitsConsent;
}

void Session::start(Goal goal) {
    if (!mayStart())
        return;
    cancel();
    m_isPlaying = goal.launch == Purpose::Play;
    Q_EMIT requested(goal.launch);
    const std::stop_token request = m_request.renew();
    if (m_machine.knowsDevices()) {
        const BuildInput input = m_workspace.buildInput();
        m_machine.compile(
            input, request, [this, input, goal](BuildResult result) { finishCompile(std::move(result), input, goal); },
            [this](const Error& failure) { fail(failure); });
    } else { // The target depends on the device.
        m_goalAwaitingDevices = goal;
    }
    setActivity(Activity::Compiling);
}

void Session::finishCompile(BuildResult result, BuildInput input, Goal goal) {
    const bool shouldLaunch = goal.launch && result.build;
    keepCompile(std::move(result), std::move(input), false);
    try {
        // Before the views hear of the build, so that they update while the kernel runs.
        m_sinceFrame.start();
        if (shouldLaunch && goal.launch == Purpose::Play)
            playNextFrame();
        else if (shouldLaunch)
            launch(prepare(m_builtInput.project, *goal.launch));
    } catch (const SetupError& mistake) {
        Q_EMIT compileChanged();
        setActivity(Activity::Idle);
        Q_EMIT setupRefused(mistake);
        return;
    } catch (const Error& failure) {
        Q_EMIT compileChanged();
        return fail(failure);
    }
    Q_EMIT compileChanged();
    if (!shouldLaunch)
        setActivity(Activity::Idle);
}

void Session::keepCompile(BuildResult result, BuildInput input, bool isLive) {
    if (result.build)
        m_builtInput = std::move(input);
    const std::shared_ptr<const Build> former = result.build ? std::exchange(m_build, result.build) : nullptr;
    m_lastCompile = std::move(result);
    m_isLastCompileLive = isLive;
    if (!former || former->id == m_build->id)
        return;
    m_previousBuild = former;
    followRename(m_builtInput.project, *former, *m_build);
    m_workspace.editProject([&](Project& current) { followRename(current, *former, *m_build); });
}

ShownRun Session::prepare(const Project& project, Purpose purpose, const Frame& frame) const {
    const bool usesChosenDevice = purpose == Purpose::Run || purpose == Purpose::Play;
    ShownRun run{{{.input = m_builtInput,
                   .device = usesChosenDevice ? m_machine.device().value() : simulatorInfo(),
                   .build = m_build,
                   .frame = frame,
                   .readsCounters = m_readsCounters}}};
    setPurpose(run, purpose);
    run.input.project = withoutRateFormulas(project);
    planRun(run, kernelOrLikeliest(*m_build, project));
    run.input.project = project;
    targetToRun(project, run.device); // Throws where the build was for another GPU.
    if (!usesChosenDevice && m_samplesLargeGrids)
        run.simulation.sampleBlocks = sampleFor(run.plan());
    return run;
}

void Session::repeat(ShownRun run) {
    cancel();
    Q_EMIT requested(run.purpose);
    run.isLive = false;
    m_request.renew();
    launch(run);
}

void Session::launch(const ShownRun& run) {
    m_runInHand = run;
    m_progress = std::make_shared<std::atomic<double>>();
    sendToDevice(run);
}

void Session::sendToDevice(const ShownRun& run) {
    if (!run.plan().continues)
        m_buffers.release();
    m_machine.execute(
        run, m_request.token(), m_progress,
        [this](ShownRun checked) {
            if (checked.isTimingDue())
                finishLaunch(std::move(checked));
        },
        [this](ShownRun done) { m_isPlaying ? finishFrame(std::move(done)) : finishRun(std::move(done)); },
        [this](const Error& failure) { fail(failure); });
    if (!m_isPlaying || m_activity != Activity::Running)
        setActivity(Activity::Running);
}

/// Shows the launch's outcome, which on a GPU is known well before its time.
void Session::finishLaunch(ShownRun run) {
    const bool isProfile = run.purpose == Purpose::Profile;
    const Activity next = run.isTimingDue() ? Activity::Measuring : Activity::Idle;
    if (run.hasBuffers) {
        m_buffers.hold();
    } else {
        m_buffers.release();
        m_machine.warmDevice();
    }
    if (isProfile)
        m_profiledRun = run;
    m_run = std::move(run);
    m_failedLiveRun.reset();
    m_runInHand.reset();
    setActivity(next);
    Q_EMIT runChanged();
    if (isProfile)
        Q_EMIT profileChanged();
}

void Session::finishRun(ShownRun run) {
    if (run.isRecorded)
        Q_EMIT runEnded(run);
    if (m_activity != Activity::Measuring)
        return finishLaunch(std::move(run));
    if (!run.hasBuffers) {
        m_buffers.release();
        m_machine.warmDevice();
    }
    m_run = std::move(run);
    setActivity(Activity::Idle);
    Q_EMIT timingChanged();
}

void Session::finishFrame(ShownRun run) {
    const bool isFirst = !run.plan().continues;
    if (!run.result.findings.empty())
        return finishLaunch(std::move(run));
    if (isFirst)
        m_buffers.hold();
    m_run = std::move(run);
    m_failedLiveRun.reset();
    if (isFirst)
        Q_EMIT runChanged();
    else
        Q_EMIT frameChanged();
    m_nextFrame.start(static_cast<int>(std::max<qint64>(0, frameMilliseconds - m_sinceFrame.elapsed())));
}

void Session::playNextFrame() {
    const bool goesOn = m_run && m_run->purpose == Purpose::Play && hasBuffers();
    const double seconds = static_cast<double>(m_sinceFrame.restart()) / 1000;
    try {
        ShownRun run = prepare(m_workspace.project(), Purpose::Play,
                               goesOn ? Frame{m_run->frame.number + 1, m_run->frame.seconds + seconds} : Frame());
        auto continued = std::make_shared<PlannedLaunch>(*run.planned);
        continued->plan.continues = true;
        if (goesOn && continued->plan.canContinue(m_run->plan()) && run.device.id == m_run->device.id)
            run.planned = std::move(continued);
        sendToDevice(run);
    } catch (const SetupError&) {
        if (!goesOn || m_activity != Activity::Running)
            throw;
        // A field is half typed. The picture stands still until it is right again.
        m_isPlaying ? m_nextFrame.start(frameMilliseconds) : setActivity(Activity::Idle);
    }
}

void Session::cancel() {
    m_request.cancel();
    m_goalAwaitingDevices.reset();
    m_runInHand.reset();
    m_nextFrame.stop();
    m_isPlaying = false;
    if (m_activity == Activity::Running || m_activity == Activity::Measuring) // Cut short, they spoil the buffers.
        m_buffers.release();
    if (m_activity != Activity::Idle && m_activity != Activity::Compiling)
        m_machine.warmDevice();
}

void Session::fail(const Error& failure) {
    cancel();
    setActivity(Activity::Idle);
    Q_EMIT failed(failure);
}

void Session::reset() {
    cancel();
    m_buffers.release();
    m_lastCompile.reset();
    m_build.reset();
    m_builtInput = {};
    m_previousBuild.reset();
    m_isLastCompileLive = false;
    m_run.reset();
    m_failedLiveRun.reset();
    m_profiledRun.reset();
    setActivity(Activity::Idle);
    Q_EMIT compileChanged();
    Q_EMIT profileChanged();
    Q_EMIT runChanged();
    Q_EMIT timingChanged();
}

void Session::setActivity(Activity activity) {
    m_activity = activity;
    m_isPlaying = m_isPlaying && activity != Activity::Idle;
    Q_EMIT activityChanged();
}

} // namespace kp::ui
