#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class TraceCommandTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static std::vector<std::string> commandWith(const std::vector<std::string>& options) {
        std::vector<std::string> words{"trace", "k.cu", "--grid", "2,2", "--block", "4", "--arg", "out=zeros(20)"};
        words.insert(words.end(), options.begin(), options.end());
        return words;
    }

private Q_SLOTS:
    void initTestCase() {
        m_box.write("k.cu", R"(struct Pair { int low; float high; };
__global__ void k(float* out) {
    int i = (blockIdx.y * 2 + blockIdx.x) * 4 + threadIdx.x;
    Pair p{i, i + 0.5f};
    out[i] = p.low + p.high;
})");
    }

    void anElementGivesItsWritersPath() {
        const json trace = kpadReport(m_box, commandWith({"--element", "out[13]"}))["trace"];
        QCOMPARE(trace["block"].dump() + trace["thread"].dump(), "[1,1,0][1,0,0]");
        const json& writer = trace["steps"].at(trace["writer"].get<std::size_t>());
        QCOMPARE(writer["line"].get<int>(), 5);
        QCOMPARE(writer["writes"].dump(), R"({"out[13]":26.5})");
        QCOMPARE(trace["steps"][2]["values"].dump(), R"({"p.high":13.5,"p.low":13})");
    }

    void aThreadIsPrintedBesideItsLines() {
        const std::string text = m_box.kpad(commandWith({"--thread", "2", "--in-block", "0,1"})).output;
        KP_CONTAINS(text, "The path of thread 2 of block (0, 1)");
        KP_CONTAINS(text, "  p.low = 10, p.high = 10.5\n");
    }

    void whatCannotBeTracedIsNamed() {
        KP_CONTAINS(kpadReport(m_box, commandWith({"--element", "out[17]"}), 1)["error"].get<std::string>(),
                    "No thread wrote out[17]");
        KP_CONTAINS(kpadReport(m_box, commandWith({"--thread", "4"}), 2)["error"].get<std::string>(),
                    "There is no thread (4, 0, 0)");
        KP_CONTAINS(kpadReport(m_box, commandWith({"--thread", "-1"}), 2)["error"].get<std::string>(), "--thread");
    }
};

KP_TEST(TraceCommandTest)
#include "trace_command_test.moc"
