#include "core/remote/remote_devices.h"
#include "core/worker/connection.h"
#include "tests/cli/kpad_report.h"
#include "tests/cli/ssh_host.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>
#include <set>

using namespace kp;
using namespace kp::test;
using nlohmann::json;

namespace {

constexpr const char* source = "__global__ void f(int n, const int* x, int* y) {\n"
                               "  while (MODE == 1 && *(volatile int*)x >= 0) {}\n"
                               "  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x] + (MODE == 2 ? 0 : 1);\n}\n";

/// Workers that were started with this word among their arguments.
int processesWith(const std::string& word) {
    int count = 0;
    for (const fs::directory_entry& process : listFolder("/proc")) {
        QFile line(QString::fromStdString(process.path() / "cmdline"));
        count += line.open(QIODevice::ReadOnly) && line.readAll().contains(word.c_str()) ? 1 : 0;
    }
    return count;
}

} // namespace

class RemoteTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    std::vector<std::string> m_variables;
    std::string m_errors;

    json kpad(std::vector<std::string> arguments, int status = 0) {
        arguments.emplace_back("--json");
        const ProcessOutcome outcome = m_box->kpad(arguments, m_variables);
        m_errors = outcome.errors;
        if (outcome.status != status)
            throw std::runtime_error(fmt::format("Status {}: {}{}", outcome.status, outcome.errors, outcome.output));
        return json::parse(outcome.output);
    }

    json launch(const char* command, const std::string& device, std::vector<std::string> more, int status = 0) {
        more.insert(more.begin(), {command, "k.cu", "--device", device, "--grid", "1", "--block", "4", "--arg",
                                   "x=@x.csv", "--arg", "y=zeros(4)"});
        return kpad(more, status);
    }

    /// A device whose command runs the script, and then a worker that can be told from all others.
    void addScripted(const std::string& name, const std::string& script, const std::vector<std::string>& more = {}) {
        m_box->write(name + ".sh",
                     fmt::format("{}\nexec '{}' worker --toolkit '{}'\n", script, kpadPath().string(), mark()));
        std::vector<std::string> arguments{"device", "add", name, "--command",
                                           "sh " + shellWord((m_box->folder() / (name + ".sh")).string())};
        arguments.insert(arguments.end(), more.begin(), more.end());
        kpad(arguments);
    }

    std::string mark() const { return m_box->folder() / "no-toolkit"; }

