#include "core/base/limits.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

namespace {

void addRow(const char* name, const char* source, const char* expected) {
    QTest::newRow(name) << QByteArray(source) << QByteArray(expected);
}

std::string hostLinesOf(const BuildResult& result) {
    std::string text;
    for (const HostLines& lines : result.report.hostLines)
        text += fmt::format("{}:{}-{} ", fs::path(lines.file).filename().string(), lines.first, lines.last);
    return text;
}

} // namespace

class RealFilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void compilesEachKindOfProgram_data() {
        QTest::addColumn<QByteArray>("source");
        for (const fs::directory_entry& file : listFolder(repositoryFile("tests/samples/programs")))
            QTest::newRow(file.path().stem().c_str()) << QByteArray::fromStdString(readFile(file, limits::sourceBytes));
    }

    /// Each sample names its kernels on its first line.
    void compilesEachKindOfProgram() {
        QFETCH(QByteArray, source);
        const BuildResult result = Workbench(source.toStdString()).build();
        QCOMPARE("// Kernels: " + summaryOf(result), source.left(source.indexOf('\n')).toStdString());
        for (const Diagnostic& each : result.diagnostics)
            QVERIFY2(each.severity == Severity::Note, each.message.c_str());
    }

    void reportsMistakesOnTheirLines_data() {
        QTest::addColumn<QByteArray>("source");
        QTest::addColumn<QByteArray>("error");
        addRow("in a kernel", "int main() {\n}\n__global__ void k(int* x) {\n*x = nope; }", "4: identifier \"nope\"");
        addRow("in an unused device function", "int main() {}\n__device__ int f() {\nreturn nope; }",
               "3: identifier \"nope\"");
        addRow("in a helper", "int f() {\nreturn nope; }\n__global__ void k(int* x) { *x = f(); }",
               "2: identifier \"nope\"");
        addRow("in an inline helper", "inline int f() {\nreturn nope; }\n__global__ void k(int* x) { *x = f(); }",
               "2: identifier \"nope\"");
        addRow(
            "in a specialisation",
            "int main() {}\ntemplate <class T> struct S { enum { n = 1 }; };\ntemplate <> struct S<int> { nope n; };\n"
            "__global__ void k(int* x) { *x = S<int>::n; }",
            "3: identifier \"nope\"");
        addRow("a failed assertion", "int main() {}\n#define N 3\nstatic_assert(N % 2 == 0);",
               "3: static assertion failed");
        addRow("a brace too many", "int main() {}\n__global__ void k(int* x) { *x = 1; }\nx[1] = 2;\n}",
               "4: expected a declaration");
        addRow("a host variable that hides another",
               "__device__ int v;\nnamespace a { int v;\n__global__ void j(int v) { printf(\"%d\", v); }\n__global__ "
               "void k(int* x) { *x = v; } }",
               "4: identifier \"v\" is undefined ['v' is a host variable (main.cu:2)");
        addRow("in a file whose lines end in CR", "#include <cstdio>\r__global__ void k() {\rnope(); }\r",
               "3: identifier \"nope\"");
        addRow("a stray word", "#include <cstdio>\nint main() {}\nmistake", "3: ");
        addRow("a misspelt __global__", "int main() {}\n_global_ void k(int* x) { x[threadIdx.x] = 1; }", "2: ");
        addRow("a host variable", "int count = 5;\n__global__ void k(int* x) {\n*x = count; }",
               "3: identifier \"count\" is undefined ['count' is a host variable (main.cu:1)");
        addRow("a pointer to constants", "const char* name = \"a\";\n__global__ void k(char* x) { *x = *name; }",
               "'name' is a host variable");
        addRow("a variable that looks like a function",
               "const int n = 5;\nint count(n);\n__global__ void k(int* x) { *x = count; }", "3: identifier \"count\"");
        addRow("a variable after its struct", "struct S { int n; } state;\n__global__ void k(S* x) { *x = state; }",
               "2: identifier \"state\"");
        addRow("a static member",
               "int main() {}\nstruct S { static inline int n = 1; };\n__global__ void k(int* x) { *x = S::n; }",
               "3: ");
        addRow("a host overload that is the better match",
               "__host__ int f(float) { return 1; }\n__device__ int f(double) { return 2; }\n__global__ void k(int* x) "
               "{\n*x = f(1.f); }",
               "4: device code calls the host function 'f' ['f' (main.cu:1) is host code: it is marked __host__.]");
    }

    void reportsMistakesOnTheirLines() {
        QFETCH(QByteArray, source);
        QFETCH(QByteArray, error);
        for (const bool isPtx : {false, true}) {
            Workbench bench(source.toStdString());
            bench.request.target.isPtx = isPtx;
            const BuildResult result = bench.build();
            QVERIFY(!result.build);
            KP_CONTAINS(summaryOf(result), error.toStdString());
        }
    }

    void leavesAloneWhatNvrtcTakes() {
        Workbench bench(
            "#ifndef __CUDA_FP16_TYPES_EXIST__\n#endif\nconst int unused = 1;\nstruct Spare {};\n"
            "#ifndef __CUDACC_RTC_INT128__\n#include <stdio.h>\n#endif\n__global__ void k(int* x) { *x = 1; }");
        const BuildResult result = bench.build();
        QCOMPARE(bench.compiler.compiles, 1);
        QCOMPARE(hostLinesOf(result), "");
        QCOMPARE(result.build->ptx, bench.compiler.compile(bench.request, {}).ptx);
    }

    void givesTheCodeOfTheKernelsAlone() {
        const std::string kernel = "__global__ void k(float* x) { x[threadIdx.x] *= 2; }\n";
        Workbench bench("#include <cstdio>\n" + kernel + "int main() { k<<<1, 1>>>(0); }");
        const BuildResult program = bench.build();
        QCOMPARE(bench.compiler.compiles, 1);
        bench.request.source = '\n' + kernel;
        QCOMPARE(program.build->ptx, bench.build().build->ptx);
    }

    void tellsWhichLinesAreHostCode() {
        Workbench bench("#include <vector>\n#include \"both.h\"\n\nvoid a() {\n#if 1\n}\n#endif\n\n// b\nvoid b() {}\n"
                        "__global__ void k(int* x) { *x = one(); } void c() {\n}\n");
        bench.sandbox.write("both.h",
                            "#pragma once\nvoid report() {\n    puts(\"\");\n}\n__device__ int one() { return 1; }\n");
        const std::string expected = "main.cu:1-1 main.cu:4-6 main.cu:10-10 main.cu:12-12 both.h:2-4 ";
        QCOMPARE(hostLinesOf(bench.build()), expected);
        bench.restart();
        QCOMPARE(hostLinesOf(bench.build()), expected);
    }

    void namesAHeaderThatWasLeftOutAndNoticesItAppear() {
        Workbench bench(markedSource("#include \"tuning.h\"\n#ifndef VALUE\n#define VALUE 1\n#endif"));
        const BuildResult without = bench.build();
        QCOMPARE(outcomeOf(without), "miss 1");
        KP_CONTAINS(without.log, "main.cu:1: warning: the header 'tuning.h' was not found, and was left out");
        QCOMPARE(outcomeOf(bench.build()), "hit 1");
        bench.sandbox.write("include/tuning.h", "#define VALUE 2\n");
        const BuildResult nearby = bench.build();
        QCOMPARE(outcomeOf(nearby), "miss 2");
        KP_CONTAINS(nearby.log, "'tuning.h' was found in " + (bench.sandbox.folder() / "include").string());
        bench.sandbox.write("tuning.h", "#define VALUE 3\n");
        QCOMPARE(outcomeOf(bench.build()), "miss 3");
    }

    void cachesByTheHeadersAsTheUserWroteThem() {
        Workbench bench(markedSource("#include \"lib/../value.h\"\nint main() {}"));
        bench.sandbox.write("lib/unused.h", "");
        const auto header = [](int value) {
            return fmt::format("#include <map>\nvoid show() {{}}\nconst int VALUE = {};\n", value);
        };
        const fs::path path = bench.sandbox.write("value.h", header(1));
        const BuildResult first = bench.build();
        QCOMPARE(outcomeOf(first), "miss 1");
        QVERIFY(first.build->headers == std::vector{path});
        bench.restart();
        QCOMPARE(outcomeOf(bench.build()), "hit 1");
        bench.request.unsavedHeaders = {{path, header(2)}};
        QCOMPARE(outcomeOf(bench.build()), "miss 2");
        bench.request.unsavedHeaders.clear();
        bench.sandbox.write("value.h", header(2));
        QCOMPARE(outcomeOf(bench.build()), "hit 2");
    }

    void offersWhatIsUnknownAsFields() {
        Workbench bench("template <typename T, int N = 4> __global__ void fill(T* x) { *x = N; }\n"
                        "__global__ void k(int* x) { __shared__ int s[TILE]; s[0] = typo; *x = s[TILE - 1]; }\n"
                        "void run(void* p) { dispatch([&](auto tag) { fill<<<1, 1>>>(cast(tag, p)); }); }");
        const std::vector<OpenField> fields = bench.build().report.openFields;
        const std::string file = bench.request.sourcePath;
        QVERIFY((fields == std::vector<OpenField>{
                               {OpenFieldKind::Macro, "TILE", {}, file, 2},
                               {OpenFieldKind::TemplateArguments, "fill", {"typename T", "int N = 4"}, file, 1}}));
        bench.request.options.defines = {{"TILE", "8"}, {"typo", "0"}};
        bench.request.options.instances = {"fill<uint8_t>"};
        const BuildResult filled = bench.build();
        QCOMPARE(summaryOf(filled), "fill<unsigned char, 4>; k");
        QVERIFY(filled.report.openFields.empty());
    }

    void givesUpAnInstanceThatDoesNotCompile() {
        const BuildResult result =
            Workbench("template <class T> __global__ void a(T*) {}\ntemplate <class T> __global__ void b(T*) {}\n"
                      "int main() { struct Local {}; a<Local><<<1, 1>>>(0); b<int><<<1, 1>>>(0); }")
                .build();
        QCOMPARE(summaryOf(result), "b<int>");
        QCOMPARE(result.report.openFields.size(), 1U);
        QCOMPARE(result.report.openFields[0].name, "a");
    }

    void takesAHeadersInstancesFromItsProgram() {
        Workbench bench("#pragma once\ntemplate <int N> __global__ void k(int* x) { *x = N; }\n");
        bench.request.sourcePath = bench.sandbox.write("kernels/k.cuh", "// As last saved.\n");
        const auto program = [](int n) {
            return fmt::format("#include \"kernels/k.cuh\"\nint main() {{ k<{}><<<2, 64>>>(0); }}", n);
        };
        bench.sandbox.write("run.cu", program(3));
        const BuildResult result = bench.build();
        QCOMPARE(summaryOf(result), "k<3>");
        KP_CONTAINS(result.log, "taken from the launches in " + (bench.sandbox.folder() / "run.cu").string());
        QCOMPARE(result.build->kernels[0].site->blockSides[0].text, "64");
        bench.sandbox.write("run.cu", program(4));
        QCOMPARE(summaryOf(bench.build()), "k<4>");
        bench.sandbox.write("kernels/nearer.cu", "int main() {}");
        QCOMPARE(summaryOf(bench.build()), "k<4>");
        QCOMPARE(bench.build().cacheUse, CacheUse::Hit);
        bench.sandbox.write("kernels/nearer.cu", replaceAll(program(5), "kernels/", ""));
        QCOMPARE(summaryOf(bench.build()), "k<5>");
        bench.sandbox.write("kernels/first.cu", replaceAll(program(6), "kernels/", ""));
        QCOMPARE(summaryOf(bench.build()), "k<6>");
    }

    void warnsOfWhatCannotRun() {
        const BuildResult nested =
            Workbench("__global__ void a() {}\n__global__ void b() { a<<<1, 1>>>(); }\nint main() {}").build();
        QCOMPARE(summaryOf(nested), "a; b");
        KP_CONTAINS(nested.log, "can be inspected but not run");
    }

    void saysWhenTheScanGivesUp() {
        std::string source = "#define M0 x x\n";
        for (int level = 1; level < 30; ++level)
            source += fmt::format("#define M{0} M{1} M{1}\n", level, level - 1);
        const BuildResult result = Workbench(source + "#include <stdio.h>\nM29").build();
        QVERIFY(!result.build);
        KP_CONTAINS(result.log, "host code could not be left out. The source expands to more than the limit");
    }
};

KP_TEST(RealFilesTest)
#include "real_files_test.moc"
