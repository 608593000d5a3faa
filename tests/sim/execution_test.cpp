#include "core/base/limits.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// What the recordings from a GPU cannot show: limits, refusals, stopping, and how blocks are scheduled.
class ExecutionTest : public QObject {
    Q_OBJECT

    RunRig m_rig{"cpu"};

    RunResult launch(const std::string& body, const char* grid = "1", const char* block = "32",
                     const std::string& preamble = "") {
        return m_rig.launch(preamble + "\n__global__ void k(int* out) {\n" + body + "\n}",
                            {.grid = grid, .block = block, .arguments = {{"out", "zeros(1024)"}}});
    }
    int first() { return m_rig.values<int>("out").front(); }

private Q_SLOTS:
    void cleanup() {
        m_rig.simulation = {};
        m_rig.onProgress = [](double) {};
        QVERIFY(m_rig.stillWorks());
    }

    void givesNoTime() {
        const RunResult result = launch("out[0] = 1;");
        QVERIFY(result.simulation && result.simulation->milliseconds > 0);
        QVERIFY(result.isBufferWritten == std::vector{true});
        KP_REFUSES(m_rig.runs().measure({}), "says nothing about a GPU");
    }

    void unsupportedInstructionIsNamedWithItsLine() {
        m_rig.project.targets = {Target::parse("sm_100a")};
        const RunResult result = launch("out[0] = 1;\nasm volatile(\"tcgen05.fence::before_thread_sync;\");");
        QVERIFY(!result.isCompleted);
        KP_CONTAINS(outcomeOf(result),
                    "unsupported: The simulator does not support the instruction tcgen05.fence::before_thread_sync");
        QCOMPARE(result.findings.at(0).line, 4);

        KP_CONTAINS(outcomeOf(launch("asm volatile(\"mov.u32 %0, %pm3;\" : \"=r\"(out[0]));")), "mov.u32 with %pm3");
    }

    void unsupportedInstructionThatNoThreadReachesIsHarmless() {
        QCOMPARE(outcomeOf(launch("if (out[1] == 7) asm volatile(\"mov.u32 %0, %pm3;\" : \"=r\"(out[0]));")),
                 "completed");
    }

    void heapHasBoundsAndALimit() {
        const std::string start = "volatile int* own = (int*)malloc(8 + out[1]); own[1] = 1; ";
        m_rig.simulation.checks = true;
        QCOMPARE(outcomeOf(launch(start + "atomicAdd(out, own[1]); free((void*)own);", "3")), "completed");
        QCOMPARE(first(), 96);
        KP_CONTAINS(outcomeOf(launch(start + "own[2] = 1;")), "(allocated on line 3) has 2 elements");
        KP_CONTAINS(outcomeOf(launch("volatile int* own = (int*)malloc(4); for (int i = 0; i < 2 + out[1]; ++i) { *own "
                                     "= i; if (i == out[2]) free((void*)own); }")),
                    "which had been freed");
        QCOMPARE(
            outcomeOf(launch("void* p = malloc(1 << 30); *(void* volatile*)(out + 2) = p; out[0] = !p;", "1", "1")),
            "completed");
        QCOMPARE(first(), 1);
    }