private Q_SLOTS:
    void init() {
        m_box.emplace();
        m_variables.clear();
        m_box->write("k.cu", source);
        m_box->write("x.csv", "5\n6\n7\n8\n");
    }

    void cleanup() { QTRY_COMPARE(processesWith(m_box->folder().string()), 0); }

    void copiesItselfOverSshAndRunsThere() {
        if (const std::string why = SshHost::whyNone(); !why.empty())
            QSKIP(why.c_str());
        SshHost host(*m_box);
        m_variables = {host.pathVariable()};
        kpad({"device", "add", "lab"});
        KP_CONTAINS(kpad({"device", "test", "lab"}, 3)["error"], "lab has no kpad");
        KP_CONTAINS(kpad({"device", "install", "lab"})["kpad"], "/bin/kpad");

        const json run =
            launch("run", "lab:cpu", {"-DMODE=0", "--check", "--expect", "y=x[i] + 1", "--save", "y=y.csv"});
        QVERIFY(run["host"] == "lab" && run["device"] == "cpu");
        KP_CONTAINS(m_box->read("y.csv"), "9");
        if (!whyNoGpu().empty())
            KP_CONTAINS(launch("run", "lab", {"-DMODE=0"}, 3)["error"], "lab has no GPU");
        host.stop();
        KP_CONTAINS(launch("run", "lab:cpu", {"-DMODE=0"}, 3)["error"], "Connection refused");
    }

    void aWaitInTheQueueIsReportedAndBounded() {
        addScripted("slow", "echo 'srun: job 7 queued and waiting for resources' >&2; sleep 0.3");
        launch("run", "slow:cpu", {"-DMODE=0"});
        KP_CONTAINS(m_errors, "slow: srun: job 7 queued and waiting");
        addScripted("never", "trap 'echo cancelled > left; exit' TERM; while :; do sleep 0.05; done", {"--wait", "1"});
        KP_CONTAINS(kpad({"device", "test", "never"}, 3)["error"], "did not start a worker within 1 s");
        QCOMPARE(m_box->read("left"), "cancelled\n");
    }

    void anotherVersionOrAGarblingCommandIsNamed() {
        addScripted("old", "echo 'kernelpad worker protocol 1'; exec cat");
        KP_CONTAINS(kpad({"device", "test", "old"}, 3)["error"], "old has another version of kpad");
        addScripted("tty", fmt::format("printf 'kernelpad worker protocol {}\\r\\n'; exec cat", protocol::version));
        KP_CONTAINS(kpad({"device", "test", "tty"}, 3)["error"], "gives the worker a terminal");
        addScripted("labelled", fmt::format("echo '0: kernelpad worker protocol {}'; exec cat", protocol::version));
        KP_CONTAINS(kpad({"device", "test", "labelled"}, 3)["error"], "Leave out srun's --label");
    }

    void aSweepSpreadsAndJudgesAsOneDeviceDoes() {
        addScripted("a", "");
        addScripted("b", "");
        const json swept = launch("tune", "a:cpu,b:cpu,cpu", {"--sweep", "MODE=0..11", "--timeout", "1"});
        std::set<std::string> devices;
        for (const json& each : swept["results"]) {
            const int mode = each["config"]["MODE"];
            QCOMPARE(each["status"].get<std::string>(), mode == 1 ? "failed" : (mode == 2 ? "wrong" : "ok"));
            devices.insert(each["device"].get<std::string>());
        }
        QVERIFY(swept["results"].size() == 12 && devices.size() == 3);
        KP_CONTAINS(launch("run", "a:cpu,b:cpu", {"-DMODE=0"}, 2)["error"], "one device");
    }

    void aLostDeviceCostsNoCandidate() {
        // It breaks off within its first launch, and is never to be had again.
        const std::string script = fmt::format(
            "mkdir once || exit 9; dd bs=1 count=400 status=none | '{}' worker; exit 9", kpadPath().string());
        addScripted("frail", script);
        const std::vector<std::string> sweep{"--sweep", "MODE=3..10", "--expect", "y=x[i] + 1"};
        KP_CONTAINS(launch("tune", "frail:cpu", sweep, 3)["error"], "The link to frail was lost");
        fs::remove(m_box->folder() / "once");
        const json swept = launch("tune", "frail:cpu,cpu", sweep);
        QCOMPARE(std::ranges::count(swept["results"], json("ok"), [](const json& each) { return each["status"]; }), 8);
        KP_CONTAINS(m_errors, "The other devices take over");
    }

    void aWorkerIsReplacedWithoutQueueingAgain() {
        addScripted("queue", fmt::format("echo started >> '{}'", (m_box->folder() / "starts").string()));
        WorkerConnection worker(RemoteDevices(m_box->environment().devicesFile).required("queue").address());
        for (int round = 0; round < 3; ++round) {
            worker.call<protocol::Done>(protocol::OpenDevice{DeviceKind::Simulator, 0});
            worker.end();
            QVERIFY(!worker.isRunning());
        }
        QCOMPARE(m_box->read("starts"), "started\n");
    }

    void aWorkerEndsWhenItsClientFallsSilentAndNotBefore() {
        WorkerAddress address{{kpadPath(), "worker"}, "near"};
        address.lease = std::chrono::seconds(2);
        WorkerConnection kept(address);
        kept.call<protocol::Done>(protocol::OpenDevice{DeviceKind::Simulator, 0});
        ChildProcess abandoned(address.command);
        protocol::send(abandoned.connection(), protocol::Request{0, protocol::KeepAlive{3}});
        QVERIFY(abandoned.waitForEnd(std::chrono::seconds(30)));
        KP_CONTAINS(abandoned.finish(), "its client fell silent");
        QVERIFY(kept.isRunning());
    }

    void badDevicesAreRefusedAndTheFileIsKept() {
        KP_CONTAINS(kpad({"device", "add", "gpu"}, 2)["error"], "cannot name a device");
        KP_CONTAINS(kpad({"device", "add", "x", "--ssh=-oProxyCommand=evil"}, 2)["error"], "is no SSH host");
        KP_CONTAINS(kpad({"device", "add", "x", "--ssh", "h", "--command", "c"}, 2)["error"], "either");
        KP_CONTAINS(kpad({"device", "add", "x", "--command", "a 'b"}, 2)["error"], "never closed");
        KP_CONTAINS(kpad({"device", "remove", "x"}, 2)["error"], "no remote device");
        const fs::path file = m_box->write(m_box->environment().devicesFile, "format = 2\n");
        KP_CONTAINS(kpad({"device", "add", "x"}, 2)["error"], "needs a later Kernelpad");
        QCOMPARE(m_box->read(file), "format = 2\n");
        launch("run", "cpu", {"-DMODE=0"});
    }

    void formatOneOpensWhole() {
        const std::vector<RemoteDevice> expected{
            {"lab", "me@gpu.example.org", "~/bin/kpad"},
            {"the.queue", "", "", {"srun", "--comment=a b", "kpad", "worker"}, 600}};
        QVERIFY(RemoteDevices(repositoryFile("tests/samples/devices-v1/devices.toml")).all() == expected);
        RemoteDevices written(m_box->folder() / "new/devices.toml");
        for (const RemoteDevice& device : expected)
            written.put(device);
        QVERIFY(RemoteDevices(m_box->folder() / "new/devices.toml").all() == expected);
    }

    void anyWordSurvivesQuoting() {
        std::mt19937 random(7); // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded so as to repeat.
        constexpr std::string_view letters = "a b'\"\\$;`*~\t\n-#";
        RemoteDevice device{.command = {"printf", "%s|"}};
        std::string printed;
        for (int word = 0; word < 200; ++word) {
            std::string& text = device.command.emplace_back();
            while (random() % 5 != 0)
                text += letters[random() % letters.size()];
            printed += text + '|';
        }
        QVERIFY(splitCommand(device.describe()) == device.command);
        QCOMPARE(m_box->run({"sh", "-c", device.describe()}).output, printed);
    }
};

KP_TEST(RemoteTest)
#include "remote_test.moc"
