#include "core/source/text_file.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

std::string branchingOn(std::string_view includes, std::string_view condition) {
    return markedSource(
        fmt::format("{}\n#if {}\n#define VALUE 1\n#else\n#define VALUE 2\n#endif", includes, condition));
}

std::string firstLineOf(const BuildResult& result) {
    const Diagnostic& first = result.diagnostics.at(0);
    return fmt::format("{}:{}: {}", fs::path(first.file).filename().string(), first.line, first.message);
}

} // namespace

/// What nvcc compiles, NVRTC compiles to the same effect, or the first line says why not.
class LikeNvccTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void takesTheBranchesThatNvccTakes() {
        std::string source =
            "#include <cfloat>\n#include <cstdint>\n#include <cuda/std/type_traits>\n#define VALUE 1\n";
        for (const char* truth :
             {"INTPTR_MAX == INT64_MAX", "INTPTR_MAX != INT32_MAX", "SIZE_MAX > 0xffffffff",
              "UINTPTR_MAX == UINT64_MAX", "__BYTE_ORDER != __BIG_ENDIAN", "__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__",
              "BYTE_ORDER == 1234", "__WORDSIZE == 64", "defined __x86_64__ || defined __aarch64__",
              "__SIZEOF_POINTER__ == 8", "LONG_MAX > INT_MAX", "INT_MIN < 0", "FLT_MANT_DIG == 24", "defined(__GNUC__)",
              "__NVCC__", "defined M_PI", "__has_include(<cstdint>)", "!defined _WIN32", "!defined __APPLE__"}) {
            // The function is there only if the scan for host code took the same branch as the compiler.
            source += fmt::format("#if {0}\nconstexpr int at{1}() {{ return 1; }}\nint host{1} = "
                                  "puts(\"\");\n#else\n#error {0}\n#endif\n",
                                  truth, source.size());
        }
        source += "__device__ constexpr int pick(long) { return 1; }\n__device__ constexpr int pick(long long) { "
                  "return 2; }\n"
                  "static_assert(pick(int64_t{}) * pick(cuda::std::intptr_t{}) * pick(INT64_MAX) * "
                  "sizeof(int_fast32_t) == 8);\n";
        Workbench bench(markedSource(source));
        QCOMPARE(outcomeOf(bench.build()), "miss 1");
        if (!findToolkit().hasNvcc())
            QSKIP("Only nvcc can confirm that those are its answers.");
        bench.request.options.compiler = CompilerKind::Nvcc;
        QVERIFY(bench.compiler.compile(bench.request, {}).succeeded);
    }

    void decidesConditionsInFilesWithoutHostCode() {
        for (const char* truth :
             {"__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__", "INT_MAX > 32767", "defined __GNUC__", "!defined FLT_MAX"})
            QCOMPARE(outcomeOf(Workbench(branchingOn("", truth)).build()), "miss 1");
        QCOMPARE(outcomeOf(Workbench(branchingOn("", "defined __CUDACC_RTC__ && !defined __NVCC__")).build()),
                 "miss 1");
        QCOMPARE(outcomeOf(Workbench(branchingOn("#undef INT_MAX", "defined INT_MAX")).build()), "miss 2");
    }

    void takesNoNameOfAMissingHeaderForZero() {
        const BuildResult system = Workbench(branchingOn("#include <cstdio>", "__GLIBC_MINOR__ > 10")).build();
        QVERIFY(!system.build && system.report.needsNvcc);
        KP_CONTAINS(firstLineOf(system), "main.cu:2: this condition tests __GLIBC_MINOR__");
        const BuildResult missing = Workbench(branchingOn("#include \"config.h\"", "WIDTH > 4")).build();
        KP_CONTAINS(summaryOf(missing), "2: WIDTH is not defined, but the header 'config.h'");
        QCOMPARE(missing.report.openFields.at(0).name, "WIDTH");
        KP_CONTAINS(Workbench(branchingOn("#include <cerrno>", "EDOM == 33")).build().log, "EDOM counts as undefined");

        const BuildResult ofHost =
            Workbench(markedSource("#define VALUE 1\nint main() {\n#if __GLIBC_MINOR__ > 10\nreturn 1;\n#endif\n}"))
                .build();
        QCOMPARE(outcomeOf(ofHost), "miss 1");
        QVERIFY(ofHost.diagnostics.empty());
    }

    void givesTheCompilerTheUsersBytes() {
        Workbench bench;
        const std::string bytes = markedSource(
            "// caf\xE9\n#include \"a.h\"\n#define VALUE (100 * sizeof(\"é\") + 10 * sizeof(\"\xE9\") + IN_HEADER)");
        bench.sandbox.write("a.h", "// caf\xE9\n#define IN_HEADER sizeof(\"é\")\n");
        bench.request.source = readSource(bench.sandbox.write("main.cu", bytes));
        QCOMPARE(sourceText(decodeText(bytes, "main.cu")), bytes); // As from the editor.
        QCOMPARE(outcomeOf(bench.build()), "miss 323");
        QCOMPARE(summaryOf(Workbench("__global__\xA0void k() { printf(\x93\xC3\xA0\x94); }").build()), "k");
        if (!findToolkit().hasNvcc())
            QSKIP("The rest needs nvcc.");
        bench.request.options.compiler = CompilerKind::Nvcc;
        QCOMPARE(outcomeOf(bench.build()), "miss 323");
    }

    void choosesTheTargetThatTheSourceNeeds() {
        Workbench bench("__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }");
        const BuildResult first = bench.build();
        QCOMPARE(first.build->target.name(), "sm_90a");
        KP_CONTAINS(first.log, "The source needs sm_90a");
        QCOMPARE(bench.build().cacheUse, CacheUse::Hit);
        bench.request.target = Target::parse("compute_90");
        const BuildResult ptx = bench.build();
        KP_CONTAINS(ptx.build->ptx, ".target sm_90a");
        QCOMPARE(join(ptx.missReasons, "; "), "sm_90 -> compute_90");
        bench.request.target = Target{80};
        KP_CONTAINS(firstLineOf(bench.build()), "--arch sm_90a");
    }

    void saysFirstWhyItDoesNotCompile_data() {
        QTest::addColumn<QByteArray>("source");
        QTest::addColumn<QByteArray>("cause");
        QTest::addColumn<bool>("needsNvcc");
        const auto row = [](const char* name, const char* source, const char* cause, bool needsNvcc) {
            QTest::newRow(name) << QByteArray(source) << QByteArray(cause) << needsNvcc;
        };
        row("the C++ library", "#include <optional>\n__global__ void k(int* x) {\n*x = *std::optional(1); }",
            "main.cu:3: NVRTC does not have std::optional", true);
        row("a name without a stand-in",
            "#include <type_traits>\n__global__ void k(int* x) {\n*x = std::is_not_in_libcuxx<int>::value; }",
            "main.cu:3: NVRTC does not have the standard library's is_not_in_libcuxx", true);
        row("a library of headers", "#include <Matrix/Core>\n__global__ void k(Matrix* x) {}",
            "main.cu:1: NVRTC cannot compile 'Matrix/Core'", true);
        row("a header that is not found", "#include <tiles/tensor.hpp>\n__global__ void k() { tiles::print(1); }",
            "main.cu:1: the header 'tiles/tensor.hpp' was not found, and device code needs it", false);
        row("a texture reference", "texture<float> table;\n__global__ void k(float* x) { *x = tex1Dfetch(table, 0); }",
            "main.cu:1: 'table' is a texture reference", false);
    }

    void saysFirstWhyItDoesNotCompile() {
        QFETCH(QByteArray, source);
        QFETCH(QByteArray, cause);
        QFETCH(bool, needsNvcc);
        Workbench bench(source.toStdString());
        bench.sandbox.write("library/Matrix/Core", "#include <complex>\nstruct Matrix { std::complex<float> z; };\n");
        bench.request.options.includeFolders = {bench.sandbox.folder() / "library"};
        const BuildResult result = bench.build();
        KP_CONTAINS(firstLineOf(result), cause.toStdString());
        QCOMPARE(result.report.needsNvcc, needsNvcc);
        for (const Diagnostic& each : result.diagnostics)
            QVERIFY2(!contains(formatDiagnostic(each), "nonexistent"), formatDiagnostic(each).c_str());
    }

    void asksOnlyForWhatMayBeASetting() {
        const BuildResult result =
            Workbench("__global__ void k(int* v, int row_count) {\nv[FIXME] = num_blocks * row_cuont; }").build();
        QCOMPARE(result.report.openFields.size(), 1U);
        QCOMPARE(result.report.openFields[0].name, "num_blocks");
        KP_CONTAINS(firstLineOf(result), "main.cu:2: FIXME is a blank");
    }
};

KP_TEST(LikeNvccTest)

} // namespace kp::test

#include "like_nvcc_test.moc"
