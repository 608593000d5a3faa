#include "core/analysis/listing/listing_diff.h"
#include "core/analysis/listing/opcode_help.h"
#include "tests/support/checks.h"
#include "tests/support/mutation.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

#include <numeric>
#include <regex>

namespace kp::test {
namespace {

constexpr std::string_view ptxSample = R"(// A comment
.version 8.0
.target sm_80, debug
.func (.param .b32 out) _Z1fi(.param .b32 _Z1fi_param_0);
.func unused() { ret; }
.global .u64 table[1] = {_Z1fi};
.visible .entry k(
	.param .u64 k_param_0, .param .u32 k_param_1
)
.maxntid 64, 1, 1
{
	.reg .b32 	%r<4>;
	.loc 1 3 0
$L__func_begin0:
	ld.param.u32 	%r1, [k_param_1]; /* n */
$L__BB0_1:
	.loc 1 4 5
	.loc 2 70 1, function_name $L__info_string0, inlined_at 1 4 5
	{ add.f16 %rs1,%rs2,%rs3; @!%p1 bra $L__BB0_1; }
	.loc 1 0 5
	call.uni (r), 
	%rd1, 
	(
	table
	);
	ret;
}
.func (.param .b32 out) _Z1fi(.param .b32 _Z1fi_param_0) { ret; }
.file 1 "/a/caf\303\251.cu", 17, 4
.file 2 "/cuda" "half.h"
.section .debug_str { $L__info_string0: .b8 95,0 }
)";

constexpr std::string_view sassSample = R"(	.target	sm_90
//--------------------- .text.k --------------------------
        .global k
k:
.text.k:
	//## File "/a/h.cuh", line 2 inlined at "/a/k.cu", line 9
	//## File "/a/k.cu", line 9
        /*0000*/                   FMUL R3, R2.reuse, 3 ;
        /*0010*/               @P0 BRA `(.L_x_7) ;
	//## File "/a/k.cu", line 10
        /*0020*/                   MOV R10, 0x40 ;
        /*0030*/                   CALL.ABS.NOINC `(slow) ;
.L_x_7:
        /*0040*/                   EXIT ;
.L_x_8:
        /*0050*/                   BRA `(.L_x_8);
        /*0060*/                   NOP;
.L_x_9:
//--------------------- .text.other --------------------------
other:
        /*0000*/                   EXIT ;
//--------------------- .text.slow --------------------------
slow:
        /*0000*/                   RET.ABS.NODEC R10 0x0 ;
)";

/// "half.h:70 < k.cu:4", for the first line that has this text.
std::string originOf(const Listing& listing, std::string_view part) {
    std::vector<std::string> places;
    for (const ListingLine& line : listing.lines) {
        if (!contains(line.text, part))
            continue;
        for (std::uint32_t at = line.frame; at != 0; at = listing.frames[at].caller)
            places.push_back(fmt::format("{}:{}", listing.files[listing.frames[at].file], listing.frames[at].line));
        return join(places, " < ");
    }
    return "absent";
}

Listing ptxKernel(std::string_view body) {
    return readPtxListing(fmt::format(".entry k() {{ {} }}", body));
}

Listing sassKernel(std::string_view body) {
    std::string text = "k:\n";
    int address = 0;
    for (const std::string_view line : splitLines(body))
        text +=
            line.ends_with(':') ? fmt::format("{}\n", line) : fmt::format("/*{:04x}*/ {} ;\n", 16 * address++, line);
    return readSassListing(text);
}

/// Empty where all that the views rely on holds.
std::string flawIn(const Listing& listing) {
    for (std::size_t index = 1; index < listing.frames.size(); ++index) {
        if (listing.frames[index].caller >= index || listing.frames[index].file >= listing.files.size())
            return "a frame points nowhere";
    }
    for (const ListingLine& line : listing.lines) {
        if (line.frame >= listing.frames.size())
            return "a line points nowhere";
    }
    std::size_t end = 0;
    for (const ListingPart& part : listing.parts) {
        if (part.first < end || part.end <= part.first || part.end > listing.lines.size())
            return "parts overlap";
        end = part.end;
    }
    return diffListings(listing, listing).isEmpty() ? "" : "it differs from itself";
}

} // namespace

class AssemblyListingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void ptxHasOneStatementOnEachLineAndNoNoise() {
        const Listing module = readPtxListing(ptxSample);
        QVERIFY(module.text().starts_with(".version 8.0\n.target sm_80, debug\n\n.func unused(\n"));
        QCOMPARE(listingOfKernel(module, "k").text(), R"(.visible .entry k(
  .param .u64 param_0,
  .param .u32 param_1)
.maxntid 64, 1, 1
{
  ld.param.u32   %r1, [param_1];
$L__BB0_1:
  {
    add.f16        %rs1, %rs2, %rs3;
    @!%p1 bra      $L__BB0_1;
  }
  call.uni       (r), %rd1, (table);
  ret;
}

// f(int)
.func (.param .b32 out) _Z1fi(
  .param .b32 param_0)
{
  ret;
}

.global .u64 table[1] = {_Z1fi};
)");
        QCOMPARE(originOf(module, "ld.param"), "/a/café.cu:3");
        QCOMPARE(originOf(module, "add.f16"), "/cuda/half.h:70 < /a/café.cu:4");
        QCOMPARE(originOf(module, "call.uni"), "");
        QVERIFY(listingOfKernel(module, "absent").lines.empty());
    }

    void sassKeepsItsLinesAndCallees() {
        const Listing kernel = listingOfKernel(readSassListing(sassSample), "k");
        QCOMPARE(kernel.text(), "k:\n        FMUL R3, R2.reuse, 3\n    @P0 BRA `(.L0)\n        MOV R10, 0x40\n"
                                "        CALL.ABS.NOINC `(slow)\n.L0:\n        EXIT\n\n"
                                "slow:\n        RET.ABS.NODEC R10 0x0\n");
        QCOMPARE(originOf(kernel, "BRA"), "/a/h.cuh:2 < /a/k.cu:9");
        QCOMPARE(originOf(kernel, "EXIT"), "/a/k.cu:10");
        QCOMPARE(originOf(kernel, "RET"), "");
    }

    void ptxChangesAreCounted_data() {
        QTest::addColumn<QString>("after");
        QTest::addColumn<QString>("summary");
        const auto row = [](const char* name, const char* after, const char* summary) {
            QTest::newRow(name) << after << summary;
        };
        row("renumbered", "ld.f32 %f7,[a]; ld.f32 %f5,[b]; $L__BB3_9: sub.f32 %f1,%f7,%f5; bra $L__BB3_9;",
            "No change");
        row("swapped", "ld.f32 %f1,[a]; ld.f32 %f2,[b]; $L__BB0_1: sub.f32 %f3,%f2,%f1; bra $L__BB0_1;",
            "1 instruction changed");
        row("type", "ld.f32 %f1,[a]; ld.f32 %f2,[b]; $L__BB0_1: sub.f64 %f3,%f1,%f2; bra $L__BB0_1;",
            "1 instruction changed");
        row("opcode", "ld.f32 %f1,[a]; ld.f32 %f2,[b]; $L__BB0_1: mul.f32 %f3,%f1,%f2; bra $L__BB0_1;",
            "1 instruction changed");
        row("fed by a new one",
            "ld.f32 %f1,[a]; ld.f32 %f2,[b]; $L__BB0_1: neg.f32 %f3,%f2; sub.f32 %f4,%f1,%f3; bra $L__BB0_1;",
            "+1 instruction");
        row("all at once", "ld.f32 %f2,[b+4]; $L__BB0_1: sub.f32 %f3,%f9,%f2; bra $L__BB0_1; trap; ret;",
            "+2 −1 instructions, 1 changed");
    }

    void ptxChangesAreCounted() {
        QFETCH(QString, after);
        const Listing before =
            ptxKernel("ld.f32 %f1,[a]; ld.f32 %f2,[b]; $L__BB0_1: sub.f32 %f3,%f1,%f2; bra $L__BB0_1;");
        QTEST(QString::fromStdString(diffListings(before, ptxKernel(after.toStdString())).summary()), "summary");
    }

    void ofLookalikesTheNewOneIsMarked() {
        const Listing before = ptxKernel("mov.u64 %rd1,b; ld.f32 %f1,[%rd1]; st.f32 [c],%f1;");
        const Listing after =
            ptxKernel("mov.u64 %rd1,b; mov.u64 %rd2,a; ld.f32 %f1,[%rd2]; ld.f32 %f2,[%rd1]; st.f32 [c],%f2;");
        const ListingDiff diff = diffListings(before, after);
        QCOMPARE(diff.summary(), "+2 instructions");
        for (std::size_t line = 0; line < after.lines.size(); ++line)
            QCOMPARE(diff.changes[line] == LineChange::Added, contains(after.lines[line].text, "%rd2"));
    }

    void otherMachineRegistersAndAddressesAreNoChange() {
        const Listing before = sassKernel("S2R R5, SR_TID.X\nS2R R0, SR_TID.Y\nLDC.64 R4, c[0x0][0x210]\n"
                                          "FADD R1, R5.reuse, R4\nMOV R9, 0x60\n@P0 CALL `(.L_x_3)\n.L_x_3:\nEXIT");
        const Listing after = sassKernel("NOP\nS2R R0, SR_TID.X\nS2R R7, SR_TID.Y\nLDC.64 R6, c[0x0][0x210]\n"
                                         "FADD R2, R7, R6\nMOV R8, 0x70\n@P3 CALL `(.L_x_8)\n.L_x_8:\nEXIT");
        QCOMPARE(diffListings(before, after).summary(), "+1 instruction");
        const ListingDiff backwards = diffListings(after, before);
        QCOMPARE(backwards.summary(), "−1 instruction");
        QVERIFY((backwards.removals == std::map<int, std::vector<int>>{{1, {1}}}));
    }

    void anyRenumberingOfRealPtxIsNoChange() {
        const std::string ptx = sampleContents("11.8-compute_90.ptx");
        for (unsigned seed = 0; seed < 20; ++seed) {
            std::mt19937 random(seed);
            std::vector<int> numbers(1000);
            std::iota(numbers.begin(), numbers.end(), 0);
            std::shuffle(numbers.begin(), numbers.end(), random);
            std::string renumbered;
            std::string rest = ptx;
            const std::regex numbered(R"((%r|%rd|%f|%fd|%p|%rs|BB\d+_)(\d+))");
            for (std::smatch match; std::regex_search(rest, match, numbered); rest = match.suffix())
                renumbered += match.prefix().str() + match.str(1) + std::to_string(numbers.at(std::stoul(match[2])));
            QVERIFY(renumbered + rest != ptx);
            QCOMPARE(diffListings(readPtxListing(ptx), readPtxListing(renumbered + rest)).summary(), "No change");
        }
    }

    void survivesMutatedText() {
        const unsigned rounds = std::max(qEnvironmentVariableIntValue("KERNELPAD_FUZZ_ROUNDS"), 3000);
        const std::array samples{std::string(ptxSample), std::string(sassSample),
                                 sampleContents("11.8-compute_90.ptx")};
        for (unsigned seed = 0; seed < rounds; ++seed) {
            std::mt19937 random(seed);
            const std::string& sample = samples.at(seed % samples.size());
            const auto read = sample == sassSample ? readSassListing : readPtxListing;
            const std::string text = mutatedPtx(mutatedPtx(sample, random), random);
            const Listing before = read(sample);
            const Listing after = read(text);
            const std::string flaw = flawIn(after) + flawIn(listingOfKernel(after, "k"));
            QVERIFY2(flaw.empty(), fmt::format("Seed {}: {}", seed, flaw).c_str());
            const ListingDiff diff = diffListings(before, after);
            QCOMPARE(before.instructionCount() + diff.added - diff.removed, after.instructionCount());
            for (const std::string_view line : splitLines(text)) {
                if (const auto help = assemblyHelpAt(line, random() % (line.size() + 2)))
                    QVERIFY(!help->meaning.empty());
            }
        }
    }
};

KP_TEST(AssemblyListingTest)

} // namespace kp::test

#include "assembly_listing_test.moc"
