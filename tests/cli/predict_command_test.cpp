#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class PredictCommandTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    json predictTranspose(const std::vector<std::string>& options, int status = 0) const {
        std::vector<std::string> words{"predict", "transpose.cu", "--grid",           "64,64", "--block",
                                       "32,32",   "--arg",        "in=rand(1 << 22)", "--arg", "out=zeros(1 << 22)"};
        words.insert(words.end(), options.begin(), options.end());
        return kpadReport(m_box, words, status);
    }

private Q_SLOTS:
    void initTestCase() {
        KP_SKIP_WITHOUT_NVDISASM();
        m_box.write("transpose.cu", R"(__global__ void transpose(const float* in, float* out) {
    __shared__ float tile[32][WIDTH];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * 32 + y) * 2048 + blockIdx.x * 32 + x];
    __syncthreads();
    float turned = tile[x][y];
    out[(blockIdx.x * 32 + y) * 2048 + blockIdx.y * 32 + x] = turned;
})");
    }

    void aRemedyGainsWhatItPromises() {
        const json report = predictTranspose({"-DWIDTH=32"});
        const json& before = report["prediction"];
        const json after = predictTranspose({"-DWIDTH=33"})["prediction"];
        QVERIFY(report["timing"].is_null());
        QVERIFY(before["low_us"] < before["time_us"] && before["time_us"] < before["high_us"]);
        const json& remedy = before["remedies"].at(0);
        QCOMPARE(remedy["change"].get<std::string>(), "Without the bank conflicts on line 6");
        const double gain = before["time_us"].get<double>() / after["time_us"].get<double>();
        QVERIFY2(gain > 1.3 && std::abs(remedy["speedup"].get<double>() / gain - 1) < 0.1, report.dump().c_str());
        QVERIFY(after["remedies"].empty());
    }

    void eachCardSaysWhetherItIsValidated() {
        m_box.write("mine.json", readFile(repositoryFile("tests/samples/gpu-profile-v1.json"), 4096));
        const json all = predictTranspose({"-DWIDTH=33", "--gpu", "t4", "--gpu", "h100", "--gpu", "mine.json"});
        QCOMPARE(all["prediction"].dump(), all["predictions"][0].dump());
        std::string cards;
        for (const json& each : all["predictions"])
            cards += each["gpu"].get<std::string>() + ' ' + each["validated"].dump() + ';';
        QCOMPARE(cards, "T4 false;H100 true;H100 false;");
        QVERIFY(all["predictions"][0]["time_us"].get<double>() > 4 * all["predictions"][1]["time_us"].get<double>());
    }

    void theDataDecidesWhereItSteers() {
        m_box.write("count.cu", "__global__ void count(const int* in, int* bins) {\n"
                                "    atomicAdd(&bins[in[blockIdx.x * 256 + threadIdx.x]], 1);\n}");
        const auto predicted = [&](const std::string& data) {
            return kpadReport(m_box, {"predict", "count.cu", "--grid", "4096", "--block", "256", "--arg", "in=" + data,
                                      "--arg", "bins=zeros(1 << 20)"})["prediction"];
        };
        const json crowded = predicted("zeros(1 << 20)");
        QCOMPARE(crowded["bound"].get<std::string>(), "atomics");
        QVERIFY(crowded["time_us"].get<double>() > 10 * predicted("arange(1 << 20)")["time_us"].get<double>());
    }

    void workInOneBlockIsNotMissedInSilence() {
        m_box.write("lone.cu", R"(__global__ void sum(const float* x, float* out, int n, int who) {
    if (blockIdx.x * 256 + threadIdx.x != who)
        return;
    float total = 0;
    for (int j = 0; j < n; ++j)
        total += x[j];
    *out = total;
})");
        const auto predicted = [&](const std::string& grid, const std::string& who) {
            return kpadReport(m_box, {"predict", "lone.cu", "--grid", grid, "--block", "256", "--arg", "n=1 << 16",
                                      "--arg", "x=rand(n)", "--arg", "who=" + who})["prediction"];
        };
        const double alone = predicted("1", "0")["time_us"].get<double>();
        for (const char* who : {"0", "4096 * 256 - 1"}) {
            const json prediction = predicted("4096", who);
            const double ratio = prediction["time_us"].get<double>() / alone;
            QVERIFY2(ratio > 0.5 && ratio < 2, prediction.dump().c_str());
            KP_CONTAINS(prediction["explanation"].get<std::string>(), "One block bounds it");
        }
        KP_CONTAINS(predicted("4096", "300")["doubts"].dump(), "which no sampled block ran");
    }

    void locksAndStrayAccessesAreDoubted() {
        const auto doubtsOn = [&](const std::string& body) {
            m_box.write("odd.cu", "__global__ void odd(int* x) {\n" + body + "\n}");
            return kpadReport(m_box, {"predict", "odd.cu", "--grid", "64", "--block", "32", "--arg",
                                      "x=zeros(100)"})["prediction"]["doubts"]
                .dump();
        };
        QCOMPARE(doubtsOn("x[threadIdx.x] = 1;"), "[]");
        KP_CONTAINS(doubtsOn("x[blockIdx.x * 32 + threadIdx.x] = 1;"), "on line 2 that seems to be out of bounds");
        KP_CONTAINS(doubtsOn("if (threadIdx.x == 0) { while (atomicCAS(x, 0, 1)); atomicExch(x, 0); }"), "atomicCAS");
    }

    /// The figures are Nsight Compute's on an H100. ptxas merges the product's loads from shared memory.
    void theProfileCountsWhatTheGpuRuns() {
        const auto countsOf = [&](const std::string& source, std::vector<std::string> words, int share) {
            words.insert(words.begin(), {"run", repositoryFile("tests/samples/timed/" + source), "--profile", "--block",
                                         "256", "--sample-blocks", "2", "--kernel"});
            const json profile = kpadReport(m_box, words)["profile"];
            std::string text = profile["code"];
            for (const char* count :
                 {"instructions", "global_load_sectors", "global_store_sectors", "shared_wavefronts"})
                text += fmt::format(" {}", profile[count].get<int>() * share);
            return text;
        };
        QCOMPARE(countsOf("matrices.cu",
                          {"product8x8", "--grid", "8,8", "--arg", "n=1024", "--arg", "a=rand(n, n)", "--arg",
                           "b=rand(n, n)", "--arg", "c=zeros(n, n)"},
                          32),
                 "sass 47910912 2097152 1048576 12845056");
        QCOMPARE(
            countsOf("reductions.cu",
                     {"conflictingSum", "--grid", "16384", "--arg", "in=rand(1 << 22)", "--arg", "out=zeros(16384)"},
                     8192),
            "sass 17432576 524288 16384 2457600");
    }

    void floatAtomicsInSharedMemoryAreNoLock() {
        m_box.write("bins.cu", R"(__global__ void bins(float* out) {
    __shared__ float sums[256];
    sums[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < 64; ++k)
        atomicAdd(&sums[threadIdx.x % BINS], 1.5f);
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = sums[threadIdx.x];
})");
        const auto predicted = [&](const char* bins) {
            return kpadReport(m_box, {"predict", "bins.cu", bins, "--grid", "2048", "--block", "256", "--arg",
                                      "out=zeros(1 << 19)"})["prediction"];
        };
        const json crowded = predicted("-DBINS=4");
        QCOMPARE(crowded["doubts"].dump(), "[]");
        QVERIFY(crowded["time_us"].get<double>() > 4 * predicted("-DBINS=256")["time_us"].get<double>());
    }

    void aRunIsVerifiedSmallAndPredictedLarge() {
        m_box.write("copy.cu", R"(__global__ void along(int n, const float* in, float* out) {
    int i = blockIdx.x * 256 + threadIdx.x;
    out[i] = in[i];
}
__global__ void across(int n, const float* in, float* out) {
    int i = threadIdx.x * (n / 256) + blockIdx.x;
    out[i] = in[i];
})");
        const auto run = [&](const std::string& sizes, int status) {
            return kpadReport(m_box,
                              {"run",          "copy.cu",      "--kernel",   "along",     "--grid",  "n/256",
                               "--block",      "256",          "--arg",      "n=512",     "--arg",   "in=rand(n)",
                               "--arg",        "out=zeros(n)", "--expect",   "out=in[i]", "--gpu",   "h100",
                               "--predict-at", sizes,          "--baseline", "across",    "--bytes", "8 * n"},
                              status);
        };
        const json report = run("n=1<<26", 0);
        const json& prediction = report["prediction"];
        QVERIFY(report["verdict"] == "right" && report["timing"].is_null() && report["baseline"].is_null());
        QVERIFY2(prediction["at"] == "n=1<<26" && prediction["baseline"]["verdict"] == "faster" &&
                     prediction["baseline"]["speedup"] > 2,
                 prediction.dump().c_str());
        const json& roofline = prediction["roofline"];
        QVERIFY2(roofline["bound"] == "memory" && roofline["share"] > 0.5 && roofline["share"] <= 1,
                 roofline.dump().c_str());

        const json stored = kpadReport(m_box, {"history", "show", report["history_id"].dump()})["runs"].at(0);
        QVERIFY(stored["median_us"].is_null());
        QCOMPARE(stored["prediction"]["time_us"].get<double>(), prediction["time_us"].get<double>());
        KP_CONTAINS(run("m=4", 2)["error"].get<std::string>(), "'m' is no variable");
    }

    void whatWouldMisleadIsNamed() {
        m_box.write("sums.cu", R"(__global__ void once(int n, const float* in, float* out) {
    atomicAdd(out, in[blockIdx.x * 256 + threadIdx.x]);
}
__global__ void strides(int n, const float* in, float* out) {
    float sum = 0;
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
        sum += in[i];
    out[threadIdx.x] = sum;
})");
        const auto predicted = [&](std::vector<std::string> words) {
            words.insert(words.begin(), {"predict", "sums.cu", "--block", "256", "--arg", "n=4096", "--arg",
                                         "in=rand(n)", "--arg", "out=zeros(n)", "--predict-at", "n=1<<24", "--kernel"});
            return kpadReport(m_box, words)["prediction"];
        };
        const json stuck = predicted({"once", "--grid", "16", "--baseline", "strides"});
        KP_CONTAINS(stuck["doubts"].dump(), "The grid is still (16)");
        QVERIFY(stuck["baseline"]["verdict"].is_null() && stuck["baseline"]["launch_guessed"] == true);
        QCOMPARE(predicted({"once", "--grid", "n/256"})["lines"][0]["line"].get<int>(), 2);

        const json few = predicted({"strides", "--grid", "16"});
        QCOMPARE(few["doubts"].dump(), "[]");
        KP_CONTAINS(few["explanation"].get<std::string>(), "only 16 blocks for 132");
        const double share = predicted({"strides", "--grid", "16", "--bytes", "4 * n"})["roofline"]["share"];
        QVERIFY(std::abs(few["roofline"]["share"].get<double>() / share - 1) < 0.01);

        KP_CONTAINS(
            predictTranspose({"-DWIDTH=33", "--gpu", "rtx2060", "--arg", "in=zeros(1 << 31)"})["prediction"]["doubts"]
                .dump(),
            "and the RTX 2060 has 6");
    }

    void linesWithOneFaultAreMendedTogether() {
        m_box.write("rows.cu", R"(__global__ void centre(const float* in, float* out) {
    int row = (blockIdx.x * 64 + threadIdx.x) * 128;
    float sum = 0;
    for (int k = 0; k < 128; ++k) sum += in[row + k];
    for (int k = 0; k < 128; ++k) out[row + k] = sum - k;
})");
        const json remedies =
            kpadReport(m_box, {"predict", "rows.cu", "--grid", "1024", "--block", "64", "--arg", "in=rand(1 << 23)",
                               "--arg", "out=zeros(1 << 23)"})["prediction"]["remedies"];
        QCOMPARE(remedies.at(0)["change"].get<std::string>(), "With coalesced accesses on lines 4 and 5");
    }

    void aSweepSaysWhatToMeasureFirstButNamesNoWinner() {
        const json swept =
            kpadReport(m_box, {"tune", "transpose.cu", "--gpu", "h100", "--grid", "64,64", "--block", "32,32", "--arg",
                               "in=rand(1 << 22)", "--arg", "out=zeros(1 << 22)", "--sweep", "WIDTH=32,33"});
        QVERIFY(swept["best"].is_null() && swept["predicted_for"] == "the H100");
        QCOMPARE(swept["results"].size(), 2);
        for (const json& each : swept["results"]) {
            QVERIFY(each["median_us"].is_null() && each["predicted_us"] > 0);
            QCOMPARE(each["measure_first"].get<bool>(), contains(each["config"].dump(), "33"));
        }
    }

    void aLessonOnSpeedShowsItsGain() {
        const std::string solution = repositoryFile("resources/lessons/05_coalescing/solution.cu");
        const json checked = kpadReport(m_box, {"lesson", "check", "coalescing", solution, "--gpu", "t4"});
        QVERIFY2(checked["speedup"].is_null() && checked["prediction"]["gpu"] == "T4" &&
                     checked["prediction"]["baseline"]["verdict"] == "faster",
                 checked.dump().c_str());
    }

    void withoutCountersTheModelExplains() {
        m_box.write("one.cu", "__global__ void one(float* x) { x[threadIdx.x] = 1; }");
        const json report = kpadReport(m_box, {"run", "one.cu", "--grid", "1", "--device", "cpu", "--counters"});
        QVERIFY(report["counters"].is_null() && report["prediction"]["bound"] == "launch");
        KP_CONTAINS(report["diagnostics"].dump(), "Only a GPU has counters");
    }

    void whatCannotBePredictedIsNamed() {
        KP_CONTAINS(predictTranspose({"--gpu", "voodoo"}, 2)["error"].get<std::string>(), "It has h100, h200");
        KP_CONTAINS(m_box.kpad({"predict", "transpose.cu", "--expect", "out=1"}).errors, "--expect");
        KP_CONTAINS(m_box.kpad({"predict", "transpose.cu", "-DWIDTH=33", "--grid", "1,100000"}).errors, "65");
        QVERIFY(predictTranspose({}, 1)["prediction"].is_null());
        KP_CONTAINS(m_box.kpad({"device", "measure", "cpu.json", "--device", "cpu"}).errors, "GPU");
        QVERIFY(!fs::exists(m_box.folder() / "cpu.json"));
    }
};

KP_TEST(PredictCommandTest)
#include "predict_command_test.moc"
