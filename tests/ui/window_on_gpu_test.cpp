#include "core/base/limits.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/device/statistics.h"
#include "tests/ui/inspect/inspector_driver.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/examples.h"

#include <QComboBox>
#include <QTableView>

using namespace kp;
using namespace kp::test;

namespace {

/// `mode` picks the misdeed. Even the one that hangs ends by itself.
constexpr std::string_view troubleSource = R"(// Misbehaves on request.
__device__ long long nanoseconds() {
    long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
__global__ void trouble(int mode, int* out) {
    if (mode == 1)
        printf("thread %d\n", threadIdx.x);
    assert(mode != 2);
    if (mode == 3)
        *(volatile int*)16 = 1;
    for (long long start = nanoseconds(); mode == 4 && nanoseconds() - start < 15000000000LL;) {}
    out[mode == 5 ? threadIdx.x + 1 : threadIdx.x] = 42;
}
)";

void openTrouble(WindowDriver& user, const Sandbox& sandbox, int mode) {
    user.open(sandbox.write("trouble.cu", troubleSource));
    user.fill("out", "zeros(2)");
    user.fill("Grid", "1");
    user.fill("Block", "2");
    user.fill("mode", QString::number(mode));
}

void verifyThatTheNextRunWorks(WindowDriver& user) {
    user.fill("mode", "0");
    user.keys("F5");
    QCOMPARE(user.banner("Run message"), "");
    QVERIFY(user.session().findings().empty());
    QCOMPARE(cellText(user.window(), "Buffer values", 0, 1), "42");
    QVERIFY(user.session().lastRun() && user.session().lastRun()->timing);
    QCOMPARE(user.reading("Activity"), "Ready");
}

void saveScreenshots(WindowDriver& user, const std::string& name) {
    const auto folder = environmentVariable("KERNELPAD_SCREENSHOTS");
    if (!folder)
        return;
    for (const ui::ThemeChoice choice : {ui::ThemeChoice::Light, ui::ThemeChoice::Dark}) {
        ui::applyTheme(choice);
        QTest::qWait(100);
        QVERIFY(user.window().grab().save(
            QString::fromStdString(fmt::format("{}/{}-{}.png", *folder, name, nameOf(choice)))));
    }
}

} // namespace

class WindowOnGpuTest : public QObject {
    Q_OBJECT

    static void runLadder(WindowDriver& user) {
        press(user.window(), "Matrix ladder");
        user.waitUntilIdle();
        user.fill("n", "1024");
        user.keys("F5");
    }

private Q_SLOTS:
    void aChainShowsEachStepAndARoofline() {
        const Sandbox box;
        WindowDriver user(box);
        runLadder(user);
        QVERIFY(user.widget("Time of each step").isVisible());
        KP_CONTAINS(user.widget("Time of each step").accessibleDescription().toStdString(), "tensorCores: ");
        saveScreenshots(user, "steps");
        press(user.window(), "Roofline");
        QTRY_VERIFY_WITH_TIMEOUT(contains(visibleText(user.window()), "ceiling of"), patienceMilliseconds);
        saveScreenshots(user, "roofline");
    }

    void theCountersExplainTheTime() {
        const Sandbox box;
        WindowDriver user(box);
        runLadder(user);
        press(user.window(), "Counters");
        user.waitUntilIdle();
        KP_CONTAINS(user.reading("What the counters say"),
                    "Step 1 takes longest. The bandwidth of shared memory and L1");
        if (user.session().lastRun().value().counters)
            KP_CONTAINS(cellText(user.window(), "Stalls by line", 0, 3), "sum +=");
        saveScreenshots(user, "counters");
    }

