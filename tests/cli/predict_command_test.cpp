#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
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
        if (m_box.environment().toolkit.disassemblers.empty())
            QSKIP("These tests need nvdisasm.");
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
