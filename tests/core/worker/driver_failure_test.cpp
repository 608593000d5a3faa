#include "core/compile/kernel_list.h"
#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"
#include "tests/support/checks.h"
#include "tests/support/delayed_stop.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// Real workers on the fake driver. This covers what follows a failure, not what a GPU does.
class DriverFailureTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;
    std::unique_ptr<RunFlow> m_runs;
    DeviceList m_devices;

    Environment fakeEnvironment(const std::string& variable = "UNUSED=") const {
        Environment environment = m_sandbox.environment();
        environment.workerCommand.insert(environment.workerCommand.begin(), {"env", fakeDriverVariable(), variable});
        return environment;
    }

    RunResult launch(const char* kernel, const char* buffer = "arange(2)", const Target& target = {80},
                     const std::stop_token& stop = {}) {
        Project project = Project::forSource(
            m_sandbox.write("k.cu", fmt::format("extern \"C\" __global__ void {}(char* x) {{}}", kernel)));
        project.launches[kernel].arguments = {{"x", buffer}};
        const auto build = BuildFlow(m_sandbox.environment()).build({project}, target).build;
        const LaunchPlan plan = planLaunch(project, *build, findKernel(build->kernels, "")).plan;
        return m_runs->launch(m_devices.gpus.at(1), plan, stop.stop_possible() ? 60 : 1, stop);
    }

private Q_SLOTS:
    void init() {
        m_runs = std::make_unique<RunFlow>(fakeEnvironment());
        m_devices = m_runs->listDevices();
        QCOMPARE(m_devices.problem, "");
    }

    /// Whatever went wrong, the next run works.
    void cleanup() {
        QVERIFY(launch("passes").isCompleted);
        QVERIFY(m_runs->readElements(0, 0, 2) == Bytes({0, 1}));
    }

    void driverThatDoesNotStartIsExplained() {
        const DeviceList devices = RunFlow(fakeEnvironment("FAKE_DRIVER_MISMATCH=1")).listDevices();
        QVERIFY(devices.gpus.empty());
        KP_CONTAINS(devices.problem, "The NVIDIA driver did not start: the fake driver failed");
    }

    void faultIsAFinding() {
        const RunResult result = launch("faults");
        QVERIFY(!result.isCompleted && result.findings.at(0).kind == FindingKind::OutOfBounds);
        KP_REFUSES(m_runs->readElements(0, 0, 1), "are gone");
    }

    void hangIsATimeOut() { QVERIFY(launch("hangs").findings.at(0).kind == FindingKind::TimedOut); }

    void hangEndsOnStop() {
        const DelayedStop stop(std::chrono::milliseconds(500));
        KP_REFUSES(launch("hangs", "zeros(1)", {80}, stop.token()), "Stopped");
    }

    void brokenDriverIsNotBlamedOnTheKernel() {
        KP_REFUSES(launch("crashes"), "The worker ended unexpectedly (aborted");
        KP_REFUSES(launch("losesTheDevice"), "Running the kernel failed: the fake driver failed");
    }

    void refusalsNameTheCause() {
        KP_REFUSES(launch("passes", "zeros(40 << 20)"), "the limit is the 64 MiB that is free");
        KP_REFUSES(launch("passes", "zeros(1)", {80, true}), "The driver is older than NVRTC");
        KP_REFUSES(launch("passes", "zeros(1)", {90}), "cannot run on the Fake 1, which is sm_86");
    }

    void anotherDeviceGetsAnotherWorker() {
        QVERIFY(launch("passes").isCompleted);
        QVERIFY(launch("passes").moduleLoad.wasReused);
        m_runs->warmUp(m_devices.gpus.at(0));
        QVERIFY(!launch("passes").moduleLoad.wasReused);
    }
};

KP_TEST(DriverFailureTest)
#include "driver_failure_test.moc"