    void theLaunchOpensInNsightCompute() {
        const Sandbox box;
        WindowDriver user(box);
        press(user.window(), "SAXPY");
        user.waitUntilIdle();
        user.keys("Ctrl+Return");
        press(user.window(), "Counters");
        user.waitUntilIdle();
        if (!findToolkit().nsightCompute || !user.session().lastRun().value().counters)
            QSKIP("Nsight Compute is not installed, or the counters are locked.");
        const fs::path report = box.folder() / "saxpy.ncu-rep";
        answerDialogs({QString::fromStdString(report)});
        press(user.window(), "Open in Nsight Compute");
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(report), 4 * patienceMilliseconds);
        KP_CONTAINS(readFile(report, limits::binaryImageBytes), "saxpy");
        QTRY_VERIFY(!contains(visibleText(user.window()), "is profiling"));
        saveScreenshots(user, "nsight");
    }

    void init() { KP_SKIP_WITHOUT_GPU(); }

    void anEditGivesCheckedValuesAndATiming() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        press(user.window(), "SAXPY");
        user.waitUntilIdle();
        user.keys("Ctrl+Return");
        QCOMPARE(user.banner("Run message"), "");
        QCOMPARE(cellText(user.window(), "Buffer values", 0, 5), "11");

        user.edit("a * x[i] + y[i];", "fmaf(a, x[i], -y[i]);");
        user.edit("a * x + y", "a * x - y");
        user.keys("Ctrl+Return");
        KP_CONTAINS(user.reading("Cache use"), "Cache miss");
        QCOMPARE(cellText(user.window(), "Buffer values", 0, 5), "9");
        QVERIFY(user.session().lastRun() && user.session().lastRun()->timing);
        const double medianUs = summarize(user.session().lastRun()->timing->samplesUs).median;
        QCOMPARE(user.reading("Median time"), formatMicroseconds(medianUs));
        QCOMPARE(user.reading("Bandwidth"), rateQuantity(12.0 * (1U << 24U) / medianUs * 1e6, "B/s").text());
        saveScreenshots(user, "playground");

        user.fill("FLOPs per launch", "100 * n");
        QCOMPARE(user.reading("Arithmetic rate"), rateQuantity(100.0 * (1U << 24U) / medianUs * 1e6, "FLOP/s").text());
        QCOMPARE(user.session().activity(), ui::Activity::Idle);

        user.keys("Alt+2");
        user.fill("Go to index", "5000000");
        user.keys("Return");
        QTRY_COMPARE_WITH_TIMEOUT(user.widget<QTableView>("Buffer values").currentIndex().data().toDouble(),
                                  9'999'999.0, patienceMilliseconds);
        saveScreenshots(user, "buffers");
        answerDialogs({QString::fromStdString(sandbox.folder() / "y.bin")});
        press(user.window(), "Save…");
        QTRY_VERIFY_WITH_TIMEOUT(contains(visibleText(user.window()), "Saved "), patienceMilliseconds);
        QCOMPARE(loadRaw<float>(&sandbox.read("y.bin").at(5 * sizeof(float))), 9.0F);
    }

    void everyExampleRuns() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        QTRY_VERIFY_WITH_TIMEOUT(!user.window().machine().checks().empty(), patienceMilliseconds);
        saveScreenshots(user, "start");
        for (const ui::Example& example : ui::examples()) {
            user.open(ui::copyExample(example, ui::ExistingFiles::Replace));
            user.keys("F5");
            const bool isTimed = user.workspace().runsProgram()
                                     ? !cellText(user.window(), "Launches and copies", 2, 4).empty()
                                     : user.session().lastRun() && user.session().lastRun()->timing;
            QVERIFY2(isTimed, qPrintable(example.title));
            saveScreenshots(user, example.folder.toStdString());
        }
    }

    void aWholeProgramRunsAndIsTimedAsItIsEdited() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.openKernelOf(sandbox.write("program.cu", programSource));
        user.pick("Live: Run While Typing");
        user.waitUntilSettled();
        QCOMPARE(firstValue(user), 7);
        user.edit("= N;", "= 2 * N;");
        user.waitUntilSettled();
        QCOMPARE(firstValue(user), 14);
        QVERIFY(user.session().lastRun() && user.session().lastRun()->timing);
    }

    void printfReachesTheOutputPane() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openTrouble(user, sandbox, 1);
        user.keys("F5");
        QCOMPARE(user.currentResultTab(), "Output");
        QCOMPARE(user.textOf("Kernel output"), "thread 0\nthread 1\n");
        verifyThatTheNextRunWorks(user);
    }

    void aMisdeedCostsOneMessage_data() {
        QTest::addColumn<int>("mode");
        QTest::addColumn<QString>("words");
        QTest::newRow("assert") << 2 << "mode != 2";
        QTest::newRow("fault") << 3 << "address";
        QTest::newRow("time-out") << 4 << "time-out of 0.5 s";
        QTest::newRow("overrun") << 5 << "out";
    }

    void aMisdeedCostsOneMessage() {
        QFETCH(const int, mode);
        QFETCH(const QString, words);
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openTrouble(user, sandbox, mode);
        user.fill("Time-out in seconds", "0.5");
        user.keys("F5");
        QCOMPARE(user.currentResultTab(), "Findings");
        QCOMPARE(user.session().findings().size(), 1U);
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), words.toStdString());
        QVERIFY(!user.session().lastRun()->timing);
        if (mode == 2) {
            KP_CONTAINS(annotationOf(user.editor(), 9).simplified().toStdString(), "mode != 2");
            saveScreenshots(user, "assert");
        }
        verifyThatTheNextRunWorks(user);
        QCOMPARE(user.currentResultTab(), "Timing");
        QCOMPARE(user.editor().markerFindNext(0, visibleMarkers), -1);
    }

    void theSimulatorFindsTheLineOfAFault_data() {
        QTest::addColumn<int>("mode");
        QTest::addColumn<int>("line");
        QTest::newRow("fault") << 3 << 12;
        QTest::newRow("overrun") << 5 << 14;
    }

    void theSimulatorFindsTheLineOfAFault() {
        QFETCH(const int, mode);
        QFETCH(const int, line);
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openTrouble(user, sandbox, mode);
        user.keys("F5");
        QCOMPARE(user.session().findings().at(0).line, 0);
        saveScreenshots(user, "fault");
        press(user.window(), "Find the line");
        user.waitUntilIdle();
        QCOMPARE(user.banner("Run message"), "");
        KP_CONTAINS(cellText(user.window(), "Findings", 0, 0), fmt::format("trouble.cu:{}: Out of bounds", line));
        KP_CONTAINS(annotationOf(user.editor(), line - 1).toStdString(), "hread (");
        verifyThatTheNextRunWorks(user);
    }

    void checkAndProfileLeaveTheGpuChosen() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openTrouble(user, sandbox, 0);
        const QString gpu = user.widget<QComboBox>("Device").currentText();
        QVERIFY(!gpu.contains("simulator"));
        user.keys("F6");
        KP_CONTAINS(visibleText(user.window()), "Check found nothing");
        user.keys("F7");
        QCOMPARE(user.currentResultTab(), "Profile");
        QCOMPARE(user.reading("Global sectors"), "1, equal to the ideal");
        QVERIFY(!user.session().lastRun()->timing);
        QCOMPARE(user.widget<QComboBox>("Device").currentText(), gpu);
        verifyThatTheNextRunWorks(user);
    }

    void aBareCubinRunsWithTheTypesThatTheUserGives() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspectFile(sampleBinary(sandbox, "12.8-sm_90a.cubin"));
        press(user.inspector(), "Launch");
        QTRY_VERIFY_WITH_TIMEOUT(user.session().build() != nullptr, patienceMilliseconds);
        if (!user.session().build()->target.runsOn(user.window().machine().device()->capability))
            QSKIP("The sample CUBIN needs a GPU of sm_90.");
        QCOMPARE(user.session().build()->ptx, "");
        choose(user.widget<QComboBox>("Kernel"), "saxpy");
        user.fill("Signature", "int n, float a, const float* x, float* y");
        user.fill("n", "1000");
        user.fill("a", "2");
        user.fill("x", "arange(n)");
        user.fill("y", "ones(n)");
        user.keys("F5");
        QCOMPARE(user.banner("Run message"), "");
        QVERIFY(user.session().findings().empty());
        QCOMPARE(loadRaw<float>(&user.session().lastRun()->firstPages.at(1).at(999 * sizeof(float))), 1999.0F);
        QVERIFY(user.session().lastRun() && user.session().lastRun()->timing);
        saveScreenshots(user, "bare-cubin");
    }

    void stopEndsAKernel() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openTrouble(user, sandbox, 0);
        verifyThatTheNextRunWorks(user);
        user.fill("mode", "4");
        user.keysWithoutWaiting("F5");
        QTRY_COMPARE(user.reading("Activity"), "Running…");
        QTest::qWait(300);
        user.keys("Shift+F5");
        QCOMPARE(user.reading("Activity"), "Stopped");
        verifyThatTheNextRunWorks(user);
    }

    void aLaunchBeyondTheDeviceIsRefusedWithTheLimit() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openTrouble(user, sandbox, 0);
        user.fill("Block", "2048");
        user.keys("F5");
        KP_CONTAINS(replaceAll(user.banner("Run message"), ",", ""), "1024");
        user.fill("Block", "2");
        verifyThatTheNextRunWorks(user);
    }
};

KP_TEST(WindowOnGpuTest)
#include "window_on_gpu_test.moc"
