#include "tests/gpu/either_device_test.h"

#include <map>

using namespace kp;
using namespace kp::test;
using nlohmann::json;

namespace {

/// MODE 1 is wrong and quick, 2 faults, 3 takes 8 s on a GPU, and 4 does not compile.
const std::string source =
    "#ifndef MODE\n#define MODE 0\n#endif\n#ifndef WORK\n#define WORK 1\n#endif\n" + std::string(R"(#ifndef TICKS
#define TICKS 16000000000
#endif
static_assert(MODE != 4, "not this one");
__global__ void twice(int n, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (MODE == 2) y += 1ll << 36;
    for (long long start = clock64(); clock64() - start < (MODE == 3 ? TICKS : MODE == 1 ? 0 : WORK * 100);) {}
    if (i < n) y[i] = MODE == 1 ? x[i] : 2 * x[i];
})");

std::map<std::string, json> byValue(const json& report, const char* name, const char* field) {
    std::map<std::string, json> fields;
    for (const json& result : report["results"])
        fields[result["config"][name].dump()] = result[field];
    return fields;
}

std::string statusesOf(const json& report) {
    std::string text;
    for (const json& result : report["results"])
        text += result["status"].get<std::string>() + ' ';
    return std::string(trim(text));
}

} // namespace

class TuneTest : public EitherDeviceTest {
    Q_OBJECT

    json tune(const std::vector<std::string>& options, int status = 0) {
        return report("tune", "k.cu", with({"--arg", "n=64"}, options), status);
    }

private Q_SLOTS:
    void aBadCandidateCostsOnlyItselfAndNeverWins() {
        setSource(source);
        const json swept = tune({"--sweep", "MODE=1,2,3,4,0", "-D", "WORK=50", "--timeout", "2", "-D",
                                 isSimulated() ? "TICKS=(1ll<<62)" : "TICKS=16000000000"});
        QCOMPARE(statusesOf(swept), "wrong failed failed failed ok");
        const auto messages = byValue(swept, "MODE", "message");
        KP_CONTAINS(messages.at("1"), "from the project's own settings");
        KP_CONTAINS(messages.at("3"), "2 s");
        KP_CONTAINS(messages.at("4"), "not this one");
        QVERIFY(byValue(swept, "MODE", "median_us").at("1").is_null());
        QVERIFY(isSimulated() ? swept["best"].is_null() : swept["best"]["config"]["MODE"] == 0);
    }

    void findsTheFastestOrGivesCounts() {
        setSource(source);
        const json swept = tune({"--sweep", "WORK=200,20,400", "--save-best", "best.kpad"});
        QCOMPARE(statusesOf(swept), "ok ok ok");
        if (isSimulated()) {
            const auto counts = byValue(swept, "WORK", "instructions");
            QVERIFY(counts.at("20") < counts.at("200") && swept["best"].is_null() &&
                    !fs::exists(box().folder() / "best.kpad"));
            return;
        }
        QVERIFY(swept["best"]["config"]["WORK"] == 20 && byValue(swept, "WORK", "dropped").at("400") == true);
        KP_CONTAINS(box().read("best.kpad"), "WORK=20");
    }

    void whatIsExpectedOutranksTheProjectsOwnSettings() {
        setSource(source);
        QCOMPARE(statusesOf(tune({"--sweep", "MODE=0,1", "--expect", "y=x[i]"})), "wrong ok");
        KP_CONTAINS(tune({"--sweep", "MODE=0,1", "--expect", "y=7"}, 1)["error"], "No candidate is right");
    }

    void withoutAStandardTheMajorityIsRight() {
        setSource("__global__ void f(int n, int* y) { for (int i = threadIdx.x; i < n; i += STEP) y[i] = i; }");
        const std::vector<std::string> launch{"--grid", "1", "--block", "8", "--arg", "y=zeros(n)"};
        QCOMPARE(statusesOf(tune(with(launch, {"--sweep", "STEP=16,2,4,8"}))), "wrong ok ok ok");
        KP_CONTAINS(tune(with(launch, {"--sweep", "STEP=16,8"}), 1)["error"], "no result has a majority");
    }

