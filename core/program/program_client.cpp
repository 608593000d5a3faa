#include "core/program/program_client.h"

#include "core/base/overloaded.h"
#include "core/base/pipe.h"
#include "core/program/program_protocol.h"

namespace kp {
namespace {

constexpr std::size_t streamPartBytes = 64U << 10U;

std::vector<std::string> programWorkerCommand(const Environment& environment) {
    std::vector<std::string> command = environment.commandFor(WorkerRole::Run);
    command.emplace_back("--program");
    return command;
}

/// It keeps both ends of each pipe open, so that no write raises SIGPIPE and no read meets an end.
class ProgramWorker {
public:
    ProgramWorker(const Environment& environment, const ProgramInput& input, const OutputSink& onOutput,
                  const ProgramEvents& events)
        : m_environment(environment), m_typed(input), m_onOutput(onOutput), m_events(events),
          m_process(programWorkerCommand(environment),
                    ChildStreams{m_input.readingEnd.get(), m_output.writingEnd.get(), m_errors.writingEnd.get()}) {}
    ProgramWorker(const ProgramWorker&) = delete;
    ProgramWorker& operator=(const ProgramWorker&) = delete;

    /// A worker that is killed outright leaves the compiler's temporary files behind.
    ~ProgramWorker() {
        m_process.closeInput();
        m_output.readingEnd = {};
        m_errors.readingEnd = {};
        m_process.waitForEnd(std::chrono::seconds(1));
    }

    ProgramRun run(const ProgramRequest& request, const std::stop_token& stop) {
        const FileDescriptor& connection = m_process.connection();
        try {
            protocol::sendFramed(connection,
                                 protocol::ProgramJob{.request = request,
                                                      .cacheRoot = m_environment.cacheRoot,
                                                      .workerCommand = m_environment.workerCommand,
                                                      .devicesFile = m_environment.devicesFile,
                                                      .disassemblers = m_environment.toolkit.disassemblers});
        } catch (const std::system_error&) {
            throw death();
        }
        while (!m_result) {
            throwIfStopped(stop);
            passOnInput();
            waitForAny({&connection, &m_output.readingEnd, &m_errors.readingEnd}, std::chrono::milliseconds(10));
            if (connection.waitReadable({}))
                receiveNews();
            passOnOutput();
        }
        // A process that the program left behind could write for ever.
        constexpr int mostPartsInAPipe = 16;
        for (int part = 0; part < mostPartsInAPipe && passOnOutput(); ++part) {
        }
        return std::move(*m_result);
    }

private:
    void passOnInput() {
        if (!m_input.writingEnd)
            return;
        if (const std::optional<std::string> part = m_typed.read(m_inputOffset, streamPartBytes))
            m_inputOffset += m_input.offer(asBytes(*part));
        else
            m_input.writingEnd = {};
    }

    /// Says whether there was any.
    bool passOnOutput() {
        bool wasAny = false;
        for (const auto& [stream, pipe] :
             {std::pair{OutputStream::Output, &m_output}, {OutputStream::Errors, &m_errors}}) {
            if (!pipe->readingEnd.waitReadable({}))
                continue;
            const std::size_t count = pipe->readingEnd.readSome(m_part);
            m_onOutput(stream, {reinterpret_cast<const char*>(m_part.data()), count});
            wasAny = true;
        }
        return wasAny;
    }

    void receiveNews() {
        using namespace protocol;
        std::optional<ProgramNews> news = receiveFramed<ProgramNews>(m_process.connection());
        if (!news)
            throw death();
        std::visit(Overloaded{[&](const Diagnostic& each) { m_events.onDiagnostic(each); },
                              [&](const ProgramStarted& /*start*/) { m_events.onStarted(); },
                              [&](const ProgramStep& step) { m_events.onStep(step); },
                              [&](const std::vector<Finding>& findings) { m_events.onFindings(findings); },
                              [&](const LaunchProgress& now) { m_events.onProgress(now.launch, now.fraction); },
                              [&](const RemoteNotice& notice) { m_environment.onNotice(notice.line); },
                              [&](ProgramRun& result) { m_result = std::move(result); },
                              [&](const Failure& failure) { failure.raise(); }},
                   *news);
    }

    Error death() {
        passOnOutput();
        return systemFailure("The program's worker ended unexpectedly ({}).", describeDeath());
    }

    std::string describeDeath() {
        if (!m_process.waitForEnd(std::chrono::seconds(1)))
            return "it no longer answers";
        const ProcessEnding ending = m_process.wait();
        return ending.signal.empty() ? fmt::format("exit status {}", ending.status) : ending.signal;
    }

    const Environment& m_environment;
    const ProgramInput& m_typed;
    const OutputSink& m_onOutput;
    const ProgramEvents& m_events;
    Pipe m_input;
    Pipe m_output;
    Pipe m_errors;
    ChildProcess m_process;
    std::size_t m_inputOffset = 0;
    Bytes m_part = Bytes(streamPartBytes);
    std::optional<ProgramRun> m_result;
};

} // namespace

void ProgramInput::add(std::string_view text) {
    const std::scoped_lock lock(m_mutex);
    if (!m_hasEnded)
        m_text += text;
}

void ProgramInput::end() {
    const std::scoped_lock lock(m_mutex);
    m_hasEnded = true;
}

bool ProgramInput::hasEnded() const {
    const std::scoped_lock lock(m_mutex);
    return m_hasEnded;
}

std::optional<std::string> ProgramInput::read(std::size_t offset, std::size_t mostBytes) const {
    const std::scoped_lock lock(m_mutex);
    return m_hasEnded && offset == m_text.size() ? std::nullopt : std::optional(m_text.substr(offset, mostBytes));
}

ProgramRun runProgramInWorker(const Environment& environment, const ProgramRequest& request, const ProgramInput& input,
                              const OutputSink& onOutput, const ProgramEvents& events, const std::stop_token& stop) {
    return ProgramWorker(environment, input, onOutput, events).run(request, stop);
}

} // namespace kp
