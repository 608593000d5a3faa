#include "core/analysis/listing/build_listing.h"
#include "core/analysis/listing/opcode_help.h"
#include "core/analysis/listing/opcode_tables.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

#include <set>

namespace kp::test {
namespace {

/// The help at the line's caret, which is then taken out, as one text.
std::string helpAtCaret(std::string line) {
    const std::size_t column = line.find('^');
    const std::optional<AssemblyHelp> help = assemblyHelpAt(line.erase(column, 1), column);
    if (!help)
        return "none";
    std::string text = help->term + " | " + help->meaning;
    for (const ModifierHelp& modifier : help->modifiers)
        text += " | " + modifier.term + ' ' + modifier.meaning;
    return text;
}

std::string opcodesWithoutHelp(const Listing& listing) {
    std::set<std::string> opcodes;
    for (const ListingLine& line : listing.lines) {
        const std::string_view opcode = splitInstruction(line.text).opcode;
        if (line.kind == LineKind::Instruction && !opcodeHelp(opcode))
            opcodes.emplace(opcode);
    }
    return listing.instructionCount() > 0 ? join(std::vector(opcodes.begin(), opcodes.end()), " ") : "no instructions";
}

CompileOutput compileConformanceFile(const QString& name, int capability) {
    const fs::path path = repositoryFile("tests/conformance/kernels") / name.toStdString();
    const CompileRequest request{
        .sourcePath = path, .source = readFile(path, 1U << 20U), .target = {.capability = capability}};
    return WatchedCompiler().compile(request, {});
}

} // namespace

class OpcodeHelpTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void explainsTheWordAtAColumn_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("part");
        const std::vector<std::pair<const char*, const char*>> rows{
            {"  ld.glo^bal.nc.L2::128B.f32 %f1, [%rd1];", ".nc through the read-only cache"},
            {"  ld.global.L2::12^8B.f32 %f1, [%rd1];", "ld | Loads"},
            {"  ^mul.lo.s32 %r1, %r2, 4;", ".lo keeps the low half"},
            {"  ^setp.lo.u32 %p1, %r2, 4;", ".lo a < b, unsigned"},
            {"  ^cp.async.bulk.wait_group 0;", "cp.async.bulk.wait_group | Waits"},
            {"  ^mma.sync.aligned.m16n8k16.row.col.f32", ".m16n8k16 an M×K"},
            {"{.reg .f32 t; @p ^add.f32 t, t, t;}", "add | d = a + b."},
            {"  @!%^p1 bra $L1;", "@!%p1 | Only threads in which this predicate is false"},
            {"  mov.u32 %r1, %t^id.x;", "threadIdx"},
            {"  mov.f32 %f1, 0f4^0400000;", "The float 3."},
            {"  mov.f64 %fd1, 0dBFE^0000000000000;", "The double -0.5."},
            {"  call.uni _Z4s^lowf, (param0);", "slow(float)"},
            {".max^ntid 64, 1, 1", "__launch_bounds__"},
            {"    @P0 LD^G.E.128 R4, desc[UR4][R2.64]", ".128 128 bits"},
            {"        LDG.E R4, de^sc[UR4][R2.64]", "descriptor"},
            {"        ^IMAD.MOV.U32 R1, RZ, RZ, R2", "IMAD.MOV | Copies"},
            {"        ^USHF.R.U32.HI UR4, URZ, 0x1, UR4", "once for the whole warp"},
            {"        FFMA R1, R^2.reuse, c[0x0][0x4], RZ", ".reuse kept at hand"},
            {"        FFMA R1, R2, ^c[0x0][0x4], RZ", "Constant memory"},
            {"  mov.u64 %rd1, a^dd;", "none"},
            {"a^dd:", "none"},
            {"// a^dd", "none"},
            {"  ^frobnicate.b32 %r1;", "none"},
            {"  ret;^", "none"}};
        for (const auto& [line, part] : rows)
            QTest::newRow(line) << line << part;
    }

    void explainsTheWordAtAColumn() {
        QFETCH(QString, line);
        QFETCH(QString, part);
        KP_CONTAINS(helpAtCaret(line.toStdString()), part.toStdString());
    }

    void noTermIsListedTwice() {
        for (const HelpTables& tables : {ptxHelpTables, sassHelpTables}) {
            for (const std::string_view table : {tables.opcodes, tables.modifiers, tables.operands}) {
                std::set<QString> seen;
                for (const std::string_view line : splitLines(trim(table))) {
                    KP_CONTAINS(line, ": ");
                    for (const QString& term : QString::fromUtf8(line.data(), line.find(": ")).split(' '))
                        QVERIFY2(seen.insert(term).second, qPrintable(term));
                }
            }
        }
    }

    void coversTheConformanceKernels_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<int>("capability");
        for (const auto& entry : fs::directory_iterator(repositoryFile("tests/conformance/kernels"))) {
            if (entry.path().extension() == ".cu")
                QTest::newRow(entry.path().filename().c_str()) << entry.path().filename().c_str() << 90;
        }
        for (const int capability : {75, 86, 100, 120})
            QTest::addRow("control.cu, sm_%d", capability) << "control.cu" << capability;
    }

    void coversTheConformanceKernels() {
        QFETCH(QString, file);
        QFETCH(int, capability);
        const CompileOutput output = compileConformanceFile(file, capability);
        QVERIFY2(output.succeeded, output.log.c_str());
        QCOMPARE(opcodesWithoutHelp(readPtxListing(output.ptx)), "");
        KP_SKIP_WITHOUT_NVDISASM();
        QCOMPARE(opcodesWithoutHelp(*disassembleWithLines(Environment::detect(), output.cubin)), "");
    }
};

KP_TEST(OpcodeHelpTest)

} // namespace kp::test

#include "opcode_help_test.moc"