    void sweepsTemplatesBlocksAndSizesUnderRestrictions() {
        setSource(R"(template <typename T, int ITEMS> __global__ void fill(int n, float* y) {
            int first = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
            for (int i = first; i < min(n, first + ITEMS); ++i) y[i] = T(i);
        })");
        const json swept = tune({"--sweep", "T=float,int", "--sweep", "ITEMS=1,4", "--sweep", "block=32,64", "--sweep",
                                 "n=100,1000", "--where", "T == float || ITEMS == 1", "--grid",
                                 "cdiv(n, blockDim.x * ITEMS)", "--arg", "y=zeros(n)", "--expect", "y=i"});
        QVERIFY2(swept["results"].size() == 12 && !contains(statusesOf(swept), "wrong") &&
                     !contains(statusesOf(swept), "failed"),
                 swept["results"].dump().c_str());
        QVERIFY(swept["problems"].size() == 2 && swept["problems"][1]["sizes"]["n"] == 1000);
        QVERIFY(swept["problems"][0]["best"].is_null() == isSimulated());
    }

    void oneGuardMayCoverSeveralMacros() {
        setSource("#ifndef A\n#define A 1\n#define B 1\n#endif\n#define C 1\n__global__ void f(int n, int* y) { y[0] = "
                  "A * B * C; }");
        QCOMPARE(statusesOf(tune({"--sweep", "A=2", "--sweep", "B=1,3", "--grid", "1", "--block", "1", "--arg",
                                  "y=zeros(1)", "--expect", "y=6"})),
                 "wrong ok");
        KP_CONTAINS(tune({"--sweep", "A=2", "--sweep", "C=1,3"}, 2)["error"], "defines C itself");
    }

    void aSecondSweepCompilesNothingAndCanResume() {
        setSource(source);
        const std::vector<std::string> sweep{"--sweep", "MODE=0,1,4", "--sweep", "WORK=1,2"};
        const json first = tune(sweep);
        const json second = tune(sweep);
        QVERIFY(first["compiled"] >= 6 && second["compiled"] == 0 && second["resumed"] == 0);
        const json resumed = tune({"--sweep", "MODE=0,1,4", "--sweep", "WORK=1,2,3", "--resume"});
        QVERIFY2(resumed["resumed"] == 4 && resumed["compiled"] == 3, resumed.dump().c_str());
        setSource(replaceAll(source, "2 * x[i]", "x[i]"));
        QCOMPARE(statusesOf(tune(with(sweep, {"--resume"}))), "ok ok ok ok failed failed");
    }

    void keepsToABudget() {
        setSource(source);
        const json swept = tune({"--sweep", "WORK=1..1000", "--budget", "6"});
        QVERIFY(swept["candidates"] == 1000 && swept["results"].size() == 6);
    }

    void exportsTextAsText() {
        setSource("__global__ void f(int n, int* y) { y[0] = (A) * 0 + 1; }");
        const json swept =
            tune({"--sweep", "A=-n,+n,-2", "--grid", "1", "--block", "1", "-o", "r.csv", "-o", "r.json"});
        const std::string table = box().read("r.csv");
        QVERIFY2(table.starts_with("A,status,median_us,") && contains(table, "\n'-n,ok,") &&
                     contains(table, "\n'+n,ok,") && contains(table, "\n-2,ok,"),
                 table.c_str());
        QVERIFY(json::parse(box().read("r.json"))["results"] == swept["results"]);
    }

    void refusesASweepThatWouldChangeNothing() {
        setSource("#define FIXED 1\n" + source);
        KP_CONTAINS(tune({"--sweep", "WROK=1,2"}, 2)["error"], "Neither the source nor the launch uses WROK");
        KP_CONTAINS(tune({"--sweep", "FIXED=1,2"}, 2)["error"], "#ifndef FIXED");
        QVERIFY(tune({}, 2)["results"] == json::array());
    }
};

KP_TEST(TuneTest)

#include "tune_test.moc"
