#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// Instructions that the recorded GPU lacks. The expected values are worked out from PTX's definitions.
class BlackwellTest : public QObject {
    Q_OBJECT

    RunRig m_rig{"cpu"};

    std::vector<float> resultsOf(const std::string& body, std::size_t count) {
        m_rig.project.targets = {Target::parse("sm_100a")};
        const std::string size = fmt::format("zeros({})", count);
        m_rig.launch("__global__ void k(float* out, float one) {\n" + body + "\n}",
                     {.grid = "1", .block = "1", .arguments = {{"out", size}, {"one", "1"}}});
        return m_rig.values<float>("out");
    }

private Q_SLOTS:
    void computesOnPairsOfFloats() {
        const auto results = resultsOf("const float2 a{one, 2 * one}, b{3 * one, -0x1p-30f * one};\n"
                                       "float2* pairs = (float2*)out;\n"
                                       "pairs[0] = __ffma2_rn(a, b, a);\n"
                                       "pairs[1] = __fadd2_rd(a, b);\n"
                                       "pairs[2] = __fmul2_rn(a, b);",
                                       6);
        QVERIFY(results == (std::vector<float>{4, 2, 4, 2 - 0x1p-23F, 3, -0x1p-29F}));
    }

    void mixesHalvesWithFloats() {
        const auto results =
            resultsOf("const unsigned short half = 0x3e00, bfloat = 0x3fc0;\n"
                      "asm(\"add.f32.f16 %0, %1, %2;\" : \"=f\"(out[0]) : \"h\"(half), \"f\"(one));\n"
                      "asm(\"sub.f32.bf16 %0, %1, %2;\" : \"=f\"(out[1]) : \"h\"(bfloat), \"f\"(one));\n"
                      "asm(\"fma.rn.f32.f16 %0, %1, %1, %2;\" : \"=f\"(out[2]) : \"h\"(half), \"f\"(one));",
                      3);
        QVERIFY(results == (std::vector<float>{2.5F, 0.5F, 3.25F}));
    }

    void choosesAmongThree() {
        const auto results = resultsOf("asm(\"max.abs.f32 %0, %1, 2.0, -3.0;\" : \"=f\"(out[0]) : \"f\"(one));\n"
                                       "asm(\"min.f32 %0, %1, -2.0, 3.0;\" : \"=f\"(out[1]) : \"f\"(one));",
                                       2);
        QVERIFY(results == (std::vector<float>{3, -2}));
    }

    void multipliesNarrowTypesWithScales() {
        // Every element of A is 1.5 and every one of B is 2. The scales of a lane are 1, 2, 4 and 8 times 2**(lane %
        // 4).
        const auto sumsOf = [&](const std::string& form, const char* a, const char* b, const std::string& scales) {
            m_rig.project.targets = {Target::parse("sm_120a")};
            const RunResult result = m_rig.launch(fmt::format(R"(__global__ void k(float* out) {{
                    float* d = out + 4 * threadIdx.x;
                    asm("mma.sync.aligned.{} {{%0, %1, %2, %3}}, {{%4, %4, %4, %4}}, {{%5, %5}}, {{%0, %1, %2, %3}}{};"
                        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                        : "r"({}), "r"({}), "r"(0x8281807f + threadIdx.x % 4 * 0x01010101), "r"(0x7f7f7f7f));
                }})",
                                                              form, scales, a, b),
                                                  {.grid = "1", .block = "32", .arguments = {{"out", "ones(128)"}}});
            const std::vector<float> sums = m_rig.values<float>("out");
            return fmt::format("{} {} {}", outcomeOf(result), sums.at(0), sums.at(2)); // Rows 0 and 8.
        };
        QCOMPARE(sumsOf("m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32", "0x0c0c0c0c", "0x10101010", ""),
                 "completed 97 97");
        QCOMPARE(sumsOf("m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e4m3.e2m3.f32.ue8m0", "0x3c3c3c3c",
                        "0x10101010", ", %6, {1, 0}, %7, {0, 0}"),
                 "completed 193 385");
        QCOMPARE(sumsOf("m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", "0x33333333", "0x44444444",
                        ", %6, {2, 1}, %7, {0, 3}"),
                 "completed 4609 9217");
    }

    void convertsThroughFourAndSixBits() {
        const auto roundTrip = [](const char* bits, const char* type) {
            return fmt::format("asm(\"{{ .reg .{0} x; .reg .b32 y; .reg .b16 h, l; cvt.rn.satfinite.{1}.f32 x, %2, %3;"
                               "cvt.rn.f16x2.{1} y, x; mov.b32 {{l, h}}, y; cvt.f32.f16 %0, h; cvt.f32.f16 %1, l; }}\""
                               ": \"=f\"(out[0]), \"=f\"(out[1]) : \"f\"(-2.7f * one), \"f\"(100 * one)); out += 2;\n",
                               bits, type);
        };
        const auto results =
            resultsOf(roundTrip("b8", "e2m1x2") + roundTrip("b16", "e2m3x2") + roundTrip("b16", "e3m2x2"), 6);
        QVERIFY(results == (std::vector<float>{-3, 6, -2.75F, 7.5F, -2.5F, 28}));
    }
};

KP_TEST(BlackwellTest)
#include "blackwell_test.moc"
