#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::test;

namespace {

struct EditedBench : Workbench {
    explicit EditedBench(std::string source) : Workbench(std::move(source)) { request.expectsEdits = true; }

    CompileOutput compile() { return adapter.compile(request, {}); }

    CompileOutput compilePlainly() {
        CompileRequest plain = request;
        plain.expectsEdits = false;
        return adapter.compile(plain, {});
    }

    /// "precompiled 3" or "plain 3", for a markedSource().
    std::string outcome() {
        const CompileOutput output = compile();
        return output.succeeded ? fmt::format("{} {}", output.usedPrecompiledHeaders ? "precompiled" : "plain",
                                              markInPtx(output.ptx))
                                : output.log;
    }
};

std::string describe(const CompileOutput& output) {
    std::vector<std::string> parts;
    for (const Diagnostic& each : output.diagnostics)
        parts.push_back(formatDiagnostic(each));
    for (const Dependency& each : output.dependencies) {
        // NVRTC looks at some folders only at the end of a compile that succeeds, as that of the headers did.
        if (output.succeeded || each.hash != Dependency::folder)
            parts.push_back(each.path + ' ' + each.hash);
    }
    for (const Kernel& each : output.kernels)
        parts.push_back(fmt::format("{} {}", each.symbol, each.resources->registers));
    std::sort(parts.begin(), parts.end());
    return join(parts, "\n");
}

} // namespace

class PrecompiledHeadersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void givesWhatAPlainCompileGives_data() {
        QTest::addColumn<QByteArray>("head");
        QTest::newRow("in the source") << QByteArray("#include <cuda_fp16.h>\n");
        QTest::newRow("in a header") << QByteArray("#define WIDE 1\n#include \"common.h\"\n#include \"common.h\"\n");
        QTest::newRow("with host code") << QByteArray(
            "#include <vector>\nvoid log() {}\n#include <cuda_fp16.h>\nconst float far = FLT_MAX;\n");
    }

    void givesWhatAPlainCompileGives() {
        QFETCH(QByteArray, head);
        EditedBench bench("");
        bench.sandbox.write("common.h",
                            "#pragma once\n#if WIDE\n#include <cuda_fp16.h>\n#endif\n#include <math_constants.h>\n"
                            "__device__ int helper() { int spare; return 1; }\n");
        for (const char* body : {"*x = __float2half(1);", "int unused; *x = __float2half(__LINE__);", "\n*x = nope;"}) {
            bench.request.source = fmt::format("{}__global__ void k(__half* x) {{ {} }}\n", head.toStdString(), body);
            const CompileOutput quick = bench.compile();
            const CompileOutput plain = bench.compilePlainly();
            QVERIFY(quick.usedPrecompiledHeaders);
            QCOMPARE(describe(quick), describe(plain));
            QCOMPARE(quick.ptx, plain.ptx);
        }
    }

    /// NVRTC itself would go on building from the old text.
    void noticesAChangeInAPrecompiledHeader() {
        EditedBench bench(markedSource("#include <value.h>\n#include <math_constants.h>"));
        bench.request.options.includeFolders = {bench.sandbox.folder() / "first", bench.sandbox.folder() / "second"};
        const fs::path value = bench.sandbox.write("second/value.h", "#define VALUE 1\n");
        QCOMPARE(bench.outcome(), "precompiled 1");
        const auto time = fs::last_write_time(value);
        bench.sandbox.write("second/value.h", "#define VALUE 2\n");
        fs::last_write_time(value, time);
        KP_CONTAINS(bench.outcome(), " 2");
        QCOMPARE(bench.outcome(), "precompiled 2");
        bench.sandbox.write("first/value.h", "#define VALUE 3\n");
        KP_CONTAINS(bench.outcome(), " 3");
    }

    void neverBuildsFromAnEarlierText() {
        std::mt19937 random(3);
        EditedBench bench("");
        std::array<unsigned, 4> terms{};
        int precompiled = 0;
        for (int round = 0; round < 30; ++round) {
            terms.at(random() % terms.size()) = random() % 100;
            bench.sandbox.write("a.h", fmt::format("#define A {}\n#include <math_constants.h>\n", terms[0]));
            bench.request.options.defines = {{"B", std::to_string(terms[1])}};
            bench.request.source = markedSource(
                fmt::format("#define C {}\n#include \"a.h\"\n#include <vector_types.h>\n#define VALUE A + B + C + {}",
                            terms[2], terms[3]));
            const CompileOutput output = bench.compile();
            QCOMPARE(markInPtx(output.ptx), std::to_string(terms[0] + terms[1] + terms[2] + terms[3]));
            precompiled += output.usedPrecompiledHeaders ? 1 : 0;
        }
        QVERIFY(precompiled > 3);
    }
};

KP_TEST(PrecompiledHeadersTest)
#include "precompiled_headers_test.moc"
