#include "tests/gpu/either_device_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

namespace {

constexpr std::string_view squares = R"(
__global__ void square(int n, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n - LEFT_OUT) y[i] = x[i] * x[i];
}
__global__ void serial(int count, const float* from, float* to) {
    for (int i = 0; i < count && blockIdx.x + threadIdx.x == 0; ++i) to[i] = from[i] * from[i];
}
__global__ void broken(int n, const float* x, float* y) { __trap(); }
)";

std::vector<std::string> squaring(int leftOut, const std::vector<std::string>& more) {
    return with({"--kernel", "square", "-D", fmt::format("LEFT_OUT={}", leftOut), "--arg", "n=300", "--arg",
                 "x=randn(n)", "--arg", "y=zeros(n)"},
                more);
}

} // namespace

class CheckedRunTest : public EitherDeviceTest {
    Q_OBJECT

private Q_SLOTS:
    void holdsAnOutputToAFormulaAFileOrAKernel() {
        setSource(squares);
        QVERIFY(run(squaring(0, {"--save", "y=y.npy", "--save", "y=y.csv"}))["verdict"] == "unchecked");
        for (const auto& check : std::vector<std::vector<std::string>>{{"--expect", "y=x[i] * x[i]"},
                                                                       {"--expect", "y=y.npy"},
                                                                       {"--expect", "y=@y.csv"},
                                                                       {"--reference", "serial"}}) {
            QVERIFY(run(squaring(0, check))["verdict"] == "right");
            const json wrong = run(squaring(2, check), 1);
            const json& y = wrong["checks"].at(0);
            QVERIFY2(wrong["verdict"] == "wrong" && y["differing"] == 2 && y["untouched"] == 2 &&
                         y["first"]["place"] == "y[298]",
                     wrong.dump().c_str());
        }
    }

    void holdsAnEditToAPinnedRun() {
        setSource(squares);
        KP_CONTAINS(run(squaring(0, {"--reference", "pinned"}), 2)["error"], "No run of k.cu is pinned");
        run(squaring(0, {"--pin"}));
        setSource(replaceAll(squares, "x[i] * x[i]", "powf(x[i], 2)"));
        QVERIFY(run(squaring(0, {"--reference", "pinned", "--arg", "n=77"}))["checks"].at(0)["elements"] == 77);
        setSource(replaceAll(squares, "x[i] * x[i]", "x[i] * x[i] * 1.001f"));
        KP_CONTAINS(run(squaring(0, {"--reference", "pinned"}), 1)["error"], "from run 1");
        QVERIFY(run(squaring(0, {"--reference", "run:1", "--rtol", "0.002"}))["verdict"] == "right");
    }

    void noticesAnOutputThatWasNeverWritten() {
        setSource(squares);
        KP_CONTAINS(run(squaring(300, {}))["diagnostics"].dump(), "y was never written");
        QVERIFY(run(squaring(300, {"--expect", "y=x[i] * x[i]"}), 1)["checks"].at(0)["written"] == false);
        QVERIFY(run(squaring(300, {"--reference", "serial"}), 1)["checks"].at(0)["differing"] > 290);
    }

    void aCheckThatCannotBeMadeIsBadInput() {
        setSource(squares);
        KP_CONTAINS(run(squaring(0, {"--expect", "z=1"}), 2)["error"], "The buffers are: x, y.");
        KP_CONTAINS(run(squaring(0, {"--expect", "y=zeros(3)"}), 2)["error"], "has 3 elements, but y has 300");
        KP_CONTAINS(run(squaring(0, {"--expect", "y=x[i + 1]"}), 2)["error"], "y[299]");
        KP_CONTAINS(run(squaring(0, {"--reference", "broken"}), 2)["error"], "broken itself failed");
    }

