#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/source/text_file.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

class TwinsTest : public QObject {
    Q_OBJECT

    std::string m_source = readTextFile(repositoryFile("tests/sim/kernels/twins.cu"), limits::sourceBytes).text;
    std::map<std::string, Marks> m_marks = readMarks(m_source);
    RunRig m_rig{"cpu"};

    RunResult launch(const std::string& kernel, bool isFaulty, bool isDebug = false) {
        m_rig.project.kernel = kernel;
        m_rig.project.build.defines = {{"FAULTY", isFaulty ? "1" : "0"}};
        m_rig.project.build.isDebug = isDebug;
        return m_rig.launch(m_source,
                            {.grid = "2", .block = "64", .arguments = {{"in", "arange(128)"}, {"out", "zeros(128)"}}});
    }

private Q_SLOTS:
    void init() { m_rig.simulation = {.checks = true}; }

    void faultyIsFoundAndCorrectIsClean_data() {
        QTest::addColumn<QString>("kernel");
        QTest::addColumn<bool>("isDebug");
        QVERIFY(m_marks.size() > 30);
        for (const auto& entry : m_marks) {
            QTest::addRow("%s", entry.first.c_str()) << entry.first.c_str() << false;
            QTest::addRow("%s -G", entry.first.c_str()) << entry.first.c_str() << true;
        }
    }

    void faultyIsFoundAndCorrectIsClean() {
        QFETCH(QString, kernel);
        QFETCH(bool, isDebug);
        QCOMPARE(outcomeOf(launch(kernel.toStdString(), false, isDebug)), "completed");
        const RunResult result = launch(kernel.toStdString(), true, isDebug);
        QVERIFY2(marksOf(result) == m_marks.at(kernel.toStdString()),
                 fmt::format("{}\n{}", fmt::join(marksOf(result), ", "), outcomeOf(result)).c_str());
        for (const Finding& finding : result.findings)
            QCOMPARE(finding.file, m_rig.project.sourcePath.string());
    }

    void findingsNameThreadElementAndLines() {
        const RunResult overrun = launch("readPastEnd", true);
        QCOMPARE(outcomeOf(overrun),
                 "out-of-bounds: Thread (58,0,0) of block (1,0,0) read in[128], but in has 128 elements.");
        QCOMPARE(overrun.findings.front().count, 6U);
        KP_CONTAINS(outcomeOf(launch("writeBeforeStart", true)), "Thread (0,0,0) of block (0,0,0) wrote out[-1]");
        KP_CONTAINS(outcomeOf(launch("overrunIntoNextSharedArray", true)),
                    "wrote first[64], but first has 64 elements");
        KP_CONTAINS(outcomeOf(launch("nullPointer", true)), "through a null pointer");
        KP_CONTAINS(outcomeOf(launch("barrierInBranch", true)), "Only 16 of the block's 64 threads came");
        const Finding race = launch("readBeforeWrite", true).findings.at(0);
        KP_CONTAINS(race.message, fmt::format("] on line {}, and thread", race.line));
        KP_CONTAINS(race.message, fmt::format("wrote it on line {}", race.otherLine));
    }

    void adviceFitsTheCause() {
        KP_CONTAINS(outcomeOf(launch("raceBetweenBlocks", true)), "the same index");
        QVERIFY(!contains(outcomeOf(launch("raceBetweenBlocks", true)), "fence"));
        KP_CONTAINS(outcomeOf(launch("twoLocksRoundOnePlace", true)), "one lock");
        KP_CONTAINS(outcomeOf(launch("lockWithoutAcquireFence", true)), "after taking the lock");
        KP_CONTAINS(outcomeOf(launch("atomicOfTooNarrowAScope", true)), "scope");
    }

    void twoDynamicArraysAreOne() {
        const std::string source = R"(__global__ void k(int* out) {
            extern __shared__ int keys[];
            extern __shared__ int values[];
            keys[threadIdx.x] = 1;
            values[threadIdx.x + OFFSET] = 2;
            out[threadIdx.x] = keys[threadIdx.x] + values[threadIdx.x + OFFSET];
        })";
        const LaunchSetup setup{.grid = "1", .block = "8", .sharedBytes = "64", .arguments = {{"out", "zeros(8)"}}};
        m_rig.project.kernel = "k";
        KP_CONTAINS(outcomeOf(m_rig.launch("#define OFFSET 0\n" + source, setup)), "overlap: ");
        QCOMPARE(outcomeOf(m_rig.launch("#define OFFSET 8\n" + source, setup)), "completed");
    }

    void aDoubleLiteralIsAHintAndNoFinding() {
        m_rig.project.kernel = "k";
        for (const std::string_view literal : {"0.3", "0.3f"}) {
            const RunResult result =
                m_rig.launch(fmt::format("__global__ void k(float* x) {{ x[0] = x[0] * {}; }}", literal),
                             {.grid = "1", .block = "1", .arguments = {{"x", "ones(1)"}}});
            QCOMPARE(outcomeOf(result), "completed");
            QCOMPARE(std::ranges::count(result.hints, FindingKind::DoubleArithmetic, &Finding::kind),
                     literal == "0.3" ? 1 : 0);
        }
    }

    void boundsAndDeadlockNeedNoCheck() {
        m_rig.simulation.checks = false;
        for (const char* kernel : {"readPastEnd", "misalignedVector", "waitForLaterBlock", "shuffleAgainstBarrier"})
            QVERIFY2(marksOf(launch(kernel, true)) == m_marks.at(kernel), kernel);
        QCOMPARE(outcomeOf(launch("readBeforeWrite", true)), "completed");
    }

    void findingsDoNotDependOnThreads() {
        for (const char* kernel :
             {"writeBeforeStart", "readBeforeWrite", "histogramNotZeroed", "barrierInBranch", "waitForLaterBlock"}) {
            m_rig.simulation.threads = 1;
            const std::string alone = outcomeOf(launch(kernel, true));
            m_rig.simulation.threads = 4;
            QCOMPARE(outcomeOf(launch(kernel, true)), alone);
        }
    }
};

KP_TEST(TwinsTest)
#include "tests/support/finding_marks.h"
#include "twins_test.moc"
