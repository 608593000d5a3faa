#include "core/worker/connection.h"
#include "core/worker/device_client.h"
#include "tests/support/checks.h"
#include "tests/support/delayed_stop.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <csignal>

using namespace kp;
using namespace kp::test;

/// The workers here are shell scripts that misbehave. What a real one does on a GPU is tested in tests/gpu.
class ConnectionTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;

    static std::vector<std::string> greetsThen(const std::string& script) {
        return {"sh", "-c", fmt::format("echo '{}{}'; {}", protocol::greetingStart, protocol::version, script)};
    }

    /// A script that gives these replies, and then stays silent.
    std::vector<std::string> replying(const std::vector<protocol::Reply>& replies) const {
        const FileDescriptor file = FileDescriptor::anonymousFile();
        std::string script;
        for (const protocol::Reply& reply : replies) {
            protocol::send(file, reply);
            const fs::path part =
                m_sandbox.write(fmt::format("reply{}", script.size()), file.readAt(0, file.fileSize()));
            file.truncate();
            script += fmt::format("sleep 0.1; cat '{}'; ", part.string());
        }
        return greetsThen(script + "exec sleep 60");
    }

    static void ask(WorkerConnection& worker, const Patience& patience = {}, const std::stop_token& stop = {}) {
        worker.call<DeviceList>(protocol::ListDevices(), patience, {stop});
    }

private Q_SLOTS:
    void brokenWorkerIsExplained_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("message");
        QTest::newRow("exits") << "echo 'out of luck' >&2; exit 7"
                               << "exit status 7: out of luck";
        QTest::newRow("crashes") << "kill -SEGV $$"
                                 << "segmentation fault";
        QTest::newRow("claims too much") << "echo 'zzzz'; exec sleep 60"
                                         << "claims a length";
        QTest::newRow("talks nonsense") << R"(printf '\2\0\0\0\377\377'; exec sleep 60)"
                                        << "Malformed data";
    }

    void brokenWorkerIsExplained() {
        QFETCH(QString, script);
        QFETCH(QString, message);
        WorkerConnection worker(WorkerAddress{greetsThen(script.toStdString())});
        KP_REFUSES(ask(worker), message.toStdString());
        QVERIFY(!worker.isRunning());
    }

    void otherProgramsAreNotWorkers() {
        WorkerConnection absent(WorkerAddress{{"/nonexistent/kpad"}});
        KP_REFUSES(ask(absent), "Cannot start /nonexistent/kpad");
        WorkerConnection other(WorkerAddress{{"sh", "-c", "echo 'kernelpad worker protocol 999'; exec sleep 60"}});
        KP_REFUSES(ask(other), "it said 'kernelpad worker protocol 999'");
    }

    void deafWorkerIsEndedByStopOrTimeOut() {
        WorkerConnection worker(WorkerAddress{greetsThen("exec sleep 60")});
        KP_REFUSES(ask(worker, {.forAnswer = Patience::Seconds(0.05)}), "did not answer in time");
        QVERIFY(!worker.isRunning());

        const DelayedStop stop(std::chrono::milliseconds(100));
        KP_REFUSES(ask(worker, {.afterCancel = Patience::Seconds(0.05)}, stop.token()), "Stopped");
        QVERIFY(!worker.isRunning());
    }

    void kernelThatNeverEndsIsATimeOutFinding() {
        DeviceClient client(WorkerAddress{replying({{1, protocol::Done()}, {2, protocol::KernelState{true}}})});
        client.open({}, {});
        client.setTimeout(0.05);
        const RunResult result = client.launch({}, {});
        QVERIFY(!result.isCompleted && result.findings.at(0).kind == FindingKind::TimedOut);
        KP_REFUSES(client.readBuffer(0, 0, 1), "are gone");
    }

    void refusalKeepsItsFieldAndLateAnswersAreDropped() {
        const auto refusal = protocol::Failure::of(LaunchRefused({LaunchPart::Block}, "Too many."));
        WorkerConnection worker(WorkerAddress{replying({{0, DeviceList()}, {1, refusal}})});
        try {
            ask(worker);
            QFAIL("The refusal was not thrown");
        } catch (const LaunchRefused& error) {
            QVERIFY(error.where().part == LaunchPart::Block);
            QCOMPARE(error.what(), "Too many.");
        }
        QVERIFY(worker.isRunning());
    }

    void realWorkerIsReplacedAfterBeingKilled() {
        const std::string idFile = m_sandbox.folder() / "id";
        WorkerConnection worker(
            WorkerAddress{{"sh", "-c", R"(echo $$ > "$0"; exec "$1" worker --compile)", idFile, kpadPath()}});
        const auto capabilities = worker.call<std::vector<int>>(protocol::ListCapabilities());
        QVERIFY(std::count(capabilities.begin(), capabilities.end(), 90) == 1);
        ::kill(std::stoi(m_sandbox.read("id")), SIGKILL);
        QTRY_VERIFY(!worker.isRunning());
        QVERIFY(worker.call<std::vector<int>>(protocol::ListCapabilities()) == capabilities);
        KP_REFUSES(worker.call<Bytes>(protocol::ReadBuffer()), "no device open");
    }

    void realWorkerExitsWhenItsInputEnds() {
        const ProcessOutcome outcome = m_sandbox.kpad({"worker"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.output, fmt::format("kernelpad worker protocol {}\n", protocol::version));
    }
};

KP_TEST(ConnectionTest)
#include "connection_test.moc"