    void failsOnNaNWhenAsked() {
        setSource("__global__ void f(const float* x, float* y) {\n"
                  "    float root = sqrtf(x[threadIdx.x]);\n"
                  "    y[threadIdx.x] = 2 * root + 1;\n"
                  "}\n");
        const std::vector<std::string> launch{"--grid", "1", "--block", "3", "--arg", "y=zeros(3)"};
        QCOMPARE(resultOf("y", with(launch, {"--arg", "x=array([4, -1, 9])"})), "5 nan 7");
        run(with(launch, {"--arg", "x=arange(3)", "--fail-on-nan"}));
        const json finding = run(with(launch, {"--arg", "x=array([4, -1, 9])", "--fail-on-nan"}), 1)["findings"].at(0);
        QVERIFY(finding["kind"] == "not-finite");
        KP_CONTAINS(finding["message"], "y holds 1 NaN, as in y[1].");
        QVERIFY2(!isSimulated() || finding["line"] == 2, finding.dump().c_str());
    }

    void fillsStructsFromATableAndVariablesFromAList() {
        setSource(R"(
            struct Body { char kind; double mass; float2 at; };
            __constant__ float weights[2] = {1, 1};
            namespace tally { __device__ int calls = 10; }
            __global__ void f(const Body* bodies, float* out) {
                const Body body = bodies[threadIdx.x];
                out[threadIdx.x] = body.kind * 1000 + body.mass * (weights[0] * body.at.x + weights[1] * body.at.y);
                atomicAdd(&tally::calls, 1);
            })");
        box().write("bodies.csv", "mass;at.x;at.y;kind\r\n0,5;2;4;1\r\n2;1;3;2\r\n");
        const std::vector<std::string> launch{"--grid", "1",           "--block", "2", "--arg", "bodies=@bodies.csv",
                                              "--arg",  "out=zeros(2)"};
        QCOMPARE(resultOf("out", launch), "1003 2008");
        QCOMPARE(resultOf("out", with(launch, {"--symbol", "weights=10, 100"})), "1210 2620");
        QCOMPARE(resultOf("tally::calls", launch), "12");
        QCOMPARE(resultOf("tally::calls", with(launch, {"--symbol", "tally::calls=5"})), "7");
        KP_CONTAINS(run(with(launch, {"--symbol", "weights=1, 2, 3"}), 2)["error"], "Give 2 values");
        KP_CONTAINS(run(with(launch, {"--symbol", "wieghts=1"}), 2)["error"], "weights");
    }

    void givesNoVerdictOnTheRestOfAUnion() {
        setSource(R"(struct Cell { int kind; union { short small; long long large; }; };
            __global__ void one(Cell* cells) { cells->large = 1LL << 40; }
            __global__ void same(Cell* cells) { cells->large = 1LL << 40; }
            __global__ void other(Cell* cells) { cells->large = 1LL << 41; })");
        const std::vector<std::string> launch{"--kernel", "one", "--grid", "1",
                                              "--block",  "1",   "--arg",  "cells=zeros(1)"};
        QVERIFY(run(with(launch, {"--reference", "same"}))["verdict"] == "right");
        const nlohmann::json unsure = run(with(launch, {"--reference", "other"}));
        QVERIFY(unsure["verdict"] == "unchecked");
        KP_CONTAINS(unsure["diagnostics"].dump(), "whose bytes differ");
    }

    void judgesAVariableThatTheKernelUsesAndLeaves() {
        setSource(R"(__device__ int total, scratch;
            __global__ void right(int* y, int k) { *y = 1; total = 5; }
            __global__ void lazy(int* y, int k) { *y = 1; if (k > 100) total = 5; }
            __global__ void reference(int* y, int k) { *y = 1; total = 5; scratch = 9; }
            __global__ void more(int* y, int k, int* z) { *y = 1; total = 5; *z = 2; })");
        const std::vector<std::string> launch{"--grid",     "1",     "--block", "1",           "--arg",
                                              "y=zeros(1)", "--arg", "k=1",     "--reference", "reference"};
        QVERIFY(run(with(launch, {"--kernel", "right"}))["verdict"] == "right");
        KP_CONTAINS(run(with(launch, {"--kernel", "lazy"}), 1)["error"], "total was never written");
        KP_CONTAINS(run(with(launch, {"--kernel", "more"}))["diagnostics"].dump(), "z is not compared with reference");
    }

