#include "core/run/run.h"
#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class CountersTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    json run(const char* kernel, std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {"run", "k.cu", "--kernel", kernel, "--counters"});
        return kpadReport(m_box, options);
    }

private Q_SLOTS:
    void initTestCase() {
        KP_SKIP_WITHOUT_GPU();
        m_box.write("k.cu", R"(__global__ void twice(int n, float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 own = reinterpret_cast<float4*>(x)[i];
    reinterpret_cast<float4*>(x)[i] = {2 * own.x, 2 * own.y, 2 * own.z, 2 * own.w};
}
__global__ void churn(int n, double* x) {
    double value = x[blockIdx.x * blockDim.x + threadIdx.x];
    for (int round = 0; round < 4000; ++round) value = value * value * 0.5 + 0.25;
    x[blockIdx.x * blockDim.x + threadIdx.x] = value;
})");
        const json report = run("churn");
        if (contains(report["diagnostics"].dump(), "only administrators")) {
            KP_CONTAINS(report["prediction"]["explanation"].get<std::string>(), "Double-precision");
            QSKIP("This GPU's counters are locked.");
        }
    }

    void theyNameTheUnitAndTheLine() {
        const json busy = run("churn")["counters"];
        QVERIFY2(busy["bound"] == "fp64" && busy["fp64"] > 0.9 && busy["lines"][0]["line"] == 8, busy.dump().c_str());
        const json streaming =
            run("twice", {"--arg", "n=1<<27", "--arg", "x=ones(n)", "--grid", "n/1024", "--block", "256"})["counters"];
        QVERIFY2(streaming["bound"] == "memory" && streaming["stalls"]["long_scoreboard"] > 0.5 &&
                     streaming["achieved_occupancy"] > 0.5,
                 streaming.dump().c_str());
    }

    void theyCanBeReadAgainAndLeaveOneResult() {
        BuildFlow builds(m_box.environment());
        RunFlow runs(m_box.environment());
        RunRequest request{.input = {Project::forSource(m_box.folder() / "k.cu")},
                           .device = chooseDevice(runs.listDevices(), "gpu"),
                           .timed = Timed::Alone,
                           .readsCounters = true};
        request.input.project.kernel = "twice";
        request.input.project.launches["twice"] = {
            .grid = "n / 1024", .block = "256", .arguments = {{"n", "1 << 24"}, {"x", "ones(n)"}}};
        for (const unsigned registers : {64, 64, 72}) { // The last is another module.
            request.input.project.build.maxRegisters = registers;
            const Run run = execute({builds, runs}, request);
            QVERIFY2(run.counters && !run.counters->lines.empty(),
                     run.counters ? run.counters->stallProblem.c_str() : "none");
            QCOMPARE(run.timing.value().method, TimingMethod::Cupti);
            QCOMPARE(loadRaw<float>(runs.readElements(0, 0, 1).data()), 2.0F);
        }
    }

    void nsightComputeReportsTheSameLaunch() {
        if (!m_box.environment().toolkit.nsightCompute)
            QSKIP("This test needs Nsight Compute.");
        run("churn", {"--grid", "77", "--block", "64", "--nsight", "k.ncu-rep"});
        const std::string details =
            m_box.run({m_box.environment().toolkit.nsightCompute.value(), "--import", "k.ncu-rep"}).output;
        KP_CONTAINS(details, "churn(int, double *) (77, 1, 1)x(64, 1, 1)");
        QVERIFY(!contains(details, "kernelpad_service"));
    }
};

KP_TEST(CountersTest)
#include "counters_test.moc"
