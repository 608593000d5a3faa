#include "core/device/architecture.h"
#include "core/machine/build_flow.h"
#include "core/machine/gpu_support.h"
#include "core/remote/remote_devices.h"
#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// GPUs and drivers that do not suit the compiler, as the fake driver plays them.
class OtherMachinesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    const fs::path m_source = m_box.write("k.cu", "__global__ void k() {}");
    const CudaVersion m_compiler = m_box.environment().toolkit.required().version;

    static std::vector<std::string> machine(int capability, CudaVersion driver) {
        return {fakeDriverVariable(), fmt::format("FAKE_CAPABILITY={}", capability),
                fmt::format("FAKE_DRIVER_VERSION={}", driver.encoded())};
    }

    static DeviceInfo fitted(int capability, CudaVersion driver, CudaVersion compiler) {
        DeviceList devices{{{.name = "GPU", .capability = capability}}, driver};
        fitToCompiler(devices, compiler);
        return devices.gpus.front();
    }

private Q_SLOTS:
    void theTableOfTargetsIsThatOfNvrtc() {
        const std::vector<Target> targets = BuildFlow(m_box.environment()).supportedTargets();
        for (const Architecture& each : knownArchitectures())
            QCOMPARE(compilerHasTarget(m_compiler, each.capability, m_compiler),
                     std::ranges::count(targets, Target{each.capability}) > 0);
    }

    void aNewerGpuGetsAnOlderTarget() {
        QCOMPARE(fitted(107, {13, 5}, {13, 0}).defaultTarget().name(), "sm_100");
        QCOMPARE(fitted(107, {13, 5}, {13, 5}).defaultTarget().name(), "sm_107");
        QCOMPARE(fitted(121, {13, 0}, {12, 8}).defaultTarget().name(), "sm_120");
        QCOMPARE(fitted(110, {13, 0}, {12, 9}).defaultTarget().name(), "compute_100");
        QCOMPARE(fitted(140, {14, 0}, {13, 5}).defaultTarget().name(), "compute_120");

        const std::vector<std::string> newer = machine(129, {99, 0});
        QVERIFY(kpadReport(m_box, {"run", "k.cu", "--no-timing"}, 0, newer)["builds"][0]["arch"] == "sm_120");
        KP_CONTAINS(m_box.kpad({"doctor"}, newer).output, "lacks sm_129, so kernels are built for sm_120");
    }

    void theAdvisedVersionAlwaysHelps() {
        for (const Architecture& each : knownArchitectures()) {
            for (const CudaVersion driver : {CudaVersion{12, 2}, {12, 9}, {13, 0}, {13, 5}})
                QCOMPARE(fitted(each.capability, driver, versionThatSuits(each.capability, driver)).obstacle, "");
        }
        KP_CONTAINS(fitted(86, {11, 4}, {12, 8}).obstacle, "Update it to version 525");
        KP_CONTAINS(fitted(35, {11, 4}, {12, 8}).obstacle, "needs sm_50 or later");
    }

    void anOlderGpuOrDriverGetsAdvice() {
        if (m_compiler.major < 13)
            QSKIP("This test needs CUDA 13, which leaves older GPUs and drivers behind.");
        for (const char* command : {"run", "exec"}) {
            KP_CONTAINS(kpadReport(m_box, {command, "k.cu"}, 3, machine(61, {13, 0}))["error"],
                        "KERNELPAD_CUDA_VERSION=12.9");
            KP_CONTAINS(kpadReport(m_box, {command, "k.cu"}, 3, machine(86, {12, 4}))["error"],
                        "KERNELPAD_CUDA_VERSION=12.8");
        }
        QVERIFY(kpadReport(m_box, {"run", "k.cu", "--check"}, 0, machine(61, {13, 0}))["device"] == "cpu");

        const std::string worker = fmt::format("env {} FAKE_DRIVER_VERSION=12020 {} worker",
                                               shellWord(fakeDriverVariable()), shellWord(kpadPath().string()));
        kpadReport(m_box, {"device", "add", "lab", "--command", worker});
        constexpr const char* advice = "The driver of the Fake 0 on lab is for CUDA 12.2, and cannot load";
        KP_CONTAINS(kpadReport(m_box, {"device", "test", "lab"}, 3)["error"], advice);
        KP_CONTAINS(kpadReport(m_box, {"run", "k.cu", "--device", "lab"}, 3)["error"], advice);
    }

    void theLadderIsRightWithoutTensorCores() {
        const fs::path folder = repositoryFile("resources/examples/13_ladder");
        fs::copy(folder / "ladder.kpad", m_box.folder());
        m_box.write("ladder.cu", replaceAll(readFile(folder / "ladder.cu", 1U << 16U), "#if __CUDA_ARCH__",
                                            "#if 0 && __CUDA_ARCH__"));
        QVERIFY(kpadReport(m_box, {"run", "ladder.kpad", "--device", "cpu"})["verdict"] == "right");
    }
};

KP_TEST(OtherMachinesTest)
#include "other_machines_test.moc"
