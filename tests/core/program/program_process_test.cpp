#include "core/program/program_process.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <csignal>

namespace kp::test {

/// Without confinement. A shell stands for the program.
class ProgramProcessTest : public QObject {
    Q_OBJECT

    void start(const char* script, const std::stop_token& stop = {}) {
        m_request.arguments = {"-c", script};
        m_process.emplace(m_box->environment(), m_request,
                          ProgramStart{.executable = "/bin/bash", .name = "mine", .environment = {{"GIVEN", "yes"}}},
                          ChildStreams{.output = m_output.get(), .errors = m_output.get()}, stop);
    }

    std::string output() const { return m_output.readAt(0, m_output.fileSize()); }

    /// Gives the folder in /proc of a grandchild that has a session of its own. `then` follows in the program.
    fs::path startWithDescendant(const char* then, const std::stop_token& stop = {}) {
        start(fmt::format("setsid bash -c 'sleep 60 & echo $! >&3; wait' & read -r -u 3; {}", then).c_str(), stop);
        std::array<std::uint8_t, 32> line{};
        const fs::path folder =
            fs::path("/proc") / trim(asText(std::span(line).first(m_process->connection().readSome(line))));
        m_wasRunning = fs::exists(folder / "stat") && folder != "/proc/";
        m_process->connection().writeAll(asBytes("\n"));
        return folder;
    }

    std::optional<Sandbox> m_box;
    ProgramRequest m_request;
    FileDescriptor m_output;
    std::optional<ProgramProcess> m_process;
    bool m_wasRunning = false;

private Q_SLOTS:
    void init() {
        m_process.reset();
        m_box.emplace();
        m_request = {.workingFolder = m_box->folder()};
        m_output = FileDescriptor::anonymousFile();
    }

    void runsAsFromAShell() {
        m_box->write("data.txt", "data");
        start("echo $0 $GIVEN $(cat data.txt); grep SigBlk /proc/self/status; exit 7");
        const ProcessEnding ending = m_process->wait();
        QCOMPARE(output(), "mine yes data\nSigBlk:\t0000000000000000\n");
        QVERIFY(ending.status == 7 && ending.signal.empty() && !m_process->breach());
        QVERIFY(!m_process->token().stop_requested());

        start("ulimit -c 0; kill -SEGV $$");
        QCOMPARE(m_process->wait().signal, "segmentation fault");
    }

    void descendantsEndWithTheProgram() {
        const fs::path descendant = startWithDescendant("exit 0");
        QCOMPARE(m_process->wait().status, 0);
        QVERIFY(m_wasRunning && !fs::exists(descendant));
    }

    void aStopEndsItWithoutAFinding() {
        std::stop_source stop;
        const fs::path descendant = startWithDescendant("trap '' TERM; wait", stop.get_token());
        stop.request_stop();
        QCOMPARE(m_process->wait().status, 128 + SIGKILL);
        QVERIFY(m_wasRunning && !fs::exists(descendant));
        QVERIFY(m_process->token().stop_requested() && !m_process->breach());
    }

    void endsWithItsOwner() {
        const fs::path descendant = startWithDescendant("wait");
        m_process.reset();
        QVERIFY(m_wasRunning && !fs::exists(descendant));
    }

    void aTimeOutIsAFinding() {
        m_request.timeoutSeconds = 0.05;
        start("sleep 60");
        QCOMPARE(m_process->wait().status, 128 + SIGKILL);
        QVERIFY(m_process->token().stop_requested() && m_process->breach().value().kind == FindingKind::TimedOut);
        KP_CONTAINS(m_process->breach().value().message, "after 0.05 s");
    }

    void namesAWorkingFolderThatIsGone() {
        m_request.workingFolder /= "gone";
        KP_REFUSES(start("echo ran"), "gone: No such file or directory");
        QCOMPARE(output(), "");
    }
};

KP_TEST(ProgramProcessTest)

} // namespace kp::test

#include "program_process_test.moc"
