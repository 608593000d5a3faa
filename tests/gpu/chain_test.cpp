#include "tests/gpu/either_device_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

namespace {

constexpr std::string_view chainSource = R"(
__global__ void shift(int add, const int* in, int* out) { out[threadIdx.x] = in[(threadIdx.x + 3) % 4] + add; }
__global__ void total(const int* in, int* sum) { atomicAdd(sum, in[threadIdx.x]); }
)";

const std::vector<std::string> shifting{"--kernel", "shift",        "--grid", "1",     "--block",
                                        "4",        "--arg",        "add=10", "--arg", "in=arange(4)",
                                        "--arg",    "out=zeros(4)", "--swap", "in,out"};

constexpr std::string_view project = R"toml(format = 1
source = "k.cu"
kernel = "shift"
[launch.shift]
grid = "1"
block = "4"
swap = "in, out"
repeat = "3"
cycles = "2"
arguments = {add = "1", in = "arange(4)", out = "zeros(4)"}
[[launch.shift.steps]]
kernel = "total"
grid = "1"
block = "4"
arguments = {sum = "zeros(1)"}
)toml";

} // namespace

class ChainTest : public EitherDeviceTest {
    Q_OBJECT

private Q_SLOTS:
    void repeatsAndSwaps() {
        setSource(chainSource);
        QCOMPARE(resultOf("in", with(shifting, {"--repeat", "2"})), "22 23 20 21");
        QCOMPARE(resultOf("in", with(shifting, {"--repeat", "3"})), "31 32 33 30");
        QCOMPARE(resultOf("out", with(shifting, {"--repeat", "3"})), "22 23 20 21");
        QCOMPARE(resultOf("in", with(shifting, {"--repeat", "4", "--arg", "add=turn"})), "6 7 8 9");
        KP_CONTAINS(run(with(shifting, {"--repeat", "1000000"}), 2)["error"], "limit of 100,000");
        KP_CONTAINS(run(with(shifting, {"--arg", "out=zeros(5)"}), 2)["error"], "int[5]");
    }

    void stepsShareBuffers() {
        setSource(chainSource);
        box().write("k.kpad", project);
        QCOMPARE(resultOf("sum", {}, "k.kpad"), "48");
        QVERIFY(run({}, 0, "k.kpad")["launch"]["steps"].size() == 2);
        box().write("k.kpad", replaceAll(project, "\"total\"", "\"totl\""));
        KP_CONTAINS(run({}, 2, "k.kpad")["error"], "Step 2");
    }

    void aFaultInALaterStepEndsTheRun() {
        setSource(replaceAll(chainSource, "atomicAdd(sum,", "atomicAdd(sum + (1ll << 36),"));
        box().write("k.kpad", project);
        QVERIFY(run({}, 1, "k.kpad")["findings"].at(0)["kind"] == "out-of-bounds");
    }

    void timesEachStepAndStillSavesOneRun() {
        if (isSimulated())
            QSKIP("The simulator gives no times.");
        setSource(chainSource);
        box().write("k.kpad", project);
        for (const char* timer : {"cupti", "events"}) {
            const json timing = report("run", "k.kpad", {"--timer", timer, "--expect", "sum=48"}, 0)["timing"];
            const std::vector<double> steps = timing["steps_us"];
            QCOMPARE(steps.size(), 2U);
            QVERIFY2(steps[0] > steps[1] &&
                         std::abs((steps[0] + steps[1]) / timing["median_us"].get<double>() - 1) < 0.1,
                     timing.dump().c_str());
        }
    }

    void theExampleOfTwoPassesIsRight() {
        const std::string example = repositoryFile("resources/examples/10_two_passes/two_passes.kpad");
        QVERIFY(run({"--arg", "n=100000"}, 0, example.c_str())["verdict"] == "right");
    }
};

KP_TEST(ChainTest)

#include "chain_test.moc"
