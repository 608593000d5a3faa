#include "core/program/program_process.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/confine/supervisor.h"

#include <sys/wait.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>

namespace kp {
namespace {

std::vector<std::string> helperCommand(const Environment& environment) {
    std::vector<std::string> command = environment.workerCommand;
    command.back() = "confine";
    return command;
}

std::map<std::string, std::string> inheritedEnvironment() {
    std::map<std::string, std::string> variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        if (const std::size_t equals = variable.find('='); equals != npos)
            variables.emplace(variable.substr(0, equals), variable.substr(equals + 1));
    }
    return variables;
}

void sleepUnlessStopped(std::chrono::duration<double> time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

} // namespace

ProgramProcess::ProgramProcess(const Environment& environment, const ProgramRequest& request, const ProgramStart& start,
                               const ChildStreams& streams, const std::stop_token& stop)
    : m_supervisor(request.scratchFolder ? std::make_unique<ConfinementSupervisor>(request, start, streams) : nullptr),
      m_child(helperCommand(environment), m_supervisor ? m_supervisor->streams() : streams), m_stop(stop) {
    StartPlan plan{.executable = start.executable,
                   .arguments = request.arguments,
                   .environment = inheritedEnvironment(),
                   .workingFolder = request.workingFolder};
    plan.arguments.insert(plan.arguments.begin(), start.name);
    if (m_supervisor)
        m_supervisor->confine(plan);
    for (const auto& [name, value] : start.environment)
        plan.environment[name] = value;

    StartedProcess process = instructHelper(connection(), plan);
    m_id = process.id;
    std::optional<double> seconds = request.timeoutSeconds;
    if (m_supervisor) {
        m_supervisor->begin(std::move(process));
        seconds = seconds.value_or(start.limits.seconds);
    }
    m_onStop.emplace(stop, [this] { kill(); });
    if (seconds)
        m_watcher = std::jthread([this, seconds](const std::stop_token& closing) { watch(*seconds, closing); });
}

ProgramProcess::~ProgramProcess() {
    kill();
    awaitEnd();
}

void ProgramProcess::watch(double seconds, const std::stop_token& closing) {
    constexpr double longestSleepSeconds = 3'600; // The clock cannot count to every time-out.
    const Stopwatch clock;
    while (!closing.stop_requested() && !m_ended.stop_requested()) {
        const double secondsLeft = seconds - clock.milliseconds() / 1000;
        if (secondsLeft <= 0) {
            m_breach = Finding{.kind = FindingKind::TimedOut,
                               .message = fmt::format("The program was still running after {} s, which is its time "
                                                      "limit.",
                                                      seconds)};
        } else if (m_supervisor) {
            m_breach = m_supervisor->watch();
        } else {
            sleepUnlessStopped(std::chrono::duration<double>(std::min(secondsLeft, longestSleepSeconds)), closing);
        }
        if (m_breach)
            kill();
    }
}

void ProgramProcess::kill() {
    // First, so that whoever finds the connection closed can tell why.
    m_ended.request_stop();
    const std::scoped_lock lock(m_mutex);
    if (m_id > 0) // A keeper must live to end the program's descendants.
        ::kill(m_id, m_supervisor ? SIGKILL : SIGTERM);
}

void ProgramProcess::awaitEnd() {
    siginfo_t end{};
    if (m_id > 0)
        TEMP_FAILURE_RETRY(::waitid(P_PID, static_cast<id_t>(m_id), &end, WEXITED | WNOWAIT));
    m_watcher = {};
    const std::scoped_lock lock(m_mutex);
    m_id = 0;
}

ProcessEnding ProgramProcess::wait() {
    awaitEnd();
    if (m_supervisor) {
        std::optional<Finding> lastBreach = m_supervisor->finish(m_stop);
        if (!m_breach)
            m_breach = std::move(lastBreach);
    }
    ProcessEnding ending = m_child.wait();
    // Ctrl-C reaches the program at once, and becomes the caller's stop only a moment later.
    constexpr int interrupted = 128 + SIGINT;
    if (ending.status == interrupted && !ending.signal.empty())
        sleepUnlessStopped(std::chrono::milliseconds(200), m_stop);
    return ending;
}

std::vector<std::string> ProgramProcess::refusals() const {
    return m_supervisor ? m_supervisor->refusals() : std::vector<std::string>();
}

} // namespace kp
