#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/binary/dwarf_parameters.h"
#include "core/ptx/outline.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

constexpr std::string_view outlinedPtx = R"ptx(.version 8.7
.extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 values);
.global .attribute(.managed) .align 4 .u32 counter;
.extern .shared .align 16 .b8 tile[];
// .entry commented()
.func (.param .b32 result) helper() {
    .loc 2 7 1
    call.uni (retval0), vprintf, (param0, param1);
    ld.shared.f32 %f1, [tile];
}
.visible .entry busy(.param .u64 .ptr .global .align 8 p0, .param .align 4 .b8 p1[12], .param .f32 p2)
.maxntid 128, 2
.reqnctapercluster 2, 1, 1
{
    .loc 1 21 5
    mov.u32 %r1, %ctaid.y;
    { call.uni helper; }
}
.visible .entry idle() { ret; }
.file 1 "/a b/main.cu"
)ptx"
                                         ".file 2 \"/caf\\303\\251/\\\"x\\\".h\"\n";

} // namespace

class PtxOutlineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsEntriesAndWhatTheyReach() {
        const PtxOutline outline = outlinePtx(outlinedPtx);
        QCOMPARE(join(outline.globalVariables, " "), "counter");
        QCOMPARE(outline.entries.size(), 2U);

        const PtxEntry& busy = outline.entries[0];
        std::string types;
        for (const Type& type : busy.parameterTypes)
            types += type.name + ' ';
        QCOMPARE(types, "uint64 uint8[12] float32 ");
        QVERIFY(busy.traits.prints && busy.traits.usesDynamicShared);
        QCOMPARE(busy.traits.dimensions, 2);
        QCOMPARE(toString(busy.traits.maxBlock.value_or(Dim3{})), "128, 2");
        QCOMPARE(toString(busy.traits.requiredCluster.value_or(Dim3{})), "2");

        const PtxEntry& idle = outline.entries[1];
        QCOMPARE(idle.symbol, "idle");
        QVERIFY(idle.parameterTypes.empty() && !idle.traits.prints && !idle.traits.usesDynamicShared);
    }

    void tracesALineToItsSource() {
        const auto originOf = [](std::size_t line) {
            const SourceLine origin = sourceOfPtxLine(outlinedPtx, line).value_or(SourceLine{"none"});
            return fmt::format("{}:{}", origin.file, origin.line);
        };
        QCOMPARE(originOf(2), "none:0");
        QCOMPARE(originOf(8), "/café/\"x\".h:7");
        QCOMPARE(originOf(16), "/a b/main.cu:21");
    }

    void readsMangledPtx() {
        std::mt19937 random(6);
        for (int round = 0; round < 5000; ++round) {
            std::string ptx(outlinedPtx);
            for (int edit = 0; edit < 4; ++edit) {
                ptx[random() % ptx.size()] = static_cast<char>(random());
                ptx.erase(random() % ptx.size(), random() % 20);
            }
            ptx.resize(random() % (ptx.size() + 1));
            for (const PtxEntry& entry : outlinePtx(ptx).entries)
                QVERIFY(contains(ptx, entry.symbol));
            const auto origin = sourceOfPtxLine(ptx, random() % 30);
            QVERIFY(!origin || origin->line != 0);
        }
    }

    void demangles() {
        QCOMPARE(demangle("_ZN2ns5scaleIfLi4EEEvPT_S1_"), "ns::scale<float, 4>(float*, float)");
        QCOMPARE(demangle("_ZN12_GLOBAL__N_14fillEPi"), "fill(int*)");
        QCOMPARE(demangle("_Z14MY_INTERNAL_opN2ns1SE"), "MY_INTERNAL_op(ns::S)");
        QCOMPARE(demangle("f"), "f");
        QCOMPARE(demangle("_Zbroken"), "_Zbroken");
    }

    void findsNoParametersInWhatIsNotElf() {
        const std::vector<std::string> symbols{"busy"};
        QVERIFY(readDebugNames({}, symbols).lists.empty());
        QVERIFY(readDebugNames({0x7F, 'E', 'L', 'F', 2, 1}, symbols).lists.empty());
    }
};

KP_TEST(PtxOutlineTest)

} // namespace kp::test

#include "ptx_outline_test.moc"
