#include "core/base/limits.h"
#include "core/base/text.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

/// Each diagnostic as "a.h:2 error", without the folder.
std::string placesOf(const BuildResult& result, const fs::path& folder) {
    std::vector<std::string> places;
    for (const Diagnostic& each : result.diagnostics)
        places.push_back(fmt::format("{}:{} {}", each.file, each.line, nameOf(each.severity)));
    return replaceAll(join(places, ", "), folder.string() + '/', "");
}

} // namespace

class CompileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void appliesEachSetting() {
        Workbench bench(markedSource("#define VALUE __CUDA_ARCH__ / 10"));
        BuildOptions& options = bench.request.options;
        bench.request.target = Target::parse("sm_86");
        QCOMPARE(outcomeOf(bench.build()), "miss 86");

        bench.request.source = markedSource("#define VALUE __cplusplus / 100 % 100");
        for (const auto& [standard, name] : enumNames(CppStandard{})) {
            options.standard = standard;
            QCOMPARE(outcomeOf(bench.build()), "miss " + std::string(name.substr(3)));
        }
        options.extraOptions = {"-std=c++14"};
        QCOMPARE(outcomeOf(bench.build()), "miss 14");

        bench.request.source = "__global__ void k(float* x) { x[0] /= x[1]; }";
        KP_CONTAINS(bench.build().build->ptx, "div.rn.f32");
        options.usesFastMath = true;
        KP_CONTAINS(bench.build().build->ptx, "div.approx.ftz.f32");
        options.isDebug = true;
        KP_CONTAINS(bench.build().build->ptx, ".target sm_86, debug");
    }

    void passesDefinesAsTheyAre() {
        Workbench bench(
            markedSource("constexpr int list[] = {LIST};\n"
                         "constexpr int sum = sizeof TEXT + list[2] * 100 + ADD(FLAG, EMPTY sizeof(TYPE));\n"
                         "static_assert(TEXT[0] == 'a' && TEXT[3] == '\"' && LETTER == 44, \"\");\n"
                         "#define VALUE sum"));
        for (const char* define : {"LIST=1,2, 3", "TEXT=\"a, \\\"b\\\"  c=d\"", "TYPE=unsigned short", "FLAG",
                                   "EMPTY=", "ADD(a,b)=((a) + (b))", "LETTER=','"})
            bench.request.options.defines.push_back(Define::parse(define));
        QCOMPARE(outcomeOf(bench.build()), "miss 315");
    }

    void takesAwkwardPathsAndEncodings() {
        Workbench bench(markedSource("#include \"en tête.h\"\n#include <b,c.h>"));
        const fs::path header = bench.sandbox.write("mes noyaux, été (2)/en tête.h", "\xEF\xBB\xBF#define TENS 10\r\n");
        const fs::path other = bench.sandbox.write("a b,c=d/b,c.h", "// caf\xE9\n#define VALUE TENS + 1");
        bench.request.sourcePath = header.parent_path() / "déjà vu, 1.cu";
        bench.request.options.includeFolders = {other.parent_path()};
        const BuildResult result = bench.build();
        QCOMPARE(outcomeOf(result), "miss 11");
        QVERIFY((result.build->headers == std::vector{header, other}));
        QCOMPARE(signatureOf(bench.kernel()), "mark(int* out)");

        bench.request.source = "\nmistake";
        QCOMPARE(bench.build().diagnostics.at(0).file, bench.request.sourcePath.string());
        bench.request.source = "\n__global__ void k() { asm volatile(\"mistake;\"); }";
        QCOMPARE(bench.build().diagnostics.at(0).file, bench.request.sourcePath.string());
    }

    void placesDiagnostics() {
        Workbench bench(
            "#include \"a.h\"\n__global__ void k() {\n    int unused;\n    f<int>();\n    missing = 1;\n}\n");
        bench.sandbox.write("a.h", "template <typename T>\n__device__ void f() { T::no(); }\n");
        const BuildResult result = bench.build();
        QVERIFY(!result.build);
        const std::string places = placesOf(result, bench.sandbox.folder());
        for (const char* place : {"main.cu:5 error", "a.h:2 error"})
            KP_CONTAINS(places, place);
        std::string text;
        for (const Diagnostic& diagnostic : result.diagnostics)
            text += formatDiagnostic(diagnostic) + '\n';
        KP_CONTAINS(text, "main.cu:5:5: error: identifier \"missing\" is undefined\n        missing = 1;\n        ^\n");
        KP_CONTAINS(text, "detected during instantiation");
    }

    void placesErrorsOfEveryStage() {
        Workbench bench;
        bench.sandbox.write("a.h", "\n\n__device__ void f() { asm volatile(\"mistake;\"); }\n");
        for (const auto& [source, place] : std::to_array<std::pair<const char*, const char*>>({
                 {"\n#include \"absent.h\"", "main.cu:2 warning"},
                 {"\n\n#error stop (1): here", "main.cu:3 error"},
                 {"#warning careful\n__global__ void k() {}", "main.cu:1 warning"},
                 {"__global__ void k(int* x) {\n*x = 1;\nasm volatile(\"mistake;\");\n*x = 2;\n}", "main.cu:3 error"},
                 {"#include \"a.h\"\n__global__ void k() { f(); }", "a.h:3 error"},
             })) {
            bench.request.source = source;
            KP_CONTAINS(placesOf(bench.build(), bench.sandbox.folder()), place);
        }
        bench.request.source = "__global__ void big(int* x) { __shared__ int t[99999]; t[*x] = 1; *x = t[x[1]]; }";
        KP_CONTAINS(bench.build().diagnostics.at(0).message, "'big(int*)' uses too much shared data");
    }

    void keepsErrorsAfterAFloodOfWarnings() {
        const std::string warnings =
            replaceAll(std::string(limits::diagnostics + 9, '.'), ".", "a.cu(1): warning: w\n");
        const auto diagnostics = parseDiagnostics(warnings + "a.cu(2): error: e\n");
        QCOMPARE(diagnostics.size(), limits::diagnostics + 1);
        QCOMPARE(formatDiagnostic(diagnostics.back()), "a.cu:2: error: e");
    }

    void stopsWhenAskedAndThenWorks() {
        Workbench bench(markedSource("#define VALUE 1"));
        std::stop_source stop;
        bench.compiler.beforeCompile = [&] { stop.request_stop(); };
        KP_REFUSES(bench.build(stop.get_token()), cancelled().what());
        QCOMPARE(outcomeOf(bench.build()), "miss 1");
    }

    void refusesWhatIsBeyondALimit() {
        Workbench bench(std::string(limits::sourceBytes + 1, ' '));
        KP_REFUSES(bench.build(), "limit of 16 MiB");

        bench.request.source = "#include \"a.h\"";
        fs::resize_file(bench.sandbox.write("a.h", ""), limits::sourceBytes + 1);
        KP_REFUSES(bench.build(), "limit of 16 MiB");
        bench.sandbox.write("a.h", std::string(100, '\0'));
        KP_REFUSES(bench.build(), "a.h is not a text file");
        bench.sandbox.write("a.h", "#include \"a.h\"\n");
        KP_CONTAINS(bench.build().diagnostics.at(0).message, "includes itself");

        // One file by many paths counts as many.
        const auto includeByManyPaths = [&](std::size_t count) {
            bench.request.source.clear();
            for (std::size_t index = 0; index < count; ++index) {
                const std::string path = replaceAll(replaceAll(fmt::format("{:b}", index), "0", "x/../"), "1", "y/../");
                bench.request.source += fmt::format("#if __has_include(\"{}a.h\")\n#endif\n", path);
            }
            bench.compiler.compile(bench.request, {});
        };
        fs::create_directory(bench.sandbox.folder() / "x");
        fs::create_directory(bench.sandbox.folder() / "y");
        KP_REFUSES(includeByManyPaths(limits::includedFiles + 1), "limit of 10,000 files");
        bench.sandbox.write("a.h", std::string(limits::sourceBytes, ' '));
        KP_REFUSES(includeByManyPaths(17), "limit of 256 MiB");
    }

    void refusesBadOptions() {
        Workbench bench("__global__ void k() {}");
        for (const auto& [options, cause] : std::vector<std::pair<BuildOptions, const char*>>{
                 {{.defines = {{"1A"}}}, "not a macro name"},
                 {{.defines = {{"A", "1\n2"}}}, "one line"},
                 {{.maxRegisters = 300}, "from 16 to 255"},
                 {{.extraOptions = {"fast"}}, "not a compiler option"},
                 {{.extraOptions = {"-arch=sm_80"}}, "Choose the target"},
                 {{.extraOptions = {"--create-pch=a"}}, "precompiled header"},
                 {{.extraOptions = {"-dlto"}}, "neither a CUBIN nor PTX"},
                 {{.extraOptions = {"--no-such-option"}}, "--no-such-option"},
             }) {
            bench.request.options = options;
            KP_REFUSES(bench.build(), cause);
        }
        bench.request.options = {.extraOptions = {"-Ipch", "-Duses_pch", "-Darch=1"}};
        QVERIFY(bench.build().build);
        bench.request.target = Target::parse("sm_35");
        KP_REFUSES(bench.build(), "cannot build for sm_35. It has sm_");
    }

    void allowsOnlyOptionsThatNameNoFile() {
        for (const char* option : {"--fmad=false", "-use_fast_math", "-DN=4", "-UN", "--std=c++20", "-Xptxas=-O1",
                                   "-Xptxas -dlcm=cg", "--diag-suppress=177,550"})
            QVERIFY2(isHarmlessOption(option), option);
        for (const char* option : {"", "-D", "--time=out.csv", "--fdevice-time-trace=out", "--pre-include=a.h", "-Ia",
                                   "-Xptxas=-o=out", "-Xptxas=-v,-o,out", "-Xptxas -v -o out", "-DN=4 --time=out",
                                   "--fmad=false --time=out", "-Xptxas=--options-file=a", "--unknown"})
            QVERIFY2(!isHarmlessOption(option), option);
    }
};

KP_TEST(CompileTest)

} // namespace kp::test

#include "compile_test.moc"
