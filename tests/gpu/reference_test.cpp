#include "tests/gpu/either_device_test.h"
#include "tests/support/sample_binaries.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class ReferenceTest : public EitherDeviceTest {
    Q_OBJECT

    void writeSources() {
        setSource(R"(#include <cmath>
            struct Line { float slope; int shift; };
            __global__ void right(Line line, const float* x, float* y) { y[threadIdx.x] = line.slope * x[threadIdx.x] + line.shift; }
            __global__ void wrong(Line line, const float* x, float* y) { y[threadIdx.x] = line.slope * x[threadIdx.x]; }
            __global__ void total(float* sum, const float* x) { atomicAdd(sum, x[threadIdx.x]); }
            static void onHost(const float *in, Line line, float *out) {
            #pragma omp parallel for
                for (int i = 0; i < 8; ++i) out[i] = std::fma(line.slope, in[i], float(line.shift));
            }
            float sumOnHost(const float* x) { float sum = 0; for (int i = 0; i < 8; ++i) sum += x[i]; return sum; }
            int main() { right<<<1, 8>>>({}, 0, 0); wrong<<<1, 8>>>({}, 0, 0); onHost(0, {}, 0); })");
        box().write("more/other.cu", "struct Line { float slope; int shift; };\n"
                                     "__global__ void loop(Line line, const float* x, float* y) {\n"
                                     "    if (blockIdx.x + threadIdx.x == 0) for (int i = 0; i < 8; ++i) y[i] = "
                                     "line.slope * x[i] + line.shift;\n}");
        box().write("more/ref.py", "from pathlib import Path\n"
                                   "Path('called').touch()\n"
                                   "def affine(line, x, y):\n    y[:] = line.slope * x + line.shift\n"
                                   "def returns(line, x, y):\n    return x\n"
                                   "def fails(line, x, y):\n    y[:] = x[:3]\n");
    }

    static std::vector<std::string> problemOf(const char* kernel) {
        return {"--kernel", kernel, "--arg", "line=0.5, 3", "--arg", "x=rand(8)", "--arg", "y=zeros(8)"};
    }

private Q_SLOTS:
    void eachKindTellsRightFromWrong() {
        writeSources();
        for (const char* reference : {"onHost", "more/other.cu:loop", "more/ref.py:affine"}) {
            QCOMPARE(run(with(problemOf("right"), {"--reference", reference}))["verdict"].get<std::string>(), "right");
            QCOMPARE(run(with(problemOf("wrong"), {"--reference", reference}), 1)["verdict"].get<std::string>(),
                     "wrong");
        }
        const json summed = run({"--kernel", "total", "--grid", "1", "--block", "8", "--arg", "sum=zeros(1)", "--arg",
                                 "x=rand(8)", "--reference", "sumOnHost"});
        QCOMPARE(summed["verdict"].get<std::string>(), "right");
    }

    void aMistakeInPythonIsNamed() {
        writeSources();
        const auto errorOf = [&](const char* reference) {
            return run(with(problemOf("right"), {"--reference", reference}), 2)["error"].get<std::string>();
        };
        KP_CONTAINS(errorOf("more/ref.py:returns"), "in place");
        KP_CONTAINS(errorOf("more/ref.py:fails"), "ref.py:8: ValueError");
        KP_CONTAINS(errorOf("more/ref.py:absent"), "has no function absent");
    }

    void aProjectsPythonNeedsConsent() {
        writeSources();
        box().write("p.kpad", "format = 1\nsource = \"k.cu\"\n[launch.right]\nreference = \"more/ref.py:affine\"\n");
        KP_CONTAINS(run(problemOf("right"), 2, "p.kpad")["error"].get<std::string>(), "--trust-options");
        QVERIFY(!fs::exists(box().folder() / "called"));
        QCOMPARE(run(with(problemOf("right"), {"--trust-options"}), 0, "p.kpad")["verdict"].get<std::string>(),
                 "right");
        QVERIFY(fs::exists(box().folder() / "called"));
    }

    void oneTableHasEveryKernel() {
        KP_SKIP_WITHOUT_NVDISASM();
        writeSources();
        const auto verdictsOf = [&](const std::vector<std::string>& options) {
            std::map<std::string, std::string> verdicts;
            for (const json compared = report("compare", "k.cu", options, 1); const json& row : compared["results"])
                verdicts[row["kernel"]] =
                    row["verdict"].dump() + (row[isSimulated() ? "predicted_us" : "median_us"] > 0 ? " timed" : "");
            return fmt::format("{}, {}, {}", verdicts["right"], verdicts["wrong"], verdicts["total"]);
        };
        QCOMPARE(verdictsOf(problemOf("right")), R"("unchecked" timed, "wrong" timed, null)");
        // The first is the wrong one, and must not make the other look so.
        QCOMPARE(verdictsOf(with(problemOf("wrong"), {"--expect", "y=0.5 * x[i] + 3"})),
                 R"("right" timed, "wrong" timed, null)");
    }

    void aCopyIsABaseline() {
        KP_SKIP_WITHOUT_NVDISASM();
        setSource("__global__ void k(const int* x, int* y) { int i = blockIdx.x * 256 + threadIdx.x; y[i] = x[i * 1021 "
                  "% (1 << 20)]; }");
        const json result = report("run", "k.cu",
                                   {"--grid", "4096", "--block", "256", "--arg", "x=arange(1 << 20)", "--arg",
                                    "y=zeros(1 << 20)", "--baseline", "copy"},
                                   0);
        const json& baseline = isSimulated() ? result["prediction"]["baseline"] : result["baseline"];
        QCOMPARE(baseline["name"].get<std::string>(), "a plain copy of 4 MiB");
        QCOMPARE(baseline["verdict"].get<std::string>(), "slower");
    }
};

KP_TEST(ReferenceTest)
#include "reference_test.moc"
