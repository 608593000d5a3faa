#include "core/base/limits.h"
#include "tests/gpu/either_device_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class ExecTest : public EitherDeviceTest {
    Q_OBJECT

    static std::string program(const char* name) { return repositoryFile(fs::path("tests/gpu/programs") / name); }

    json exec(const std::vector<std::string>& options = {}, int status = 0) {
        return report("exec", "k.cu", options, status);
    }

private Q_SLOTS:
    void initTestCase() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which this machine lacks.");
    }

    void aTextbookProgramPrintsWhatTheBookSays() {
        const json result = report("exec", program("vector_add.cu").c_str(), {}, 0);
        QCOMPARE(result["output"].get<std::string>(), "c[49999] = 149997.0\nLargest error: 0\n");
        QVERIFY(result["exit_code"] == 0 && result["findings"].empty() && result["diagnostics"].empty());
        if (isSimulated()) {
            const json launch{{"kernel", "vectorAdd"},
                              {"file", program("vector_add.cu")},
                              {"line", 30},
                              {"grid", {196, 1, 1}},
                              {"block", {256, 1, 1}}};
            QCOMPARE(result["launches"].dump(), json::array({launch}).dump());
        }
    }

    void theRuntimeAnswersAsAGpuDid() {
        if (findToolkit().required().version.major < 13)
            QSKIP("The recording is of CUDA 13, whose errors for a bad launch differ from those before.");
        const json result = report("exec", program("runtime_errors.cu").c_str(), {}, isSimulated() ? 1 : 0);
        QCOMPARE(result["output"].get<std::string>(), readFile(program("runtime_errors.txt"), limits::sourceBytes));
    }

    void takesSourcesArgumentsInputAndFilesAsAShellWould() {
        box().write(
            "a $b/é.cu",
            "__global__ void k() { printf(\"%d\\n\", N); }\nvoid go() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }");
        box().write("main.cpp", R"(#include <cstdio>
            void go();
            int main(int, char** argv) {
                go();
                std::fputs(argv[1], std::fopen("made.txt", "w"));
                std::putchar(std::getchar());
                return 3;
            })");
        const ProcessOutcome outcome = box().run(
            {"sh", "-c",
             R"(echo z | "$0" exec main.cpp 'a $b/é.cu' -D N=7 --option=--pre-include=stdio.h --device "$1" -- --json)",
             kpadPath(), isSimulated() ? "cpu" : "gpu"});
        KP_CONTAINS(outcome.errors, "exited with status 3");
        QCOMPARE(outcome.output + box().read("made.txt"), "7\nz--json");
        QCOMPARE(outcome.status, 1);
    }

    void mistakesAreFindingsOnTheirLines() {
        if (!isSimulated())
            QSKIP("Only the simulator watches a program.");
        setSource(R"(__global__ void k(int* x) { x[threadIdx.x] = 1; }
            __global__ void race(int* x) { x[0] = threadIdx.x; }
            int main() {
                int* values;
                cudaMalloc(&values, 8 * sizeof(int));
                k<<<1, 9>>>(values);
                race<<<1, 64>>>(values);
                k<<<1, 2000>>>(values);
                return *values;
            })");
        const json result = exec({"--check"}, 1);
        const json& findings = result["findings"];
        QCOMPARE(findings.size(), 3U);
        KP_CONTAINS(findings[0]["message"], "values[8], but values has 8 elements");
        QVERIFY(findings[0]["line"] == 1 && findings[1]["kind"] == "race" && findings[2]["line"] == 8);
        KP_CONTAINS(findings[2]["message"], "It has 2000 threads");
        KP_CONTAINS(result["error"], "ended with a signal");
    }

    void saysWhyAProgramDoesNotRun() {
        if (!isSimulated())
            QSKIP("The build is the same for a GPU, whose runtime lacks nothing.");
        setSource("int main() { cudaStream_t stream; cudaStreamCreate(&stream); }");
        KP_CONTAINS(exec({}, 2)["error"], "has no cudaStreamCreate");
        setSource("\nint main() { return absent; }");
        QVERIFY(exec({}, 1)["diagnostics"].at(0)["line"] == 2);
        setSource("__global__ void k() {}");
        KP_CONTAINS(exec({}, 1)["diagnostics"].dump(), "main");
        KP_CONTAINS(report("exec", "absent.cu", {}, 2)["error"], "absent.cu");
    }
};

KP_TEST(ExecTest)
#include "exec_test.moc"
