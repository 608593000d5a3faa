#include "core/base/limits.h"
#include "core/source/text_file.h"
#include "tests/support/checks.h"
#include "tests/support/finding_marks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

class AsyncTwinsTest : public QObject {
    Q_OBJECT

    std::string m_kernels = readTextFile(repositoryFile("tests/sim/kernels/async_twins.cu"), limits::sourceBytes).text;
    std::map<std::string, Marks> m_expected = readMarks(m_kernels);
    RunRig m_rig{"cpu"};

    RunResult check(const std::string& kernel, bool isFaulty) {
        m_rig.simulation.checks = true;
        m_rig.project.kernel = kernel;
        m_rig.project.build.defines = {{"FAULTY", isFaulty ? "1" : "0"}};
        return m_rig.launch(
            m_kernels, {.grid = "2", .block = "128", .arguments = {{"in", "arange(1024)"}, {"out", "zeros(256)"}}});
    }

private Q_SLOTS:
    void eachFaultIsFoundWithBothLines_data() {
        QTest::addColumn<QString>("kernel");
        QVERIFY(m_expected.size() > 15);
        for (const auto& entry : m_expected)
            QTest::newRow(entry.first.c_str()) << entry.first.c_str();
    }

    void eachFaultIsFoundWithBothLines() {
        QFETCH(const QString, kernel);
        QCOMPARE(outcomeOf(check(kernel.toStdString(), false)), "completed");
        const RunResult faulty = check(kernel.toStdString(), true);
        QCOMPARE(fmt::to_string(fmt::join(marksOf(faulty), ", ")),
                 fmt::to_string(fmt::join(m_expected.at(kernel.toStdString()), ", ")));
    }

    void messagesNameTheCause() {
        KP_CONTAINS(outcomeOf(check("wrongParity", true)), "needs parity 0");
        KP_CONTAINS(outcomeOf(check("tooManyBytesExpected", true)), "512 of the 1024 bytes");
        KP_CONTAINS(outcomeOf(check("arrivalIsMissing", true)),
                    "the mbarrier empty, which has had 96 of the 128 arrivals");
        KP_CONTAINS(outcomeOf(check("blockHasExited", true)), "the block of rank 1");
    }

    void aMissingWaitShowsInTheResultToo() {
        check("readBeforeThePhase", false);
        QCOMPARE(m_rig.values<int>("out").at(100), 100);
        check("readBeforeThePhase", true);
        QVERIFY(m_rig.values<int>("out").at(100) != 100);
    }

    /// An H200 gives 32 in every warp, whichever one fills the tile and however late.
    void aProductWaitsForItsWholeWarpgroup() {
        m_rig.project.kernel = "k";
        m_rig.simulation.checks = true;
        const std::string source =
            m_kernels.substr(0, m_kernels.find("KERNEL(read")) + R"(__global__ void k(int filler, int* out) {
            WITH_TILE
            for (int i = t % 32; i < 512 && t / 32 == filler; i += 32) tile[i] = 0x01010101;
            int sums[4] = {};
            PROXY_FENCE(); PRODUCT_FENCE(); PRODUCT(sums, tile); AWAIT_PRODUCTS(sums);
            own[t] = sums[0];
        })";
        for (const char* filler : {"0", "3"}) {
            QCOMPARE(
                outcomeOf(m_rig.launch(
                    source, {.grid = "1", .block = "128", .arguments = {{"filler", filler}, {"out", "zeros(128)"}}})),
                "completed");
            QVERIFY(m_rig.values<int>("out") == std::vector(128, 32));
        }
    }

    void anMbarrierIsNoLock() {
        m_rig.project.kernel = "k";
        m_rig.simulation.checks = true;
        const std::string source =
            m_kernels.substr(0, m_kernels.find("KERNEL(read")) +
            "__global__ void k(int* out) { SET_UP ARRIVE(&empty); WAIT(&empty, 0); out[t] = blockIdx.x; }";
        KP_CONTAINS(
            outcomeOf(m_rig.launch(source, {.grid = "2", .block = "128", .arguments = {{"out", "zeros(128)"}}})),
            "the same index");
    }
};

KP_TEST(AsyncTwinsTest)
#include "async_twins_test.moc"