    void aBadRunReplacesNoFile() {
        setSource(squares);
        box().write("y.csv", "good");
        const std::vector<std::string> saves{"--expect", "y=x[i] * x[i]", "--save", "y=y.csv", "--save", "y=new.csv"};
        KP_CONTAINS(run(squaring(2, saves), 1)["diagnostics"].dump(), "--save-anyway");
        QVERIFY(box().read("y.csv") == "good" && fs::exists(box().folder() / "new.csv"));
        run(squaring(0, {"--arg", "x=full(n, nan)", "--fail-on-nan", "--save", "y=y.csv"}), 1);
        QCOMPARE(box().read("y.csv"), "good");
        run(squaring(2, with(saves, {"--save-anyway"})), 1);
        QCOMPARE(box().read("y.csv"), box().read("new.csv"));
    }

    void nothingMatchesByAccident() {
        setSource(squares);
        QVERIFY(run(squaring(0, {"--arg", "x=full(n, nan)", "--reference", "serial"}))["verdict"] == "unchecked");
        run(squaring(300, {"--arg", "y=full(n, 1.5)", "--expect", "y=y[i] + 1e-5"}), 1);
        setSource(R"(struct Cell { float value; unsigned kind : 3, age : 9; };
            __global__ void young(Cell* cells) { if (blockIdx.x == 0 && threadIdx.x < 2) cells[threadIdx.x] = {1, 2, 3}; }
            __global__ void old(Cell* cells) { if (blockIdx.x == 0 && threadIdx.x < 2) cells[threadIdx.x] = {1, 2, 300}; })");
        const std::vector<std::string> launch{"--kernel", "old", "--grid", "1",
                                              "--block",  "2",   "--arg",  "cells=zeros(2)"};
        KP_CONTAINS(run(with(launch, {"--reference", "young"}), 1)["error"], "cells[0].age = 300, where 3 is");
        run(with(launch, {"--expect", "cells=1"}));
    }

    void minifloatsAreWhatCudaTakesThemFor() {
        setSource(R"(#include <cuda_fp4.h>
            __global__ void f(const __nv_fp8_e4m3* a, __nv_fp8_e5m2 b, const __nv_fp8_e8m0* c, const __nv_fp8x2_e4m3* d,
                              const __nv_fp6_e2m3* e, const __nv_fp4x4_e2m1* g, float* y, __nv_fp8_e4m3* back) {
                const float4 four = float4(*g);
                const float all[]{float(*a), float(b), float(*c), float2(*d).y, float(*e), four.x, four.y, four.w};
                for (int i = 0; i < 8; ++i) { y[i] = all[i]; back[i] = __nv_fp8_e4m3(all[i]); }
            })");
        const std::vector<std::string> launch{"--grid",  "1",
                                              "--block", "1",
                                              "--arg",   "a=ones(1)",
                                              "--arg",   "b=-2.5",
                                              "--arg",   "c=full(1, 8)",
                                              "--arg",   "d=array([1, 0.25])",
                                              "--arg",   "e=full(1, 7.5)",
                                              "--arg",   "g=array([0.5, -3, 1, 6])",
                                              "--arg",   "y=zeros(8)",
                                              "--arg",   "back=randn(8)"};
        QCOMPARE(resultOf("y", launch), "1 -2.5 8 0.25 7.5 0.5 -3 6");
        QCOMPARE(resultOf("back", launch), "1 -2.5 8 0.25 7.5 0.5 -3 6");
    }

    void turnsAPictureIntoAnother() {
        setSource("__global__ void f(uchar4* image) { image[threadIdx.x].x = 255 - image[threadIdx.x].x; }");
        const std::vector<std::string> launch{"--grid", "1", "--block", "6"};
        run(with(launch, {"--arg", "image=@" + repositoryFile("tests/samples/data/rgb.png").string(), "--save",
                          "image=once.png"}));
        KP_CONTAINS(resultOf("image", with(launch, {"--arg", "image=@once.png"})), "x y z w 0 10 20 255 30 40 50 255");
    }
};

KP_TEST(CheckedRunTest)

#include "checked_run_test.moc"