    void wildAddressesNeverReachTheWorker() {
        const RunResult result = launch(R"(
            unsigned long long state = blockIdx.x * 32 + threadIdx.x + 1;
            for (int round = 0; round < 200; ++round) {
                state = state * 6364136223846793005ULL + 1442695040888963407ULL;
                *(volatile int*)((state >> round % 40) & ~3ULL) = 1;
                asm volatile("st.shared.u32 [%0], 1;" :: "r"(unsigned(state >> 20)));
                asm volatile("st.local.u32 [%0], 1;" :: "r"(unsigned(state >> 30)));
            })",
                                        "8");
        QVERIFY(result.isCompleted);
        std::uint64_t refused = 0;
        for (const Finding& finding : result.findings)
            refused += finding.count;
        QCOMPARE(refused, 3U * 8 * 32 * 200);
        QVERIFY(m_rig.values<int>("out") == std::vector<int>(1024));
    }

    void loopFedByBadReadsEnds() {
        const RunResult result = launch("long long i = 0; while (out[i] != 5) ++i; out[0] = i;");
        QVERIFY(!result.isCompleted);
        KP_CONTAINS(outcomeOf(result), "read out[1024], but out has 1024 elements");
    }

    void lockInOneWarpFinishes_data() {
        QTest::addColumn<QString>("body");
        QTest::newRow("spin first") << "while (atomicCAS(out + 1, 0, 1)) {} __threadfence(); ++*(volatile int*)out; "
                                       "__threadfence(); atomicExch(out + 1, 0);";
        QTest::newRow("with a counter and sleep")
            << "int tries = 0; while (atomicExch(out + 1, 1)) __nanosleep(++tries); __threadfence(); ++*(volatile "
               "int*)out; __threadfence(); atomicExch(out + 1, 0);";
        QTest::newRow("tickets")
            << "int mine = atomicAdd(out + 1, 1); while (*(volatile int*)out != mine) {} atomicAdd(out, 1);";
        QTest::newRow("in reverse order")
            << "while (*(volatile int*)out != 255 - (blockIdx.x * 64 + threadIdx.x)) {} atomicAdd(out, 1);";
    }

    void lockInOneWarpFinishes() {
        QFETCH(QString, body);
        for (const unsigned threads : {1U, 3U}) {
            m_rig.simulation = {.checks = true, .threads = threads};
            QCOMPARE(outcomeOf(launch(body.toStdString(), "4", "64")), "completed");
            QCOMPARE(first(), 256);
        }
    }

    void waitWithBarrierInsideLetsLaterBlocksStart() {
        m_rig.simulation.threads = 1;
        QCOMPARE(outcomeOf(launch(
                     "if (threadIdx.x == 0) atomicAdd(out, 1); while (__syncthreads_or(*(volatile int*)out < 3)) {}",
                     "3", "64")),
                 "completed");
    }

    void longPollingLoopIsNoDeadlock() {
        QCOMPARE(outcomeOf(launch("int sum = 0;\n#pragma unroll 1\nfor (int i = 0; i < 100000; ++i) sum += 1 + "
                                  "*(volatile int*)(out + 1); out[0] = sum;")),
                 "completed");
        QCOMPARE(first(), 100'000);
    }

    void lanesMeetAgainAfterLoopsAndBranches() {
        QCOMPARE(outcomeOf(launch(R"(
            int sum = 0;
            for (int i = 0; i < 3000 * threadIdx.x + out[100]; ++i) {
                if (i % 3 == threadIdx.x % 3) continue;
                if (i == 50 && threadIdx.x == 7) { sum = out[101]; break; }
                sum += out[102 + i % 9];
            }
            out[threadIdx.x] = __activemask() + sum;)")),
                 "completed");
        const std::vector<int> masks = m_rig.values<int>("out");
        QCOMPARE(std::count(masks.begin(), masks.end(), -1), 32);
    }

    void wholeGridBarrierHasLimits() {
        const std::string header = "#include <cooperative_groups.h>";
        const std::string body = "atomicAdd(out, 1); cooperative_groups::this_grid().sync(); if (threadIdx.x == 0) "
                                 "out[1 + blockIdx.x] = out[0];";
        m_rig.simulation.checks = true;
        QCOMPARE(outcomeOf(launch(body, "200", "64", header)), "completed");
        QCOMPARE(m_rig.values<int>("out").at(1), 200 * 64);
        KP_REFUSES(launch(body, "265", "1024", header), "a limit of the 264 that fit");
        m_rig.simulation.sampleBlocks = 2;
        KP_REFUSES(launch(body, "200", "64", header), "cannot run on a sample");
    }

    void endlessRecursionIsAFinding() {
        const std::string deep = "__device__ __noinline__ int deep(int* p, int n) { int a[9]; a[n % 9] = n; return n < "
                                 "0 ? 0 : a[*p] + 2 * deep(p, n + 1); }";
        KP_CONTAINS(outcomeOf(launch("out[1] = deep(out, 0);", "1", "32", deep)), "overflowed its stack");
        KP_CONTAINS(outcomeOf(launch("((void (*)())(long long)out[0])();")), "null function pointer");
    }

    void timeOutNamesTheLoop() {
        m_rig.project.timeoutSeconds = 0.2;
        const RunResult result = launch("printf(\"before\\n\");\nfor (;;) atomicAdd(out, 1);", "1", "1");
        KP_CONTAINS(outcomeOf(result),
                    "timeout: The simulation was stopped at the time-out of 0.2 s, after 0 of 1 block");
        QCOMPARE(result.findings.at(0).line, 4);
        QCOMPARE(result.output, "before\n");
        KP_REFUSES(m_rig.values<int>("out"), "Run the kernel again");
    }

    void hugeGridShowsProgressAndStops() {
        std::stop_source stop;
        std::vector<double> fractions;
        m_rig.onProgress = [&](double fraction) {
            fractions.push_back(fraction);
            if (fraction > fractions.front())
                stop.request_stop();
        };
        KP_REFUSES(
            m_rig.launch("__global__ void k() {}", {.grid = "2147483647, 1000", .block = "1024"}, stop.get_token()),
            "Stopped");
        QVERIFY(std::is_sorted(fractions.begin(), fractions.end()) && fractions.back() < 1);
    }

    void sampleSpansTheGrid() {
        m_rig.simulation.sampleBlocks = 3;
        const RunResult result = launch("out[blockIdx.y * 3 + blockIdx.x] = 1;", "3, 3");
        QVERIFY(result.isCompleted && result.simulation->isSampled);
        QCOMPARE(result.simulation->blocksRun, 3U);
        QCOMPARE(result.simulation->blocksInGrid, 9U);
        const std::vector<int> values = m_rig.values<int>("out");
        QVERIFY(std::vector(values.begin(), values.begin() + 9) == std::vector({1, 0, 0, 0, 1, 0, 0, 0, 1}));
    }

    void outputIsInGridOrderAndCutAtTheLimit() {
        m_rig.simulation.threads = 4;
        const RunResult result = launch("printf(\"%07d\\n\", blockIdx.x * 32 + threadIdx.x);", "5000");
        QVERIFY(result.isCompleted && result.isOutputCut);
        std::string expected;
        for (int number = 0; expected.size() < limits::printfBytes; ++number)
            expected += fmt::format("{:07}\n", number);
        QVERIFY(result.output == expected);
    }

    void oddFormatsStayText() {
        QCOMPARE(launch("printf(\"%n|%q|%5%|%s|%*d|%\", (char*)0, -4, 7);", "1", "1").output, "%n|%q|%|(null)|7   |%");
    }

    void launchBeyondTheLimitsIsRefused() {
        KP_REFUSES(launch("", "1", "1025"), "1024 threads per block");
        KP_REFUSES(m_rig.launch("__global__ void k() {}", {.sharedBytes = "300000"}), "limit of 232448");
    }

    void libraryCodeBelongsToTheLineInTheUsersHeader() {
        const fs::path header =
            m_rig.sandbox().write("lib é/add.cuh", "\n__device__ void add(int* p) {\n    atomicAdd(p, 1);\n}\n");
        for (const bool isDebug : {false, true}) {
            m_rig.project.build.isDebug = isDebug;
            const RunResult result = launch("add(out + 2000);", "1", "1", "#include \"./lib é/../lib é/add.cuh\"");
            QCOMPARE(result.findings.at(0).file, header.string());
            QCOMPARE(result.findings.at(0).line, 3);
        }
    }
};

KP_TEST(ExecutionTest)
#include "execution_test.moc"
