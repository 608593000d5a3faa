#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

namespace {

constexpr const char* profiledSource = R"(__global__ void k(const float* in, float* out) {
    __shared__ float tile[32][32];
    const int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[y * 32 + x];
    __syncthreads();
    if (x < 8)
        atomicAdd(&out[x * 32 + y], tile[x][y]);
})";

const LineProfile& lineOf(const Profile& profile, int line) {
    for (const LineProfile& each : profile.lines) {
        if (each.line == line)
            return each;
    }
    throw badInput("The profile has no line {}.", line);
}

} // namespace

/// How counts are given to lines. The totals are compared with a GPU's counters in tests/conformance.
class ProfileTest : public QObject {
    Q_OBJECT

    RunRig m_rig{"cpu"};

    Profile profile(SimulationOptions options, const char* grid = "4") {
        options.profiles = true;
        m_rig.simulation = options;
        const LaunchSetup setup{
            .grid = grid, .block = "32, 32", .arguments = {{"in", "ones(1024)"}, {"out", "zeros(1024)"}}};
        return m_rig.launch(profiledSource, setup).simulation.value().profile.value();
    }

private Q_SLOTS:
    void countsStandAtTheirLines() {
        for (const bool isDebug : {true, false}) {
            m_rig.project.build.isDebug = isDebug;
            const Profile counts = profile({});
            constexpr std::uint64_t warps = 4 * 32;
            QVERIFY(lineOf(counts, 4).counts.globalLoads == (Traffic{warps, 4 * warps, 4 * warps}));
            QVERIFY(lineOf(counts, 4).counts.sharedStores == (Traffic{warps, warps, warps}));
            QCOMPARE(lineOf(counts, 5).counts.instructions, warps);
            QCOMPARE(lineOf(counts, 5).counts.activeLanes, 32 * warps);
            const Counts& last = lineOf(counts, 7).counts;
            QVERIFY(last.sharedLoads == (Traffic{warps, 8 * warps, warps}));
            QVERIFY(last.globalAtomics == (Traffic{warps, 8 * warps, warps}));
            QCOMPARE(last.activeLanes, 8 * last.instructions);
            for (const LineProfile& line : counts.lines)
                QCOMPARE(line.file, m_rig.project.sourcePath.string());
        }
    }

    void exampleIsTheFirstWarpsAccess() {
        const Profile counts = profile({.threads = 3});
        const std::vector<WarpAccess>& examples = lineOf(counts, 7).examples;
        QCOMPARE(examples.size(), 2U);
        const WarpAccess& load = examples.front();
        QCOMPARE(load.array, "tile");
        QVERIFY(load.block == (Dim3{0, 0, 0}));
        QCOMPARE(load.elementBytes, 4U);
        QCOMPARE(load.pattern.lanes, 0xFFU);
        QCOMPARE(load.pattern.offsets[3], (3 * 32 + load.warp) * 4);
    }

    void threadsAndChecksChangeNoCount() {
        const Counts alone = profile({.threads = 1}).total();
        QVERIFY(profile({.threads = 3}).total() == alone);
        QVERIFY(profile({.checks = true}).total() == alone);
    }

    void sampleIsNotScaledUp() { QVERIFY(profile({.sampleBlocks = 4}, "100000").total() == profile({}).total()); }
};

KP_TEST(ProfileTest)
#include "profile_test.moc"
