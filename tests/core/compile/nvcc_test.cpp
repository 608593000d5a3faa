#include "core/base/tool_run.h"
#include "tests/core/base/scoped_variable.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <future>

using namespace kp;
using namespace kp::test;

namespace {

struct NvccBench : Workbench {
    explicit NvccBench(std::string source) : Workbench(std::move(source)) {
        request.options.compiler = CompilerKind::Nvcc;
    }
};

} // namespace

#define SKIP_WITHOUT_NVCC()                                                                                            \
    if (!findToolkit().hasNvcc())                                                                                      \
    QSKIP("This test needs nvcc, which comes with the CUDA Toolkit.")

class NvccTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void buildsWhatNvrtcCannot() {
        SKIP_WITHOUT_NVCC();
        Workbench bench("#include <thrust/sort.h>\n#include <thrust/execution_policy.h>\n"
                        "__global__ void order(int* keys, int n) { thrust::sort(thrust::seq, keys, keys + n); }");
        const BuildResult refused = bench.build();
        QVERIFY(refused.report.needsNvcc);
        KP_CONTAINS(summaryOf(refused), "--compiler nvcc");
        bench.request.options.compiler = CompilerKind::Nvcc;
        const BuildResult result = bench.build();
        KP_CONTAINS(summaryOf(result), "order");
        QVERIFY(result.build->compiler.starts_with("nvcc 1"));
        QVERIFY(result.build->headers.empty());
        const Kernel kernel = bench.kernel("order");
        QCOMPARE(signatureOf(kernel), "order(int* keys, int n)");
        QVERIFY(kernel.resources->registers > 0);
    }

    void isNotSuggestedForAMistake() {
        QVERIFY(!Workbench("#include <iostream>\n__global__ void k() { std::cout << 1; }").build().report.needsNvcc);
        QVERIFY(!Workbench("#include <thrust/sort.h>\n__global__ void k() { nope(); }").build().report.needsNvcc);
    }

    void takesInstancesDefinesAndLaunches() {
        SKIP_WITHOUT_NVCC();
        NvccBench bench(
            "#include <torch/extension.h>\ntemplate <class U, int N> __global__ void fill(U* x) { *x = N; }\n"
            "torch::Tensor run() { fill<T, 2><<<3, 32>>>(nullptr); }");
        bench.request.options.defines = {{"T", "float"}};
        bench.request.options.instances = {"fill<int,1>"};
        QCOMPARE(summaryOf(bench.build()), "fill<float, 2>; fill<int, 1>");
        QVERIFY(bench.kernel("fill<int,1>").instanceNames == std::vector<std::string>{"fill<int,1>"});
        QCOMPARE(bench.kernel("fill<float,2>").site->gridSides[0].text, "3");
        bench.request.options.instances = {"fill<3>"};
        KP_CONTAINS(summaryOf(bench.build()), "cannot instantiate 'fill<3>'");
    }

    void reportsMistakesAsTheUserWroteThem() {
        SKIP_WITHOUT_NVCC();
        NvccBench bench("\n__global__ void k(int* x) { *x = nope; }");
        const Diagnostic error = bench.build().diagnostics.at(0);
        QCOMPARE(bench.compiler.compiles, 1);
        QCOMPARE(fmt::format("{}:{}:{} {}", error.file, error.line, error.column, error.excerpt),
                 bench.request.sourcePath.string() + ":2:34 __global__ void k(int* x) { *x = nope; }");
        bench.request.source = "\n\n#error not yet";
        KP_CONTAINS(summaryOf(bench.build()), "3: #error not yet");
        bench.request.source = "__global__ void k() {\nasm(\"nonsense;\"); }";
        KP_CONTAINS(summaryOf(bench.build()), "2: ");
        bench.request.options.extraOptions = {"--no-such-option"};
        KP_REFUSES(bench.build(), "nvcc refused to compile: Unknown option '--no-such-option'");
    }

    void neverServesAWrongBinary() {
        SKIP_WITHOUT_NVCC();
        NvccBench bench(markedSource(
            "#include \"outer.h\"\n#if __has_include(\"extra.h\")\n#undef VALUE\n#define VALUE 9\n#endif"));
        bench.request.options.includeFolders = {bench.sandbox.folder() / "first", bench.sandbox.folder() / "second"};
        bench.sandbox.write("outer.h", "#include <value.h>\n");
        const fs::path value = bench.sandbox.write("second/value.h", "#define VALUE 1\n");
        const BuildResult first = bench.build();
        QCOMPARE(outcomeOf(first), "miss 1");
        QVERIFY((first.build->headers == std::vector{bench.sandbox.folder() / "outer.h", value}));
        bench.restart();
        QCOMPARE(outcomeOf(bench.build()), "hit 1");
        bench.request.unsavedHeaders = {{value, "#define VALUE 2\n"}};
        QCOMPARE(outcomeOf(bench.build()), "miss 2");
        QCOMPARE(bench.sandbox.read("second/value.h"), "#define VALUE 1\n");
        bench.sandbox.write("first/value.h", "#define VALUE 3\n");
        QCOMPARE(outcomeOf(bench.build()), "miss 3");
        bench.sandbox.write("extra.h", "");
        QCOMPARE(outcomeOf(bench.build()), "miss 9");
        bench.request.options.compiler = CompilerKind::Nvrtc;
        const BuildResult other = bench.build();
        QCOMPARE(outcomeOf(other), "miss 9");
        KP_CONTAINS(join(other.missReasons, "; "), " -> NVRTC ");
    }

    void seesANewHeaderHoweverItsIncludeIsSpelled() {
        SKIP_WITHOUT_NVCC();
        for (const char* include : {"#include /* c */ \"w.h\"", "#define WHICH \"w.h\"\n#include WHICH"}) {
            NvccBench bench(markedSource(include));
            bench.request.options.includeFolders = {bench.sandbox.write("far/w.h", "#define VALUE 1\n").parent_path()};
            QCOMPARE(outcomeOf(bench.build()), "miss 1");
            QCOMPARE(outcomeOf(bench.build()), "hit 1");
            bench.sandbox.write("w.h", "#define VALUE 2\n");
            QCOMPARE(outcomeOf(bench.build()), "miss 2");
        }
    }

    void seesWhatOptionsAndTheEnvironmentName() {
        SKIP_WITHOUT_NVCC();
        NvccBench bench(markedSource("#include <w.h>\n#define VALUE (W + EXTRA)"));
        bench.request.target.isPtx = true;
        bench.request.options.extraOptions = {"--options-file=flags", "-isystem=absent", "-isystem=linked"};
        bench.sandbox.write("flags", "-DEXTRA=10");
        const fs::path link = bench.sandbox.write("linked/other.h", "").parent_path() / "w.h";
        fs::create_symlink(bench.sandbox.write("1.h", "#define W 1\n"), link);
        QCOMPARE(outcomeOf(bench.build()), "miss 11");
        QCOMPARE(outcomeOf(bench.build()), "hit 11");
        bench.sandbox.write("flags", "-DEXTRA=20");
        QCOMPARE(outcomeOf(bench.build()), "miss 21");
        fs::remove(link);
        fs::create_symlink(bench.sandbox.write("2.h", "#define W 2\n"), link);
        QCOMPARE(outcomeOf(bench.build()), "miss 22");
        bench.sandbox.write("absent/w.h", "#define W 3\n");
        QCOMPARE(outcomeOf(bench.build()), "miss 23");
        const ScopedVariable path("CPATH", bench.sandbox.write("named/w.h", "#define W 4\n").parent_path().c_str());
        const BuildResult named = bench.build();
        QCOMPARE(outcomeOf(named), "miss 24");
        KP_CONTAINS(join(named.missReasons, "; "), "CPATH=");
    }

    void keepsNoBuildThatItCannotTrack() {
        SKIP_WITHOUT_NVCC();
        NvccBench bench(markedSource("#define JOIN(a, b) a##b\n#define VALUE sizeof JOIN(__TI, ME__)"));
        bench.request.options.isDebug = true; // That takes one compile, not two.
        KP_CONTAINS(bench.build().whyNotStored, "__TIME__");
        bench.request.source = markedSource("#define VALUE 1");
        const fs::path hidden = bench.sandbox.write("g++", "#!/bin/sh\nLD_PRELOAD= exec g++ \"$@\"\n");
        fs::permissions(hidden, fs::perms::owner_all);
        bench.request.options.extraOptions = {"-ccbin=" + hidden.string()};
        KP_CONTAINS(bench.build().whyNotStored, "could not see which files nvcc read");
    }

    void keepsTheUsersTextFromTheShell() {
        SKIP_WITHOUT_NVCC();
        const std::string odd = "é \"a\" $(touch ran) `touch ran`, 'b'";
        NvccBench bench(markedSource("#include \"near.h\"\n#include <far.h>"));
        bench.request.sourcePath = bench.sandbox.folder() / odd / (odd + ".cu");
        bench.request.options.includeFolders = {
            bench.sandbox.write(odd + "2/far.h", "#define VALUE NEAR + 1\n").parent_path()};
        bench.sandbox.write(odd + "/near.h", "#define NEAR 4\n");
        bench.request.workingFolder = bench.request.sourcePath.parent_path();
        bench.request.options.defines = {{"_NOTE", "\"$(touch ran)\""}};
        const BuildResult result = bench.build();
        QCOMPARE(outcomeOf(result), "miss 5");
        QCOMPARE(result.build->headers.size(), 2U);
        QVERIFY(!contains(result.build->ptx, "kernelpad-nvcc-"));
        QVERIFY(!fs::exists(bench.request.workingFolder / "ran"));
    }

    void letsNoProjectNameAProgram() {
        for (const char* option :
             {"-ccbin=evil", "--compiler-bindir=.", "-Xcompiler=-wrapper,evil", "-Xcompiler -fplugin=x", "--run",
              "--options-file=x", "-optf=x", "-Xptxas=--options-file=x", "-Xlinker=x", "--keep", "-o=x", "-std=$(evil)",
              "-DX=`evil`", "-DX=a;evil", "--archiver-binary=x", "-include=x", "-Xcicc=x"})
            QVERIFY2(!isHarmlessOption(option), option);
        for (const char* option : {"--expt-relaxed-constexpr", "-O3", "-Xptxas -O1", "--extended-lambda"})
            QVERIFY2(isHarmlessOption(option), option);
    }

    void saysHowToGetIt() {
        NvccBench bench("");
        bench.toolkit.nvcc.reset();
        bench.restart();
        KP_REFUSES(bench.build(), "nvcc was not found");
    }

    void aStopEndsTheProgramsThatItStarted() {
        const Sandbox box;
        std::stop_source stop;
        auto running = std::async(std::launch::async, [&] {
            return errorOf([&] {
                runTool({"sh", "-c", "sleep 100 & echo $! > id.new; mv id.new id; wait"},
                        {box.folder(), {}, stop.get_token()});
            });
        });
        QTRY_VERIFY(fs::exists(box.folder() / "id"));
        const fs::path program = fs::path("/proc") / trim(box.read("id")) / "exe";
        QVERIFY(fs::exists(program));
        stop.request_stop();
        QCOMPARE(running.get(), std::string(cancelled().what()));
        std::error_code gone;
        QTRY_VERIFY(!fs::exists(program, gone));
    }
};

KP_TEST(NvccTest)
#include "nvcc_test.moc"
