#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// Where `kpad run` takes a launch from, and what it says of that.
class LaunchOriginsTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Sandbox m_box;

    /// `line` is a sample's name and the options, parted by spaces.
    static Words commandOf(const std::string& line, const std::string& command = "run") {
        Words words{command};
        for (const QString& word : QString::fromStdString(line).split(' '))
            words.push_back(word.toStdString());
        words[1] = repositoryFile("tests/samples/launches/" + words[1] + ".cu").string();
        words.insert(words.end(), {"--device", "cpu"});
        return words;
    }

    json reportOf(const std::string& line, int status = 0) const { return kpadReport(m_box, commandOf(line), status); }

    static std::string shapeOf(const json& launch) { return launch["grid"].dump() + launch["block"].dump(); }

    static std::string fieldsOf(const json& report, const std::string& origin) {
        Words fields;
        for (const auto& [field, own] : report["launch"]["origins"].items()) {
            if (own == origin)
                fields.push_back(field);
        }
        return join(fields, " ");
    }

private Q_SLOTS:
    void accusesNoCorrectKernel_data() {
        QTest::addColumn<QString>("shape");
        QTest::addColumn<QString>("guessed");
        QTest::newRow("block_reassigned") << "[8,8,1][32,8,1]"
                                          << "cols in out rows";
        QTest::newRow("cleared_lock") << "[4,1,1][1,1,1]"
                                      << "";
        QTest::newRow("default_of_argv") << "[8,1,1][128,1,1]"
                                         << "block n v";
        QTest::newRow("guess_grid") << "[4,4,1][128,1,1]"
                                    << "M N x y";
        QTest::newRow("header_kernel_first") << "[1,1,1][8,1,1]"
                                             << "";
        QTest::newRow("pitch_ok") << "[4,2,1][16,16,1]"
                                  << "image pitch";
        QTest::newRow("pointer_offset") << "[4,1,1][64,1,1]"
                                        << "";
        QTest::newRow("quadratic") << "[16,1,1][256,1,1]"
                                   << "block grid in length out shared_bytes";
        QTest::newRow("size_from_scalar_buffer") << "[16,1,1][256,1,1]"
                                                 << "length sum";
        QTest::newRow("size_in_a_define") << "[64,64,1][16,16,1]"
                                          << "block grid in n out shared_bytes";
        QTest::newRow("struct_value_ok") << "[1,1,1][16,16,1]"
                                         << "g.data g.height g.width";
        QTest::newRow("warm_up") << "[256,1,1][256,1,1]"
                                 << "n v";
    }

    void accusesNoCorrectKernel() {
        QFETCH(QString, shape);
        QFETCH(QString, guessed);
        const json report = reportOf(QTest::currentDataTag());
        QCOMPARE(shapeOf(report["launch"]), shape.toStdString());
        QCOMPARE(fieldsOf(report, "guess"), guessed.toStdString());
    }

    void neverRepairsTheSource() {
        const json report = reportOf("dyn_missing", 1);
        QVERIFY(report["launch"]["shared_bytes"] == 0 && report["findings"][0]["kind"] == "out-of-bounds");
        QCOMPARE(report["findings"][0]["guessed"].dump(), "[]");
        const json refused = reportOf("block_big", 2);
        QCOMPARE(shapeOf(refused["launch"]), "[1,1,1][2000,1,1]");
    }

    void aFindingNamesItsGuessesFirst() {
        const std::string line = "pointer_offset --arg in=zeros(256)";
        QCOMPARE(reportOf(line, 1)["findings"][0]["guessed"].dump(), "[]");
        KP_CONTAINS(reportOf("pointer_offset --arg in=zeros(258)+1", 2)["error"], "write (int*)zeros(258)+1");

        m_box.write("k.cu", "__global__ void k(float* x, int n) { x[threadIdx.x + n] = 1; }\n"
                            "int main(int argc) { float* x = make(); k<<<1, 32>>>(x, argc); }");
        const json report = kpadReport(m_box, {"run", "k.cu", "--device", "cpu", "--arg", "n=40"}, 1);
        QCOMPARE(report["findings"][0]["guessed"].dump(), R"(["x"])");
        QCOMPARE(fieldsOf(report, "given"), "n");
        const std::string text = m_box.kpad({"run", "k.cu", "--device", "cpu"}).errors;
        KP_CONTAINS(text, "From the launch on line 2: the grid and the block.\n  Guessed: x and n.");
        QVERIFY(text.find("This may rest on a guess: x and n.") < text.find("k.cu:1:"));
        KP_CONTAINS(text, "kpad exec k.cu --record N");
    }

    void aLaunchInABranchIsAGuess() {
        const std::string kernel = "template <bool Guard> __global__ void fill(float* y, int n) {\n"
                                   "  int i = blockIdx.x * 256 + threadIdx.x; if (!Guard || i < n) y[i] = 1; }\n"
                                   "void f(bool c) { float* y; cudaMalloc(&y, 4000); ";
        for (const char* launches : {"if (c) fill<false><<<4, 256>>>(y, 1000); else fill<true><<<4, 256>>>(y, 1000); }",
                                     "switch (c) { case 0: fill<false><<<4, 256>>>(y, 1000); break;\n"
                                     "default: { fill<true><<<4, 256>>>(y, 1000); } } }"}) {
            m_box.write("k.cu", kernel + launches);
            QCOMPARE(kpadReport(m_box, {"run", "k.cu", "--device", "cpu"}, 1)["guessed"].dump(), R"(["grid","block"])");
        }
        m_box.write("k.cu", kernel + "if (c) fill<false><<<4, 256>>>(y, 1000); }");
        QCOMPARE(kpadReport(m_box, {"run", "k.cu", "--device", "cpu"}, 1)["guessed"].dump(), "[]");
    }

    void guessedZerosDoNotPassAKernelThatIgnoresThem() {
        m_box.write("k.cu", "#define I blockIdx.x * blockDim.x + threadIdx.x\n"
                            "__global__ void adds(const float* x, float* y) { y[I] += x[I]; }\n"
                            "__global__ void sets(const float* x, float* y) { y[I] = x[I]; }\n"
                            "__global__ void copies(float* to, const float* from) { to[I] = from[I]; }");
        const auto verdictOf = [&](const char* kernel, const char* option, const char* value, int status) {
            return kpadReport(m_box, {"run", "k.cu", "--device", "cpu", "--kernel", kernel, option, value},
                              status)["verdict"]
                .get<std::string>();
        };
        QCOMPARE(verdictOf("sets", "--reference", "adds", 1), "wrong");
        QCOMPARE(verdictOf("sets", "--expect", "y=x[i] + y[i]", 1), "wrong");
        QCOMPARE(verdictOf("adds", "--expect", "y=x[i] + y[i]", 0), "right");
        QCOMPARE(verdictOf("sets", "--reference", "copies", 0), "right"); // Inputs go with inputs.
    }

    void saysWhatTheHostSets() {
        KP_CONTAINS(reportOf("symbol_not_copied")["diagnostics"].dump(), "The host sets gain, and this run did not");
        const json given = reportOf("symbol_not_copied --symbol gain=2.5");
        QVERIFY(given["output"] == "2.5\n" && !contains(given.dump(), "The host sets"));
    }

    void formulasKnowTemplateParameters() {
        QCOMPARE(shapeOf(reportOf("guess_grid --grid N/BN,M/BM --arg M=128")["launch"]), "[4,2,1][128,1,1]");
        const json other = reportOf("guess_grid --kernel tile<32,16> --expect y=x[i,j]");
        QCOMPARE(shapeOf(other["launch"]), "[16,8,1][128,1,1]");
    }

    void aReferenceHasItsOwnLaunch() {
        const json report = reportOf("ref_grid --kernel fast --arg N=1024 --arg C=256 --grid N --reference simple");
        QVERIFY(report["verdict"] == "right");
        QCOMPARE(shapeOf(report["reference"]), "[4,1,1][256,1,1]");
    }

    void anEditKeepsTheLaunch() {
        const std::string line = "online_softmax --kernel softmax_online --reference softmax_ref";
        const json plain = reportOf(line, 1);
        QVERIFY(plain["verdict"] == "wrong" && plain["guessed"].back() == "reference");
        QVERIFY(plain["error"].get<std::string>().starts_with("This may rest on a guess: the grid, the block"));
        QCOMPARE(reportOf(line + " -D P", 1)["launch"].dump(), plain["launch"].dump());
    }

    void aSweepKeepsTheLaunch() {
        const json report = kpadReport(
            m_box,
            commandOf("tune_block --sweep BM=16,32,64 --grid N/64,M/BM --arg x=rand(M,N) --arg y=zeros(M,N)", "tune"));
        QCOMPARE(report["results"].size(), 3U);
        for (const json& trial : report["results"])
            QCOMPARE(trial["status"].dump(), R"("ok")");
    }

    void makesUpNoTensorMap() { KP_CONTAINS(reportOf("tma", 2)["error"], "A tensor map cannot be guessed"); }

    void anEditedFieldIsNoLongerRecorded() {
        m_box.write("r.cu", "__global__ void k(int n) {}");
        m_box.write("r.kpad",
                    "format = 2\nsource = 'r.cu'\n[launch.k]\ngrid = '2'\nblock = '4'\narguments = { n = 1 }\n"
                    "recorded = { grid = '2', block = '8', n = '1' }");
        const json report = kpadReport(m_box, {"run", "r.kpad", "--device", "cpu", "--grid", "3"});
        QCOMPARE(fieldsOf(report, "recorded") + "; " + fieldsOf(report, "given"), "n; block grid");
    }
};

KP_TEST(LaunchOriginsTest)
#include "launch_origins_test.moc"
