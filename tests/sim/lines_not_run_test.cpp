#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::test;

class LinesNotRunTest : public QObject {
    Q_OBJECT

    RunRig m_rig{"cpu"};

    static std::string numbersIn(const RunResult& result) {
        if (!result.simulation.value().lines)
            return "unknown";
        std::vector<std::string> numbers;
        for (const SourceLine& place : linesNotRunOf(result))
            numbers.push_back(std::to_string(place.line));
        return join(numbers, " ");
    }

    /// The optimiser leaves no branch of this, and only one thread of a large grid can take line 8.
    RunResult launchWith(int chosen, int n = 1 << 19) {
        return m_rig.launch(
            R"(__device__ __forceinline__ int clamped(int v) {
            if (v < 0)
                return 0;
            return v; }
            __global__ void k(int* x, int chosen, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x, v = i;
                if (i == chosen) {
                    v = 7;
                } else
                    v = clamped(v);
                if (i >= n)
                    return;
                x[i] = v;
            })",
            {.grid = "2048",
             .block = "256",
             .arguments = {{"x", "zeros(1 << 19)"}, {"chosen", std::to_string(chosen)}, {"n", std::to_string(n)}}});
    }

private Q_SLOTS:
    void init() {
        m_rig.simulation = {.checks = true};
        m_rig.project.build.isDebug = false;
    }

    void aLineThatOneThreadRanIsNotListed() {
        std::mt19937 random(14);
        for (int round = 0; round < 3; ++round)
            QCOMPARE(numbersIn(launchWith(static_cast<int>(random() % (1U << 19U)))), "3 12");
        QCOMPARE(numbersIn(launchWith(-1, 1000)), "3 8");
    }

    void aDebugBuildAndAProfileGiveTheSame() {
        m_rig.project.build.isDebug = true;
        m_rig.simulation.sampleBlocks = 2;
        QCOMPARE(numbersIn(launchWith(-1)), "3 8 12");
        m_rig.simulation.profiles = true;
        QCOMPARE(numbersIn(launchWith(5)), "3 12");
    }

    void aPlainRunDoesNotLook() {
        m_rig.simulation.checks = false;
        QCOMPARE(numbersIn(launchWith(-1)), "unknown");
    }

    void linesAreToldInRanges() {
        LineCoverage lines;
        lines.add(
            {{{"/a/k.cu", 1}}, {{"/a/k.cu", 9}, {"/a/k.cu", 3}, {"/a/k.cu", 4}, {"/a/k.cu", 6}, {"/a/h.cuh", 2}}});
        lines.add({{{"/a/k.cu", 6}}, {{"/a/k.cu", 1}}});
        KP_CONTAINS(describeLinesNotRun(lines), ": line 2 of h.cuh; lines 3-4, 9 of k.cu.");
        QCOMPARE(describeLinesNotRun(LineCoverage()), "");
    }
};

KP_TEST(LinesNotRunTest)
#include "lines_not_run_test.moc"
