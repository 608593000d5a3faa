#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <cstring>

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// `kpad run` on the simulator: which device it takes, and what it prints. tests/sim covers what the simulator finds.
class SimulatorCommandTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Sandbox m_box;
    const std::string m_file = m_box.write("k.cu", readFile(repositoryFile("tests/cli/simulated.cu"), 1U << 16U));
    const Words m_noGpu{"CUDA_VISIBLE_DEVICES="};
    const Words m_fakeGpus{fakeDriverVariable()};

    /// `line` is the kernel and the options, parted by spaces.
    static Words commandOf(const std::string& line) {
        Words words{"run", "k.cu", "--kernel"};
        for (const QString& word : QString::fromStdString(line).split(' '))
            words.push_back(word.toStdString());
        return words;
    }

    json reportOf(const std::string& line, int status = 0) const {
        return kpadReport(m_box, commandOf(line), status, m_noGpu);
    }
    std::string textOf(const std::string& line) const { return m_box.kpad(commandOf(line), m_noGpu).errors; }
    std::string refusalOf(const std::string& line) const { return reportOf(line, 2)["error"]; }

    const std::string m_count = "count --grid 2 --block 32 --arg out=zeros(64)";
    const std::string m_columns = "columns --grid 4 --block 32,32 --arg in=rand(1024) --arg out=zeros(4096)";

