#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class SharedAddressesTest : public QObject {
    Q_OBJECT

    RunRig m_rig{"cpu"};

    RunResult run(const std::string& body, const char* index = "0") {
        QFETCH_GLOBAL(const bool, isDebug);
        QFETCH_GLOBAL(const bool, usesNvcc);
        m_rig.project.build.isDebug = isDebug;
        m_rig.project.build.compiler = usesNvcc ? CompilerKind::Nvcc : CompilerKind::Nvrtc;
        return m_rig.launch(
            fmt::format("__global__ void k(int* out, int i) {{ {} }}", body),
            {.grid = "1", .block = "1", .sharedBytes = "64", .arguments = {{"out", "zeros(4)"}, {"i", index}}});
    }

private Q_SLOTS:
    void initTestCase_data() { // NOLINT(readability-identifier-naming): Qt Test looks for this name.
        QTest::addColumn<bool>("isDebug");
        QTest::addColumn<bool>("usesNvcc");
        QTest::newRow("64-bit addresses") << false << false;
        QTest::newRow("generic addresses") << true << false;
        if (findToolkit().hasNvcc())
            QTest::newRow("32-bit addresses") << false << true;
    }

    /// An H200 puts the first array at 1,024 too.
    void areOffsetsThatSurviveBeingCutToADescriptorsBits() {
        QCOMPARE(outcomeOf(run(R"(
            __shared__ int first[8];
            extern __shared__ __align__(1024) int rest[];
            first[i] = 5;
            rest[i] = 6;
            out[0] = __cvta_generic_to_shared(first);
            out[1] = __cvta_generic_to_shared(rest);
            const unsigned descriptor = (__cvta_generic_to_shared(rest) & 0x3FFFF) >> 4;
            asm volatile("ld.shared.u32 %0, [%1];" : "=r"(out[2]) : "r"(descriptor << 4) : "memory");
            out[3] = first[i] + (__cvta_shared_to_generic(descriptor << 4) == rest);)")),
                 "completed");
        QCOMPARE(m_rig.values<int>("out"), (std::vector{1024, 2048, 6, 6}));
    }

    void anIndexThatReachesTheNextArrayIsOutOfBounds() {
        const std::string body = "__shared__ volatile int a[32], b[1024]; a[0] = b[0] = out[0]; out[1] = a[i] + b[i];";
        QCOMPARE(outcomeOf(run(body, "31")), "completed");
        KP_CONTAINS(outcomeOf(run(body, "100")), "a[100], but a has 32 elements");
    }

    void swappedPointersKeepTheirArrays() {
        const std::string body = R"(
            __shared__ volatile int a[32], b[1024];
            volatile int *now = b, *next = a;
            #pragma unroll 1
            for (int turn = 0; turn < out[0] + 2; ++turn) {
                now[i] = turn;
                volatile int* former = now;
                now = next;
                next = former;
            })";
        QCOMPARE(outcomeOf(run(body, "31")), "completed");
        const RunResult result = run(body, "100");
        KP_CONTAINS(outcomeOf(result), "a[100], but a has 32 elements");
        QCOMPARE(result.findings.at(0).count, 1U);
    }

    void aDistanceBetweenArraysAccusesNoOne() {
        QCOMPARE(outcomeOf(run(R"(
            __shared__ int a[32], b[32];
            b[3] = 7;
            const unsigned start = __cvta_generic_to_shared(a);
            const unsigned address = start + i * ((unsigned)__cvta_generic_to_shared(b) - start);
            asm volatile("ld.shared.u32 %0, [%1 + 12];" : "=r"(out[0]) : "r"(address) : "memory");)",
                               "1")),
                 "completed");
        QCOMPARE(m_rig.values<int>("out").front(), 7);
    }
};

KP_TEST(SharedAddressesTest)

} // namespace kp::test

#include "shared_addresses_test.moc"
