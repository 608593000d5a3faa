#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// The kernels differ twofold, so that no verdict here hangs on a quiet machine. The benchmarks try small differences.
class BaselineTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;

    json run(const char* kernel, std::vector<std::string> options, int status = 0) const {
        options.insert(options.begin(), {"run", "k.cu", "--kernel", kernel});
        return kpadReport(m_sandbox, options, status);
    }

private Q_SLOTS:
    void initTestCase() {
        KP_SKIP_WITHOUT_GPU();
        m_sandbox.write("k.cu", R"(
            template <int Rounds> __device__ void churn(int n, float* x) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                float value = x[i];
                for (int round = 0; round < Rounds; ++round) value = value * 0.5f + 1;
                x[i] = value;
            }
            __global__ void quick(int n, float* x) { churn<2000>(n, x); }
            __global__ void slow(int n, float* x) { churn<4000>(n, x); }
            __global__ void once(int n, float* x) { churn<1>(n, x); }
            __global__ void broken(int n, float* x) { __trap(); })");
    }

    void callsARaceEitherWay() {
        const json won = run("quick", {"--baseline", "slow", "--pin"})["baseline"];
        QVERIFY2(won["verdict"] == "faster" && won["low"] > 1.5 && won["low"] <= won["speedup"] &&
                     won["speedup"] <= won["high"] && won["high"] < 2.5,
                 won.dump().c_str());
        QVERIFY(run("slow", {"--baseline", "pinned", "--timer", "events"})["baseline"]["verdict"] == "slower");
        const double alike = run("quick", {"--baseline", "quick"})["baseline"]["speedup"];
        QVERIFY(alike > 0.9 && alike < 1.1);
        KP_CONTAINS(run("quick", {"--baseline", "broken"}, 2)["error"], "broken itself failed");
    }

    void aBadBaselineStillLeavesTheRunInTheHistory() {
        for (const char* baseline : {"absent", "broken"}) {
            const json report = run("once", {"--baseline", baseline}, 2);
            KP_CONTAINS(report["error"], "Baseline: ");
            QVERIFY(report["timing"].is_object());
            const json kept = kpadReport(m_sandbox, {"history", "show", report["history_id"].dump()});
            KP_CONTAINS(kept.dump(), "once");
        }
    }

    void placesKernelsUnderMeasuredCeilings() {
        const json busy = run("slow", {"--flops", "8000 * n", "--roofline"})["roofline"];
        QVERIFY2(busy["bound"] == "FP32" && busy["share"] > 0.3 && busy["share"] < 1.1, busy.dump().c_str());
        // The buffer is both read and written, and would by default be counted once.
        const json streaming =
            run("once", {"--arg", "n=1<<26", "--bytes", "8 * n", "--flops", "2 * n", "--roofline"})["roofline"];
        QVERIFY2(streaming["bound"] == "memory" && streaming["share"] > 0.3 && streaming["share"] < 1.1,
                 streaming.dump().c_str());
        QVERIFY(streaming["ceilings"] == busy["ceilings"]);
    }
};

KP_TEST(BaselineTest)

#include "baseline_test.moc"
