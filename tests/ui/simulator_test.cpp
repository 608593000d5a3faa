#include "core/project/history.h"
#include "tests/support/sample_binaries.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/examples.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QTabBar>

using namespace kp;
using namespace kp::test;

namespace {

/// The fake driver fails a kernel of this name.
constexpr std::string_view faultingSource = "extern \"C\" __global__ void faults(int shift, int* out) {\n"
                                            "    out[threadIdx.x + shift] = 1;\n}\n";

/// Each block takes some milliseconds, and the grid hours.
constexpr std::string_view slowSource = R"(__global__ void slow(int rounds, float* out) {
    float value = threadIdx.x;
    for (int round = 0; round < rounds; ++round)
        value = value * 0.5f + 1;
    out[blockIdx.x] = value;
}
)";

void useSimulator(WindowDriver& user) {
    choose(user.widget<QComboBox>("Device"), "CPU simulator");
}

void openSlow(WindowDriver& user, const Sandbox& sandbox, const QString& timeout) {
    user.open(sandbox.write("slow.cu", slowSource));
    useSimulator(user);
    user.fill("rounds", "20000");
    user.fill("Grid", "1<<22");
    user.fill("Block", "32");
    user.fill("out", "zeros(1<<22)");
    user.fill("Time-out in seconds", timeout);
}

QString findingsBadge(WindowDriver& user) {
    const QWidget* badge = user.widget<QTabBar>("Results").tabButton(5, QTabBar::RightSide);
    return badge != nullptr ? badge->accessibleName() : QString();
}

int cursorLine(const ui::SourceEditor& editor) {
    int line = 0;
    int column = 0;
    editor.getCursorPosition(&line, &column);
    return line + 1;
}

} // namespace

class SimulatorInWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void withoutAGpuTheSimulatorIsChosen() {
        if (whyNoGpu().empty())
            QSKIP("This machine has a GPU.");
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        QTRY_VERIFY_WITH_TIMEOUT(contains(visibleText(user.window()), "simulator"), patienceMilliseconds);
        user.keys("Ctrl+N");
        user.keys("Ctrl+Return");
        QCOMPARE(user.widget<QComboBox>("Device").currentText(), "CPU simulator");
        QCOMPARE(user.banner("Run message"), "");
        QVERIFY(user.session().lastRun()->result.isCompleted);
    }

    void aSimulatedRunGetsAPredictedTime() {
        const Sandbox sandbox;
        KP_SKIP_WITHOUT_NVDISASM();
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        useSimulator(user);
        user.fill("n", "1 << 22");
        user.keys("F5");
        KP_EVENTUALLY(contains(visibleText(user.window()), "Predictions for the H100 have been checked"));
        QVERIFY(user.widget("Predicted time").accessibleDescription().startsWith("≈ "));

        QTest::keyClicks(&user.widget("GPU to predict"), "T");
        KP_EVENTUALLY(contains(visibleText(user.window()), "T4 rest on published figures, and are not validated"));
        KP_CONTAINS(visibleText(user.window()), "The bandwidth of device memory bounds it");

        user.edit("if (i < n)", "y[n] = 0;\nif (i < n)");
        user.keys("F5");
        user.keys("Alt+1");
        KP_EVENTUALLY(contains(visibleText(user.window()), "No prediction"));
    }

    void theLadderIsPredictedAtAnySize() {
        KP_SKIP_WITHOUT_NVDISASM();
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        press(user.window(), "Matrix ladder");
        useSimulator(user);
        user.keys("F5");
        user.keys("Alt+1");
        user.waitUntilSettled();
        const std::vector<PredictedStep> steps = user.session().lastRun().value().predicted.value().prediction.steps;
        QCOMPARE(steps.size(), 6);
        QVERIFY(std::ranges::is_sorted(steps, std::greater(), &PredictedStep::timeUs));
        KP_CONTAINS(user.widget("Predicted time of each step").accessibleDescription().toStdString(), "tensorCores: ≈");

        user.fill("Sizes to predict at", "m=1");
        KP_EVENTUALLY(contains(visibleText(user.window()), "'m' is no variable"));
        user.fill("Sizes to predict at", "n=128");
        KP_EVENTUALLY(user.reading("Predicted time").ends_with("µs"));
    }

    void aSimulatedRunHasBuffersAndOutputButNoMeasuredTime() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        useSimulator(user);
        user.fill("n", "100");
        user.fill("a", "2");
        user.fill("x", "arange(n)");
        user.fill("y", "ones(n)");
        user.keys("F5");
        QCOMPARE(cellText(user.window(), "Buffer values", 0, 5), "11");
        QVERIFY(!user.session().lastRun()->timing);
        KP_CONTAINS(visibleText(user.window()), "Predicted for the");
        QVERIFY(!user.widget("Median time").isVisible() && !user.widget("Module load time").isVisible());

        user.keys("Alt+6");
        KP_CONTAINS(visibleText(user.window()), "Only bounds, alignment and deadlock were watched");
        press(user.window(), "Check this kernel");
        user.waitUntilIdle();
        KP_CONTAINS(visibleText(user.window()), "Check found nothing in saxpy");
        QCOMPARE(findingsBadge(user), "0");

        user.edit("if (i < n)", "if (i == 7) printf(\"seven\");\nif (i < n)");
        user.keys("F5");
        QCOMPARE(user.currentResultTab(), "Output");
        QCOMPARE(user.textOf("Kernel output"), "seven");
    }

    void theChosenDeviceIsRememberedWhileItIsThere() {
        const Sandbox sandbox;
        const auto environment = withFakeGpus(sandbox);
        if (!environment)
            QSKIP("The fake driver is not built.");
        QString expected = "0: Fake 0";
        for (const char* next : {"CPU simulator", "1: Fake 1", "1: Fake 1"}) {
            WindowDriver user(sandbox, *environment);
            auto& picker = user.widget<QComboBox>("Device");
            QTRY_COMPARE_WITH_TIMEOUT(picker.findText("CPU simulator"), 2, patienceMilliseconds);
            QCOMPARE(picker.currentText(), std::exchange(expected, next));
            choose(picker, next);
        }
        WindowDriver user(sandbox);
        QTRY_VERIFY_WITH_TIMEOUT(user.widget<QComboBox>("Device").currentIndex() >= 0, patienceMilliseconds);
        QCOMPARE(user.settings().values().device, "gpu:1");
    }

    void aRaceIsListedAndMarkedOnBothLines() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("peek.cuh", "#pragma once\n__device__ __noinline__ int peek(int* tile, int i) {\n"
                                  "    return tile[i];\n}\n");
        user.open(sandbox.write("k.cu", "#include \"peek.cuh\"\n__global__ void k(int* out) {\n"
                                        "    __shared__ int tile[64];\n    tile[threadIdx.x] = 1; __syncthreads();\n"
                                        "    tile[threadIdx.x] = 2;\n    // Here.\n"
                                        "    out[threadIdx.x] = peek(tile, 63 - threadIdx.x);\n}\n"));
        user.fill("Grid", "1");
        user.fill("Block", "64");
        user.fill("out", "zeros(64)");
        press(user.window(), "Check");
        user.waitUntilIdle();
        QCOMPARE(user.currentResultTab(), "Findings");
        QCOMPARE(findingsBadge(user), "1");
        QCOMPARE(user.reading("Activity"), "1 finding");
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), ": Race: ");
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), " times)");

        const ui::SourceEditor& header = *user.workspace().documents().back()->editor();
        QVERIFY(!annotationOf(user.editor(), 4).isEmpty() && user.editor().markersAtLine(4) != 0);
        QVERIFY(!annotationOf(header, 2).isEmpty() && header.markersAtLine(2) != 0);
        for (const int row : {0, 1})
            clickCell(user.window(), "Findings", row);
        QCOMPARE(cursorLine(user.editor()), 5);
        QCOMPARE(cursorLine(header), 3);

        user.edit("// Here.", "__syncthreads();");
        user.keys("F6");
        KP_CONTAINS(visibleText(user.window()), "Check found nothing");
        QCOMPARE(header.markerFindNext(0, visibleMarkers), -1);
    }

    void aCleanCheckListsTheLinesThatNeverRan() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(
            sandbox.write("k.cu", "__global__ void k(int* out) {\n    if (blockIdx.z > 0)\n        *out = 1;\n}\n"));
        user.fill("Grid", "1");
        user.keys("F6");
        KP_CONTAINS(visibleText(user.window()), "Check found nothing in k, but 1 line never ran");
        QCOMPARE(findingsBadge(user), "0");
        clickCell(user.window(), "Findings", 0);
        QCOMPARE(cursorLine(user.editor()), 3);
    }

    void checkSeesAReadThatTheOptimiserDeletes() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu", "__global__ void k(int* out) {\n    __shared__ int never[32];\n"
                                        "    out[threadIdx.x] = never[threadIdx.x] * 0;\n}\n"));
        user.fill("Grid", "1");
        user.fill("Block", "32");
        user.fill("out", "zeros(32)");
        user.keys("F6");
        QVERIFY(!contains(user.session().build()->ptx, "ld.shared"));
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), "k.cu:3: Uninitialised read");
    }

    void anInstructionThatTheSimulatorLacksIsNotBlamedOnTheUser() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write(
            "k.cu", "__global__ void k(int* out) {\n    asm volatile(\"mov.u32 %0, %pm3;\" : \"=r\"(*out));\n}\n"));
        user.keys("F6");
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), "k.cu:2: Not simulated");
        KP_CONTAINS(visibleText(user.window()), "no bug of yours");
        QCOMPARE(user.reading("Activity"), "Run did not finish");
    }

    void oneClickRepeatsAGpuFaultOnTheSimulator() {
        const Sandbox sandbox;
        const auto environment = withFakeGpus(sandbox);
        if (!environment)
            QSKIP("The fake driver is not built.");
        WindowDriver user(sandbox, *environment);
        user.open(sandbox.write("k.cu", faultingSource));
        user.fill("Grid", "1");
        user.fill("Block", "8");
        user.fill("out", "zeros(8)");
        user.fill("shift", "1");
        user.keys("F5");
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), "illegal address");

        user.fill("shift", "0"); // It is the launch that failed that is repeated, not what the form holds now.
        press(user.window(), "Find the line");
        user.waitUntilIdle();
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), "k.cu:2: Out of bounds");
        KP_CONTAINS(annotationOf(user.editor(), 1).toStdString(), "out[8]");

        user.keys("F7");
        QCOMPARE(user.currentResultTab(), "Profile");
        QCOMPARE(user.widget<QComboBox>("Device").currentText(), "0: Fake 0");
        user.keys("F5");
        press(user.window(), "Find the line");
        user.waitUntilIdle();
        KP_CONTAINS(visibleText(user.window()), "did not meet the GPU");
    }

    void aSlowSimulationOffersStopAndASample() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openSlow(user, sandbox, "600");
        QWidget& progress = user.widget("Progress");
        user.keysWithoutWaiting("F5");
        QVERIFY(!progress.isVisible());
        QTRY_VERIFY_WITH_TIMEOUT(contains(visibleText(progress), "% done"), patienceMilliseconds);
        press(progress, "Stop");
        QCOMPARE(user.reading("Activity"), "Stopped");
        QVERIFY(!progress.isVisible());

        user.keysWithoutWaiting("F7");
        QTRY_VERIFY_WITH_TIMEOUT(progress.isVisible(), patienceMilliseconds);
        press(progress, "Sample 64 blocks");
        user.waitUntilIdle();
        QCOMPARE(user.currentResultTab(), "Profile");
        KP_CONTAINS(visibleText(user.window()), "Sampled: 64 of 4,194,304 blocks");
        user.keys("Alt+2");
        KP_CONTAINS(visibleText(user.window()), "Sampled: only 64 of 4,194,304 blocks ran");
    }

    void aTimeOutOffersASampleAndTheMenuStartsWithOne() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openSlow(user, sandbox, "2");
        user.keys("F7");
        QCOMPARE(user.currentResultTab(), "Findings");
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), "Time-out");
        press(user.window(), QString::fromStdString("Sample " + counted(user.session().offeredSample(), "block")));
        user.waitUntilIdle();
        QVERIFY(user.session().lastRun()->isSampled());
        const RunRecord kept =
            History(sandbox.environment().historyFile).find(user.session().lastRun()->historyId.value());
        KP_CONTAINS(kept.note, "Only a sample of");

        user.fill("rounds", "1");
        user.fill("Block", "1");
        user.pick("Sample Large Grids in Check and Profile");
        user.keys("F6");
        KP_CONTAINS(visibleText(user.window()), "Sampled: only 64 of");
    }

    void everyExampleRunsAsItIsOpened() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        for (const ui::Example& example : ui::examples()) {
            user.open(ui::copyExample(example, ui::ExistingFiles::Replace));
            if (user.workspace().runsProgram()) // ProgramInWindowTest runs it.
                continue;
            useSimulator(user);
            user.keys("F5");
            QCOMPARE(user.banner("Run message"), "");
            QVERIFY2(user.session().lastRun()->result.isCompleted && user.session().findings().empty(),
                     qPrintable(example.title));
        }
    }

    void theFaultyExampleIsMendedByOneBarrier() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        press(user.window(), "Find the bug");
        user.waitUntilIdle();
        user.keys("F6");
        const std::vector<Finding> findings = user.session().findings();
        QVERIFY(std::any_of(findings.begin(), findings.end(),
                            [](const Finding& each) { return each.kind == FindingKind::Race; }));
        user.edit("    if (i < n)", "    __syncthreads();\n    if (i < n)");
        user.keys("F6");
        KP_CONTAINS(visibleText(user.window()), "Check found nothing");
        QCOMPARE(cellText(user.window(), "Buffer values", 3, 7), "31");
    }
};

KP_TEST(SimulatorInWindowTest)
#include "simulator_test.moc"
