#include "core/program/program_server.h"

#include "core/base/units.h"
#include "core/program/program_protocol.h"
#include "core/program/program_run.h"
#include <mutex>
#include <thread>

namespace kp {
namespace {

/// The worker's end of the connection. Any thread may tell it news.
class ProgramReporter {
public:
    const FileDescriptor& connection() const { return m_connection; }

    void tell(const protocol::ProgramNews& news) {
        const std::scoped_lock lock(m_mutex);
        try {
            protocol::sendFramed(m_connection, news);
        } catch (const std::system_error&) { // The client has gone, which stops the run.
        }
    }

    ProgramEvents events() {
        return {.onDiagnostic = [this](const Diagnostic& each) { tell(each); },
                .onStarted = [this] { tell(protocol::ProgramStarted()); },
                .onStep =
                    [this](const ProgramStep& step) {
                        if (m_stepCount++ < limits::programSteps)
                            tell(step);
                    },
                .onFindings = [this](const std::vector<Finding>& findings) { tell(findings); },
                .onProgress =
                    [this](const ProgramLaunch& launch, double fraction) {
                        if (isProgressDue())
                            tell(protocol::LaunchProgress{launch, fraction});
                    }};
    }

private:
    bool isProgressDue() {
        constexpr double millisecondsBetween = 50;
        const std::scoped_lock lock(m_mutex);
        const bool isDue = m_sinceProgress.milliseconds() >= millisecondsBetween;
        if (isDue)
            m_sinceProgress = {};
        return isDue;
    }

    FileDescriptor m_connection{3};
    std::mutex m_mutex;
    std::size_t m_stepCount = 0;
    Stopwatch m_sinceProgress;
};

/// Stops the run once the client has closed its side or died, and ends the process if the run does not heed that.
[[noreturn]] void stopWithClient(const FileDescriptor& connection, std::stop_source& stop) {
    std::array<std::uint8_t, 1> never{};
    connection.readAll(never);
    stop.request_stop();
    std::this_thread::sleep_for(std::chrono::seconds(2));
    std::_Exit(0);
}

ProgramRun runJob(const protocol::ProgramJob& job, ToolkitSearch toolkit, ProgramReporter& reporter,
                  const std::stop_token& stop) {
    if (job.version != KERNELPAD_VERSION)
        throw systemFailure("The kpad beside this Kernelpad {} is of version {}.", job.version, KERNELPAD_VERSION);
    toolkit.disassemblers = job.disassemblers;
    RunFlow flow({.toolkit = std::move(toolkit),
                  .cacheRoot = job.cacheRoot,
                  .workerCommand = job.workerCommand,
                  .devicesFile = job.devicesFile,
                  .onNotice = [&](const std::string& line) { reporter.tell(protocol::RemoteNotice{line}); }});
    return runProgram(flow, job.request, {}, reporter.events(), stop);
}

} // namespace

void serveProgram(const ToolkitSearch& toolkit) {
    ProgramReporter reporter;
    std::stop_source stop;
    try {
        if (const auto job = protocol::receiveFramed<protocol::ProgramJob>(reporter.connection())) {
            std::thread([&] { stopWithClient(reporter.connection(), stop); }).detach();
            reporter.tell(runJob(*job, toolkit, reporter, stop.get_token()));
        }
    } catch (const std::exception& failure) {
        reporter.tell(protocol::Failure::of(failure));
    }
    std::_Exit(0);
}

} // namespace kp
