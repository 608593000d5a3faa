#include "core/device/statistics.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// How close the figures come is a matter for the benchmarks. These check what is measured, and on what.
class TimingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<RunRig> m_rig;

    static void addMethods() {
        QTest::addColumn<bool>("usesEvents");
        QTest::addColumn<bool>("isCold");
        QTest::newRow("cupti, warm") << false << false;
        QTest::newRow("cupti, cold") << false << true;
        QTest::newRow("events, warm") << true << false;
        QTest::newRow("events, cold") << true << true;
    }

    TimingOptions currentOptions() const {
        QFETCH(bool, usesEvents);
        QFETCH(bool, isCold);
        const bool hasCupti = m_rig->sandbox().environment().toolkit.required().cupti.has_value();
        return {usesEvents || !hasCupti ? TimingMethod::Events : TimingMethod::Cupti,
                isCold ? L2State::Cold : L2State::Warm};
    }

private Q_SLOTS:
    void initTestCase() {
        KP_SKIP_WITHOUT_GPU();
        m_rig = std::make_unique<RunRig>();
    }

    void measuresAKernelOfKnownLength_data() { addMethods(); }
    void measuresAKernelOfKnownLength() {
        const TimingOptions options = currentOptions();
        m_rig->launch(spinSource, {.grid = "1", .block = "1", .arguments = {{"nanoseconds", "500000"}}});
        const Timing timing = m_rig->runs().measure(options).timing.value();
        QCOMPARE(timing.fallbackReason.c_str(), "");
        QVERIFY(timing.method == options.method && timing.l2 == options.l2);
        QVERIFY(timing.samplesUs.size() >= 30 && timing.warmUpLaunches > 0);
        QVERIFY(timing.clockMHz > 100 && timing.clockMHz < 5000);
        const Statistics statistics = summarize(timing.samplesUs);
        QVERIFY2(statistics.minimum > 495 && statistics.median < 1000, std::to_string(statistics.median).c_str());
    }

    void everySampleGetsFreshInputs_data() { addMethods(); }
    void everySampleGetsFreshInputs() {
        m_rig->launch("__global__ void k(int* x) { if (x[threadIdx.x]++ != threadIdx.x) __trap(); }",
                      {.grid = "1", .block = "3", .arguments = {{"x", "arange(3)"}}});
        QVERIFY(m_rig->runs().measure(currentOptions()).timing);
        QVERIFY(m_rig->values<int>("x") == std::vector({1, 2, 3}));
    }

    void tracesSmallAndHugeGridsInTurn() {
        for (const char* grid : {"1", "1<<20", "1"}) {
            m_rig->launch("__global__ void k() {}", {.grid = grid, .block = "32"});
            const Timing timing = m_rig->runs().measure({}).timing.value();
            QVERIFY(!timing.samplesUs.empty() && !contains(timing.fallbackReason, "recorded"));
        }
    }

    void coldL2MakesAChainOfLoadsMiss() {
        m_rig->launch(R"(__global__ void k(const int* x, int* out) {
                             int at = 0;
                             for (int i = 0; i < 500; ++i) at += __ldcg(x + at);
                             *out = at; })",
                      {.grid = "1", .block = "1", .arguments = {{"x", "full(1<<17, 256)"}, {"out", "zeros(1)"}}});
        const auto median = [&](L2State l2) {
            return summarize(m_rig->runs().measure({.l2 = l2}).timing.value().samplesUs).median;
        };
        const double warm = median(L2State::Warm);
        const double cold = median(L2State::Cold);
        QVERIFY2(cold > 1.2 * warm, fmt::format("warm {}, cold {}", warm, cold).c_str());
    }

    void fallsBackToEventsWithoutCupti() {
        Environment environment = m_rig->sandbox().environment();
        const Toolkit real = environment.toolkit.required();
        const fs::path libraries = m_rig->sandbox().folder() / "bare/lib";
        fs::create_directories(libraries);
        for (const fs::path& library : {real.nvrtc, real.nvrtcBuiltins})
            fs::create_symlink(library, libraries / library.filename());
        environment.toolkit = findToolkit(std::array{libraries.parent_path()});

        RunFlow runs(environment);
        runs.launch(m_rig->device(), m_rig->plan("__global__ void k() {}").plan, 10);
        const Timing timing = runs.measure({}).timing.value();
        QVERIFY(timing.method == TimingMethod::Events);
        KP_CONTAINS(describeMethod(timing), "CUPTI could not be used");
    }
};

KP_TEST(TimingTest)
#include "timing_test.moc"