private Q_SLOTS:
    void aConstantIsNoVariableToSet() {
        const Sandbox box;
        box.write("k.cu", "constexpr int A = 3; __device__ const int B[2] = {1, 2}; __constant__ int C = "
                          "1;\n__global__ void k(int* y) { y[0] = A + B[y[1]] + C; }");
        for (const char* symbol : {"A=5", "B=5"})
            KP_CONTAINS(kpadReport(box, {"run", "k.cu", "--symbol", symbol}, 2)["error"], "The source has C.");
    }

    void aCleanCheckSaysWhichLinesNeverRan() {
        const Sandbox box;
        box.write("k.cu", "__global__ void k(int* x, int n) {\n for (int i = 0; i < n; ++i)\n  x[i] = i;\n}\n");
        const Words check{"run",   "k.cu", "--check", "--grid",     "1",      "--block", "1",
                          "--arg", "n=0",  "--arg",   "x=zeros(1)", "--html", "k.html"};
        const json line{{"file", (box.folder() / "k.cu").string()}, {"line", 3}};
        QVERIFY(kpadReport(box, check)["lines_not_run"] == json::array({line}));
        KP_CONTAINS(box.kpad(check).errors, "never ran, and so was not checked: line 3 of k.cu.");
        KP_CONTAINS(box.read("k.html"), "line 3 of k.cu");
        KP_CONTAINS(box.read("k.html"), R"(id="line3" class="not-run")");
    }

    void runsWithoutAGpu() {
        const json report = reportOf(m_count + " --save out=out.bin");
        QVERIFY(report["device"] == "cpu" && report["output"] == "thread 1\n" && report["findings"] == json::array());
        QVERIFY(report["timing"].is_null() && report["profile"].is_null() && report["simulation_ms"] > 0);
        const std::string saved = m_box.read("out.bin");
        QCOMPARE(saved.size(), 256U);
        int last = 0;
        std::memcpy(&last, &saved[252], sizeof last);
        QCOMPARE(last, 189);

        const ProcessOutcome outcome = m_box.kpad(commandOf(m_count), m_noGpu);
        QCOMPARE(outcome.output, "thread 1\n");
        KP_CONTAINS(outcome.errors, "runs on the CPU simulator");
        KP_CONTAINS(outcome.errors, "this is not a GPU time");
        QVERIFY(!contains(outcome.errors, "No findings") && !contains(outcome.errors, "\r"));
        KP_CONTAINS(m_box.kpad({"doctor"}, m_noGpu).output, "Kernels run on the CPU simulator");
    }

    void simulatorOptionsPassOverAGpu() {
        for (const char* option : {" --check", " --profile", " --sample-blocks 1"})
            QVERIFY(kpadReport(m_box, commandOf(m_count + option), 0, m_fakeGpus)["device"] == "cpu");
    }

    void cpuDoesNotLoadTheDriver() {
        // A worker keeps the loader's variables, and each process writes a file of its own.
        const auto loadsDriver = [&](const std::string& device) {
            const fs::path folder = m_box.write(device + "/empty", "").parent_path();
            m_box.kpad(commandOf(m_count + " --no-timing --arch sm_80 --device " + device),
                       {m_fakeGpus[0], "LD_DEBUG=files", "LD_DEBUG_OUTPUT=" + (folder / "log").string()});
            return std::any_of(fs::directory_iterator(folder), {}, [](const fs::path& log) {
                return contains(readFile(log, 1U << 24U), "file=libcuda.so");
            });
        };
        QVERIFY(loadsDriver("gpu")); // This compiles too, in which NVRTC itself may look for the driver.
        QVERIFY(!loadsDriver("cpu"));
    }

    void gpuFaultPointsToTheSimulator() {
        const Words command = commandOf("faults --arg out=zeros(1)");
        const json report = kpadReport(m_box, command, 1, m_fakeGpus);
        QVERIFY(report["device"] == "Fake 0" && report["simulation_ms"].is_null());
        KP_CONTAINS(m_box.kpad(command, m_fakeGpus).errors, "--device cpu --check");
    }

    void badUsageNamesTheCause() {
        KP_CONTAINS(refusalOf("count --check --device gpu"), "--check works only on the simulator");
        KP_CONTAINS(refusalOf("count --profile --device gpu:0"), "--profile works only on the simulator");
        KP_CONTAINS(refusalOf("count --sample-blocks 2 --save out=a.bin"), "--save needs the whole result");
        KP_CONTAINS(refusalOf("count --sample-blocks 0"), "a whole number from 1");
        KP_CONTAINS(refusalOf("count --threads -1"), "from 1 to 1,024");
    }

    void findingsHaveTheirPlaces() {
        const std::string overrun = "count --grid 2 --block 32 --arg out=zeros(60)";
        const json bounds = reportOf(overrun, 1)["findings"].at(0);
        QVERIFY(bounds["kind"] == "out-of-bounds" && bounds["file"] == m_file && bounds["line"] == 4);
        KP_CONTAINS(textOf(overrun), '\n' + m_file + ":4: " + bounds["message"].get<std::string>());

        const std::string racy = "racy --grid 1 --block 64 --arg out=zeros(64)";
        QVERIFY(reportOf(racy)["findings"].empty());
        const json findings = reportOf(racy + " --check", 1)["findings"];
        const auto race =
            std::find_if(findings.begin(), findings.end(), [](const json& each) { return each["kind"] == "race"; });
        QVERIFY(race != findings.end() && race->at("other_file") == m_file && race->at("count") > 1);
        QCOMPARE(race->at("line").get<int>() + race->at("other_line").get<int>(), 10 + 11);
        const std::string text = textOf(racy + " --check");
        KP_CONTAINS(text, " times)");
        KP_CONTAINS(text, "note: The other access is here.");
    }

    void cleanCheckSaysWhatItCovered() {
        KP_CONTAINS(textOf(m_columns + " --check"), "No findings. Checked: bounds, alignment, races");
        KP_CONTAINS(textOf(m_columns + " --check --sample-blocks 2"), "No findings in the sampled blocks");
    }

    void unsupportedInstructionIsNotTheKernelsFault() {
        const json finding = reportOf("readsCounter --grid 1 --block 1", 2)["findings"].at(0);
        QVERIFY(finding["kind"] == "unsupported" && finding["line"] == 27);
    }

    void profileCountsEachLine() {
        const json profile = reportOf(m_columns + " --profile --threads 2")["profile"];
        constexpr int warps = 4 * 32;
        QVERIFY(profile["global_load_requests"] == warps && profile["global_load_sectors"] == 4 * warps);
        QVERIFY(profile["global_store_sectors"] == 32 * warps && profile["global_store_sectors_ideal"] == 4 * warps);
        QVERIFY(profile["shared_wavefronts"] == 33 * warps && profile["shared_wavefronts_ideal"] == 2 * warps);
        QVERIFY(profile["sampled"] == false && profile["blocks_run"] == 4);
        KP_CONTAINS(profile["label"].get<std::string>(), "Counts of");
        const json& lines = profile["lines"];
        const auto line = std::find_if(lines.begin(), lines.end(), [](const json& each) { return each["line"] == 18; });
        QVERIFY(line != lines.end() && line->at("file") == m_file && line->at("shared_wavefronts") == 32 * warps);
        QVERIFY(line->at("worst_access").at("headline") == "32-way bank conflict");

        const std::string text = textOf(m_columns + " --profile");
        KP_CONTAINS(text, "128  float value = tile[threadIdx.x][threadIdx.y];");
        KP_CONTAINS(text, m_file + ":19: 32 sectors where 4 would do");
    }

    void sampleIsLabelled() {
        const std::string sampled = m_columns + " --profile --sample-blocks 2";
        const json profile = reportOf(sampled)["profile"];
        QVERIFY(profile["sampled"] == true && profile["blocks_run"] == 2 && profile["blocks_in_grid"] == 4);
        QVERIFY(profile["global_load_requests"] == 2 * 32);
        KP_CONTAINS(textOf(sampled), "From a sample of 2 of 4 blocks");
    }

    void timeOutOffersASample() {
        const std::string spins = "lastBlockSpins --block 1 --arg out=zeros(2) --timeout 0.5 --grid ";
        const json report = reportOf(spins + "9", 1);
        QVERIFY(report["findings"].at(0)["kind"] == "timeout");
        KP_CONTAINS(report["error"].get<std::string>(), "--sample-blocks 4");
        QVERIFY(!contains(textOf(spins + "1"), "--sample-blocks"));
    }
};

KP_TEST(SimulatorCommandTest)
#include "simulator_command_test.moc"
