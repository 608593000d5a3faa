#include "core/cache/entry.h"
#include "tests/gpu/whole_program_test.h"
#include "tests/support/sample_binaries.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class ExecTest : public WholeProgramTest {
    Q_OBJECT

    static std::string outputOf(const json& report) { return report["output"]; }

private Q_SLOTS:
    void aTextbookProgramPrintsWhatTheBookSays() {
        const json result = exec({}, 0, program("vector_add.cu"));
        QCOMPARE(outputOf(result), "c[49999] = 149997.0\nLargest error: 0\n");
        QVERIFY(result["exit_code"] == 0 && result["findings"].empty() && result["diagnostics"].empty());
        QCOMPARE(result["launches"].size(), 1U);
        json launch = result["launches"][0];
        QCOMPARE(launch["time_us"].is_null(), isSimulated());
        launch.erase("time_us");
        const json expected{{"kernel", "vectorAdd"},
                            {"file", program("vector_add.cu")},
                            {"line", 30},
                            {"grid", {196, 1, 1}},
                            {"block", {256, 1, 1}},
                            {"shared_bytes", 0},
                            {"predicted_us", nullptr}};
        QCOMPARE(launch.dump(), expected.dump());
        const json& copy = result["copies"].at(2);
        QVERIFY(copy["kind"] == "device-to-host" && copy["bytes"] == 200'000 && copy["line"] == 31);
    }

    void takesSourcesArgumentsInputAndFilesAsAShellWould() {
        box().write("a $b/é.cu", "__global__ void k() { printf(\"%d\\n\", N); }\n"
                                 "void go() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }");
        box().write("three.c", "int three(void) { int new = 3; return new; }");
        box().write("main.cpp", R"(#include <cstdio>
            void go();
            extern "C" int three();
            int main(int, char** argv) {
                go();
                std::fputs(argv[1], std::fopen("made.txt", "w"));
                int threads = 0;
                #pragma omp parallel num_threads(4) reduction(+ : threads)
                ++threads;
                std::printf("%c %s %d", std::getchar(), argv[0], threads);
                return three();
            })");
        const char* script = R"(echo z | "$0" exec main.cpp 'a $b/é.cu' three.c -D N=7 --option=--pre-include=stdio.h )"
                             R"(--device "$1" -- --json)";
        const ProcessOutcome outcome =
            box().run({"sh", "-c", script, kpadPath(), isSimulated() ? "cpu" : "gpu"}, {sharedCacheVariable()});
        KP_CONTAINS(outcome.errors, "exited with status 3");
        QCOMPARE(outcome.output + box().read("made.txt"), "7\nz ./main 4--json");
        QCOMPARE(outcome.status, 1);
    }

    void isCachedUntilAHeaderChangesOrIsShadowed() {
        box().write("include/value.h", "#define VALUE 1");
        setSource("#include <stdio.h>\n#include \"value.h\"\nint main() { printf(\"%d\", VALUE); }");
        const auto run = [&] {
            const json result = exec({"-I", "include"});
            return outputOf(result) + (result["cached"] == true ? " cached" : "");
        };
        QCOMPARE(run(), "1");
        QCOMPARE(run(), "1 cached");
        box().write("include/value.h", "#define VALUE 2");
        QCOMPARE(run(), "2");
        box().write("value.h", "#define VALUE 3");
        QCOMPARE(run(), "3");
    }

    void isCachedUntilItsLibraryChangesOrItsEntryIsUnreadable() {
        const auto makeLibrary = [&](int value) {
            box().write("value.c", fmt::format("int value(void) {{ return {}; }}", value));
            box().run({"sh", "-c", "gcc -c value.c && ar rcs libvalue.a value.o"});
        };
        const auto run = [&] {
            const json result = exec({"--option=-L.", "--option=-lvalue"}, 0, "main.c");
            return outputOf(result) + (result["cached"] == true ? " cached" : "");
        };
        const fs::path source =
            box().write("main.c", "#include <stdio.h>\nint value(void);\nint main() { printf(\"%d\", value()); }");
        makeLibrary(1);
        QCOMPARE(run(), "1");
        QCOMPARE(run(), "1 cached");
        makeLibrary(2);
        QCOMPARE(run(), "2");

        const std::string variable = sharedCacheVariable();
        for (const auto& file : fs::recursive_directory_iterator(variable.substr(variable.find('=') + 1))) {
            if (file.path().extension() != ".kpe")
                continue;
            if (const EntryHead head = readEntry(file).head; head.summary.source.path == source)
                writeFileAtomically(file, encodeEntry({head, Bytes{0xff}}));
        }
        QCOMPARE(run(), "2");
        QCOMPARE(run(), "2 cached");
    }

    void aProgramFromAnOlderBookBuildsWithNotes() {
        box().write("book/common/book.h", "#include <stdio.h>\n#define HERE __FILE__");
        const fs::path source = box().write("book/chapter/k.cu", R"(#include <book.h>
            __global__ void k() { printf("%d ", __shfl_xor(int(threadIdx.x), 1) + __popc(__ballot(1))); }
            int main() {
                cudaDeviceProp properties;
                cudaGetDeviceProperties(&properties, 0);
                k<<<1, 2>>>();
                cudaThreadSynchronize();
                printf("%d %s", properties.clockRate > 0, HERE);
            })");
        const json result = exec({}, 0, source);
        QCOMPARE(outputOf(result), "3 2 1 " + source.string());
        KP_CONTAINS(result["diagnostics"].dump(), "book.h was found in");
        if (findToolkit().required().version.major >= 13)
            KP_CONTAINS(result["diagnostics"].dump(), "no longer has cudaThreadSynchronize");
    }

    void linksDeviceCodeOfSeveralSources() {
        box().write("part.cu", "__device__ int factor = 3;\n__device__ int scale(int x) { return x * factor; }");
        setSource(R"(#include <stdio.h>
            extern __device__ int factor;
            __device__ int scale(int x);
            __global__ void k() { printf("%d", scale(factor)); }
            int main() {
                const int five = 5;
                cudaMemcpyToSymbol(factor, &five, sizeof five);
                k<<<1, 1>>>();
                cudaDeviceSynchronize();
            })");
        QCOMPARE(outputOf(exec({"part.cu", "--option=--default-stream=per-thread"})), "25");
    }

    void checksAndProfilesEveryLaunch() {
        if (!isSimulated())
            QSKIP("Only the simulator checks and counts.");
        setSource(R"(__constant__ int reach;
            __global__ void race(int* x) { x[0] = threadIdx.x; }
            __global__ void unused(int* x) {
                __shared__ int tile[4];
                const int value = tile[reach];
                x[1] += 1;
            }
            int main() {
                int *values, four = 4, result[2];
                cudaMalloc(&values, 8);
                cudaMemset(values, 0, 8);
                cudaMemcpyToSymbol(reach, &four, 4);
                for (int threads : {1, 64})
                    race<<<1, threads>>>(values);
                unused<<<1, 1>>>(values);
                cudaMemcpy(result, values, 8, cudaMemcpyDeviceToHost);
                return result[1] - 1;
            })");
        const json result = exec({"--check", "--profile"}, 1);
        // Only the unoptimised build has the read, and its run leaves no trace.
        QCOMPARE(placesOf(result), "race 2/2, out-of-bounds 5");
        QVERIFY(result["exit_code"] == 0);
        KP_CONTAINS(result["error"], "That was launch 2, of race on line 14.");
        QCOMPARE(result["profile"]["global_store_requests"].get<int>(), 4);
    }

    void saysWhichLinesNoLaunchRan() {
        if (!isSimulated())
            QSKIP("Only the simulator checks.");
        setSource(R"(__global__ void k(int* x, int round) {
                if (round == 9 && blockIdx.x == 1)
                    *x = 1;
                if (round == 99)
                    *x = 2;
            }
            int main() {
                int* x;
                cudaMalloc(&x, 4);
                for (int round = 0; round < 12; ++round) k<<<3, 1>>>(x, round);
            })");
        const json lines = exec({"--check"})["lines_not_run"];
        QVERIFY2(lines.size() == 1 && lines[0]["line"] == 5, lines.dump().c_str());
    }

    void eventsGivePredictedTimes() {
        if (!isSimulated())
            QSKIP("A GPU measures them.");
        KP_SKIP_WITHOUT_NVDISASM();
        const json report = exec({}, 0, repositoryFile("tests/samples/timed/events.cu"));
        KP_CONTAINS(report["diagnostics"].dump(), "predicted for the H100, not measured");
        const auto rowsOf = [](const std::string& table) {
            return QString::fromStdString(table).trimmed().split('\n');
        };
        const QStringList real = rowsOf(readFile(repositoryFile("tests/samples/timed/events.tsv"), 4096));
        const QStringList predicted = rowsOf(outputOf(report));
        QCOMPARE(predicted.size(), real.size());
        for (qsizetype row = 0; row < real.size(); ++row) {
            // A busy machine adds its own delays to the host's work, so only too short a time is always wrong.
            const double truth = real[row].section('\t', 1).toDouble();
            QVERIFY2(predicted[row].section('\t', 1).toDouble() > 0.7 * truth - 1, qPrintable(predicted[row]));
        }
        const json& launch = report["launches"].back();
        QVERIFY(launch["time_us"].is_null() && launch["predicted_us"] > 1 && launch["predicted_us"] < 20);
    }

    void hasTheLimitsOfTheChosenGpu() {
        if (!isSimulated())
            QSKIP("Only the simulator stands for another GPU.");
        setSource(R"(#include <stdio.h>
            __global__ void k() { extern __shared__ int tile[]; tile[0] = 0; printf("%d ", ARCH); }
            int main() {
                cudaDeviceProp p;
                cudaGetDeviceProperties(&p, 0);
                k<<<1, 1, 4>>>();
                cudaDeviceSynchronize();
                printf("%s, %d SMs, %d", p.name, p.multiProcessorCount,
                       cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 70000));
            })");
        box().write("arch.h", "#ifdef __CUDA_ARCH__\n#define ARCH __CUDA_ARCH__\n#else\n#define ARCH 0\n#endif");
        const std::vector<std::string> header{"--option=--pre-include=arch.h"};
        QCOMPARE(outputOf(exec(with(header, {"--gpu", "T4"}))), "750 Kernelpad simulator as T4, 40 SMs, 1");
        QCOMPARE(outputOf(exec(with(header, {"--arch", "sm_86"}))), "860 Kernelpad simulator as RTX 3060, 28 SMs, 0");
        KP_CONTAINS(exec({"--gpu", "t4", "--arch", "sm_90"}, 2)["error"], "cannot run on the T4");
        KP_CONTAINS(exec({"--gpu", "voodoo"}, 2)["error"], "h100, h200");
    }

    void runsOnARemoteDevice() {
        kpadReport(box(), {"device", "add", "lab", "--command", kpadPath().string() + " worker"});
        const auto run = [&](const char* name, int status) {
            return kpadReport(box(), {"exec", program(name), "--device", isSimulated() ? "lab:cpu" : "lab:0"}, status,
                              {sharedCacheVariable()});
        };
        const json result = run("vector_add.cu", 0);
        QCOMPARE(outputOf(result), "c[49999] = 149997.0\nLargest error: 0\n");
        QVERIFY(result["host"] == "lab" && result["launches"][0]["line"] == 30);
        if (findToolkit().required().version.major >= 13)
            KP_CONTAINS(run("managed.cu", 2)["error"], "managed memory");
    }

    void aHangEndsAtTheTimeOut() {
        setSource("#include <unistd.h>\nint main() { sleep(15); }");
        QCOMPARE(placesOf(exec({"--timeout", "0.2"}, 1)), "timeout 0");
    }

    void anInterruptedRunKeepsItsFindings() {
        if (!isSimulated())
            QSKIP("Only the simulator's runtime sees this mistake.");
        setSource(R"(#include <csignal>
            #include <cstdlib>
            #include <unistd.h>
            int main() {
                cudaMemset(nullptr, 0, 4);
                kill(std::atoi(std::getenv("KPAD")), SIGINT);
                sleep(15);
            })");
        const ProcessOutcome outcome = box().run(
            {"sh", "-c", R"(KPAD=$$ exec "$0" exec k.cu --device cpu --json)", kpadPath()}, {sharedCacheVariable()});
        QCOMPARE(outcome.status, 130);
        QCOMPARE(placesOf(json::parse(outcome.output)), "bad-copy 5");
    }

    void saysWhyAProgramDoesNotRun() {
        if (!isSimulated())
            QSKIP("The build is the same for a GPU, whose runtime lacks nothing.");
        setSource("#include <stdio.h>\nint main() { puts(\"before\");\ncudaIpcGetMemHandle(nullptr, nullptr); }");
        const json refused = exec({}, 2);
        QCOMPARE(placesOf(refused) + outputOf(refused), "unsupported 3before\n");
        KP_CONTAINS(refused["error"], "needs cudaIpcGetMemHandle");
        setSource("\nint main() { return absent; }");
        QVERIFY(exec({}, 1)["diagnostics"].at(0)["line"] == 2);
        box().write("beside.cu", "int absent() { return 0; }");
        box().write("another_program.cu", "int absent() { return 0; }\nint main() {}");
        setSource("int absent();\n\nint main() { return absent(); }");
        const json unlinked = exec({}, 1)["diagnostics"].at(0);
        QVERIFY(unlinked["line"] == 3);
        KP_CONTAINS(unlinked["message"], "absent() is defined in none");
        KP_CONTAINS(unlinked["message"], "which may be beside.cu.");
        setSource("__device__ int absent();\n__global__ void k() { absent(); }\nint main() { k<<<1, 1>>>(); }");
        KP_CONTAINS(exec({}, 1)["diagnostics"].dump(), "absent() is defined in none");
        setSource("__global__ void k() {}");
        KP_CONTAINS(exec({}, 1)["diagnostics"].dump(), "has no main()");
        KP_CONTAINS(exec({}, 2, "absent.cu")["error"], "absent.cu");
    }

    void runPointsToExec() {
        KP_CONTAINS(run({}, 0, program("vector_add.cu").c_str())["diagnostics"].dump(), "kpad exec");
    }
};

KP_TEST(ExecTest)
#include "exec_test.moc"
