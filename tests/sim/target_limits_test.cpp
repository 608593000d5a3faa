#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

/// The simulator refuses what a GPU of the build's target would refuse.
class TargetLimitsTest : public QObject {
    Q_OBJECT

    RunRig m_rig{"cpu"};

    std::string launchOn(const char* target, const LaunchSetup& setup,
                         const std::string& source = "__global__ void k() {}") {
        m_rig.project.targets = {Target::parse(target)};
        return outcomeOf(m_rig.launch(source, setup));
    }

private Q_SLOTS:
    void sharedMemory() {
        const std::string tiled = "__global__ void k() { __shared__ volatile char tile[1000]; tile[threadIdx.x] = 1; }";
        for (const char* target : {"sm_75", "compute_75"}) {
            QCOMPARE(launchOn(target, {.grid = "1", .block = "1", .sharedBytes = "64536"}, tiled), "completed");
            KP_REFUSES(launchOn(target, {.grid = "1", .block = "1", .sharedBytes = "64537"}, tiled),
                       "sm_75 GPU's limit of 65536");
        }
        QCOMPARE(launchOn("sm_90", {.grid = "1", .block = "1", .sharedBytes = "200000"}), "completed");
        KP_REFUSES(launchOn("sm_120", {.sharedBytes = "200000"}), "limit of 101376");
    }

    void clusters() {
        KP_REFUSES(launchOn("sm_89", {.grid = "2", .cluster = "2"}), "has no clusters");
        QCOMPARE(launchOn("sm_90", {.grid = "16", .cluster = "16"}), "completed");
        KP_REFUSES(launchOn("sm_90", {.grid = "17", .cluster = "17"}), "It has 17 blocks");
        KP_REFUSES(
            launchOn("sm_90", {.grid = "4", .cluster = "4"}, "__global__ void __launch_bounds__(256, 1, 2) k() {}"),
            "GPU is 2.");
    }

    void registers() {
        const std::string source = R"(__global__ void k(float* x, int rounds) {
            float v[96];
            #pragma unroll
            for (int i = 0; i < 96; ++i) v[i] = x[i * 1024 + threadIdx.x];
            for (int r = 0; r < rounds; ++r) {
                #pragma unroll
                for (int i = 0; i < 96; ++i) v[i] = v[i] * v[(i + 1) % 96];
            }
            #pragma unroll
            for (int i = 0; i < 96; ++i) x[i * 1024 + threadIdx.x] = v[i];
        })";
        LaunchSetup setup{.grid = "1", .block = "1024", .arguments = {{"x", "zeros(96 * 1024)"}, {"rounds", "1"}}};
        KP_REFUSES(launchOn("sm_86", setup, source), "registers a thread the limit is");
        setup.block = "256";
        QCOMPARE(launchOn("sm_86", setup, source), "completed");
    }

    void theUnoptimisedBuildOfACheckIsNotHeldToThem() {
        const std::string source = "__global__ void k() { __shared__ char unused[40000]; unused[threadIdx.x] = 1; }";
        m_rig.simulation.checks = true;
        QCOMPARE(launchOn("sm_75", {.grid = "1", .block = "1", .sharedBytes = "60000"}, source), "completed");
    }
};

KP_TEST(TargetLimitsTest)
#include "target_limits_test.moc"
