#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class HistoryCommandTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;

    json kpad(const std::vector<std::string>& arguments, int status = 0) const {
        return kpadReport(m_sandbox, arguments, status);
    }

    json runWithFactor(int factor, int status) const {
        m_sandbox.write("include/factor.h", fmt::format("#define FACTOR {}\n", factor));
        return kpad({"run", "src/k.cu", "-I", "include", "--device", "cpu", "--grid", "1", "--block", "4", "--arg",
                     "y=zeros(4)", "--expect", "y=2 * i"},
                    status);
    }

private Q_SLOTS:
    void initTestCase() {
        m_sandbox.write(
            "src/k.cu",
            "#include <factor.h>\n__global__ void scale(int* y) { y[threadIdx.x] = FACTOR * threadIdx.x; }\n");
        QVERIFY(kpad({"history", "list"})["runs"] == json::array());
        QVERIFY(runWithFactor(2, 0)["history_id"] == 1);
        QVERIFY(runWithFactor(3, 1)["history_id"] == 2);
        QVERIFY(kpad({"run", "src/k.cu", "-I", "include", "--device", "cpu", "--no-history"})["history_id"].is_null());
    }

    void listsShowsAndCompares() {
        const json runs = kpad({"history", "list", "src/k.cu"})["runs"];
        QVERIFY(runs.size() == 2 && runs[0]["verdict"] == "wrong" && runs[1]["verdict"] == "right" &&
                runs[1]["registers"] > 0);
        KP_CONTAINS(kpad({"history", "show", "1"})["texts"].at(1)["text"], "FACTOR 2");
        const json diffs = kpad({"history", "compare", "1", "2"})["diffs"];
        QCOMPARE(diffs.size(), 1U);
        KP_CONTAINS(diffs[0]["text"], "-#define FACTOR 2\n+#define FACTOR 3");
        KP_CONTAINS(kpad({"history", "show", "9"}, 2)["error"], "no run 9");
    }

    void restoresARunWithItsHeadersAndOverwritesNothing() {
        const std::string project = kpad({"history", "restore", "1", "-o", "old"})["project"];
        QVERIFY(kpad({"run", project, "--device", "cpu", "--no-history"})["verdict"] == "right");
        KP_CONTAINS(kpad({"history", "restore", "1", "-o", "src"}, 2)["error"], "is not empty");
    }

    void clearsAllButThePinned() {
        kpad({"history", "pin", "1"});
        kpad({"history", "clear"}, 2);
        QVERIFY(kpad({"history", "clear", "--all"})["removed"] == 1);
        QVERIFY(kpad({"history", "list"})["runs"].at(0)["pinned"] == true);
    }

    void aReferenceIsTheBuildThatWasPinned() {
        const Sandbox box;
        box.write("far/value.h", "#define VALUE 1\n");
        box.write("k.cu",
                  "#include \"value.h\"\n#if __has_include(\"flag.h\")\n#define MORE 1\n#else\n#define MORE 0\n#endif\n"
                  "__global__ void k(int* y) { *y = VALUE + MORE; }\n");
        const auto verdictWith = [&](std::vector<std::string> words, int status) {
            words.insert(words.begin(), {"run", "k.cu", "-I", "near", "-I", "far", "--device", "cpu", "--grid", "1",
                                         "--block", "1", "--arg", "y=zeros(1)"});
            return kpadReport(box, words, status)["verdict"];
        };
        fs::create_directory(box.folder() / "near");
        verdictWith({"--pin"}, 0);
        // For another target, the run has to be compiled again.
        for (const char* target : {"sm_90", "sm_80"}) {
            QVERIFY(verdictWith({"--reference", "pinned", "--arch", target}, 0) == "right");
            for (const char* added : {"value.h", "near/value.h", "flag.h"}) {
                const fs::path file = box.write(added, "#define VALUE 2\n");
                QVERIFY2(verdictWith({"--reference", "pinned", "--arch", target}, 1) == "wrong", added);
                fs::remove(file);
            }
        }
    }

    void aHistoryThatCannotBeWrittenSpoilsNoRun() {
        const std::string blocked = "XDG_DATA_HOME=" + m_sandbox.write("a file", "").string();
        const ProcessOutcome outcome =
            m_sandbox.kpad({"run", "src/k.cu", "-I", "include", "--device", "cpu"}, {blocked});
        QCOMPARE(outcome.status, 0);
        KP_CONTAINS(outcome.errors, "not in the history");
    }
};

KP_TEST(HistoryCommandTest)

#include "history_command_test.moc"
