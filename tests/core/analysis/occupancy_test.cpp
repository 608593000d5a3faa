#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/analysis/occupancy/target_table.h"
#include "core/binary/binary.h"
#include "tests/support/checks.h"
#include "tests/support/occupancy_recording.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::test;

namespace {

OccupancyInput on(int capability, std::uint32_t threads, std::uint32_t registers, std::uint32_t dynamicBytes = 0,
                  std::uint32_t barriers = 1) {
    return {architectureOf(capability), {.registers = registers, .barriers = barriers}, {{threads}, dynamicBytes}};
}

std::string verdict(const OccupancyInput& input) {
    const Occupancy occupancy = occupancyOf(input);
    return fmt::format("{}, {}, {}", occupancy.blocks, formatOccupancy(occupancy.warps, occupancy.maxWarps),
                       describeLimits(occupancy));
}

/// Headers before CUDA 13 lack the newest.
std::vector<Architecture> calculableArchitectures() {
    std::vector<Architecture> all;
    for (const Architecture& each : knownArchitectures()) {
        if (each.capability <= 100 || !contains(errorOf([&] { occupancyOf({each}); }), "newer toolkit"))
            all.push_back(each);
    }
    return all;
}

OccupancyInput randomInput(std::mt19937& random) {
    static const std::vector<Architecture> architectures = calculableArchitectures();
    const auto below = [&](std::size_t end) { return static_cast<std::uint32_t>(random() % end); };
    OccupancyInput input{architectures[below(architectures.size())],
                         {.registers = 1 + below(below(2) == 0 ? 64 : 255),
                          .sharedBytes = below(3) == 0 ? below(49153) : 0,
                          .barriers = below(4) == 0 ? below(17) : 1},
                         {{below(2) == 0 ? 32 * (1 + below(32)) : 1 + below(1100)}, below(2) * below(1U << below(19))}};
    if (below(5) == 0)
        input.maxBlock = Dim3{1 + below(1024)};
    return input;
}

} // namespace

class OccupancyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void givesWhatArithmeticGives() {
        QCOMPARE(verdict(on(90, 256, 32)), "8, 100%, none");
        QCOMPARE(verdict(on(90, 256, 33)), "6, 75%, registers");
        QCOMPARE(verdict(on(90, 32, 16)), "32, 50%, block slots");
        QCOMPARE(verdict(on(86, 1024, 16)), "1, 66.7%, block size");
        QCOMPARE(verdict(on(75, 256, 64)), "4, 100%, none");
        QCOMPARE(verdict(on(90, 128, 16, 0, 16)), "4, 25%, barriers");
        QCOMPARE(verdict(on(80, 128, 16, 0, 16)), "16, 100%, none");
        QCOMPARE(verdict(on(53, 1024, 33)), "0, 0%, registers");
    }

    void countsReservedSharedMemoryAndOptsIn() {
        QCOMPARE(verdict(on(90, 256, 16, 113 * 1024)), "2, 25%, shared memory");
        QCOMPARE(verdict(on(90, 256, 16, 113 * 1024 + 1)), "1, 12.5%, shared memory");
        QCOMPARE(verdict(on(75, 256, 16, 32 * 1024)), "2, 50%, shared memory");
        for (const Architecture& each : calculableArchitectures()) {
            QVERIFY(occupancyOf(on(each.capability, 32, 16, each.sharedBytesPerBlock())).blocks > 0);
            for (const std::uint32_t tooMany : {each.sharedBytesPerBlock() + 1, 1U << 31U, UINT32_MAX})
                QCOMPARE(verdict(on(each.capability, 32, 16, tooMany)), "0, 0%, shared memory");
        }
    }

    void saysWhyABlockCannotLaunch() {
        KP_CONTAINS(adviseOn(on(90, 1025, 16)).cause, "from 1 to 1,024 threads, not 1,025");
        KP_CONTAINS(adviseOn(on(90, 1024, 65)).cause, "1,024 threads of 65 registers");
        KP_CONTAINS(adviseOn(on(90, 1024, 65)).remedy, "at most 64 registers");
        KP_CONTAINS(adviseOn(on(61, 64, 16, 50000)).cause, "sm_61 gives a block 49,152");
        OccupancyInput input = on(90, 256, 16);
        input.maxBlock = Dim3{128};
        KP_CONTAINS(adviseOn(input).cause, "__launch_bounds__ allow 128 threads");
        KP_CONTAINS(adviseOn(input).remedy, "blocks of 128 threads, it would be 100%");
        input.requiredBlock = Dim3{16, 8};
        KP_CONTAINS(adviseOn(input).cause, "a block of 16, 8");
        input.shape.threads = {1, 1, 65};
        KP_CONTAINS(adviseOn(input).cause, "z size");
    }

    void namesEveryLimitThatMustGiveWay() {
        const OccupancyAdvice advice = adviseOn(on(90, 256, 64, 50 * 1024));
        KP_CONTAINS(advice.cause, "Limited by registers and shared memory");
        KP_CONTAINS(advice.remedy, "at most 48 registers a thread and at most 45,568 bytes of shared memory a block, "
                                   "it would be 62.5%");
    }

    void refusesAnUnknownTarget() {
        KP_REFUSES(architectureOf(35), "The limits of sm_35 are not known");
        KP_REFUSES(architectureOf(130), "Known are sm_50, 52");
    }

    void curvesAgreeWithSinglePointsAndUsingMoreNeverHelps() {
        std::mt19937 random(5);
        for (int round = 0; round < 300; ++round) {
            const OccupancyInput input = randomInput(random);
            const Occupancy own = occupancyOf(input);
            QVERIFY(!own.limits().empty() && own.warps <= own.maxWarps);
            for (const auto& [axis, name] : enumNames(OccupancyAxis{})) {
                const std::uint64_t value = valueOn(axis, input);
                const std::vector<OccupancyStep> steps = occupancyCurve(axis, input);
                const auto step = std::find_if(steps.begin(), steps.end(),
                                               [value](const OccupancyStep& each) { return value <= each.last; });
                QCOMPARE(step != steps.end() ? step->warps : 0, own.warps);
                QVERIFY(std::is_sorted(steps.begin(), steps.end(),
                                       [](const auto& left, const auto& right) { return left.blocks > right.blocks; }));
            }
        }
    }

    void everyRemedyRaisesOccupancyAndAsksNoMoreThanItMust() {
        std::mt19937 random(6);
        int remedies = 0;
        for (int round = 0; round < 1500; ++round) {
            const OccupancyInput input = randomInput(random);
            const Occupancy own = occupancyOf(input);
            QVERIFY(adviseOn(input).cause.ends_with('.'));
            for (const OccupancyRemedy& remedy : remediesFor(input)) {
                QVERIFY2(occupancyOf(remedy.changed).warps > own.warps, remedy.change.c_str());
                for (const OccupancyAxis axis : {OccupancyAxis::Registers, OccupancyAxis::SharedMemory}) {
                    const auto value = static_cast<std::uint32_t>(valueOn(axis, remedy.changed));
                    if (value != valueOn(axis, input))
                        QCOMPARE(occupancyOf(withValue(axis, value + 1, remedy.changed)).blocks, own.blocks);
                }
                ++remedies;
            }
        }
        QVERIFY(remedies > 1000);
    }

    void theLargestBlockIsThatOfTheCalculator() {
        for (const Architecture& each : knownArchitectures()) {
            for (std::uint32_t registers = 0; registers <= Architecture::registersPerThread; ++registers) {
                const std::uint32_t most = each.mostThreadsWith(registers);
                QVERIFY(occupancyOf({each, {.registers = registers}, {{most}}}).blocks > 0);
                QCOMPARE(occupancyOf({each, {.registers = registers}, {{most + 1}}}).blocks, 0U);
            }
        }
    }

    void knowsAnArchitectureThatIsNewerThanTheCalculator() {
        QCOMPARE(occupancyOf({architectureOf(107), {}, {{32}}}).blocks, 16U);
        QCOMPARE(occupancyOf({architectureOf(107), {.barriers = 4}, {{32}}}).blocks, 4U);
        QCOMPARE(occupancyOf({architectureOf(107), {}, {{256}}}).blocks, 4U);
    }

    /// ptxas warns of launch bounds that an SM cannot meet, which gives its limits away.
    void agreesWithPtxasOnEveryTarget() {
        const Sandbox box;
        BuildFlow flow(box.environment());
        const fs::path file = box.write("k.cu", R"(
            #define K(name, ...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name() {}
            K(allBlocks, 32, BLOCKS) K(overBlocks, 32, BLOCKS + 1)
            K(allWarps, 256, WARPS / 8) K(overWarps, 256, WARPS / 8 + 1)
            extern "C" __global__ void tiled(volatile char* x) {
                __shared__ volatile char tile[1600];
                tile[*x] = 1; asm volatile("bar.sync 5;"); *x = tile[3];
            })");
        for (const Target& target : flow.supportedTargets()) {
            const Architecture& facts = architectureOf(target.capability);
            BuildInput input{Project::forSource(file)};
            input.project.build.defines = {{"BLOCKS", std::to_string(occupancyOf({facts}).blocks)},
                                           {"WARPS", std::to_string(facts.warps)}};
            const BuildResult result = flow.build(input, target);
            QVERIFY2(result.build, result.log.c_str());
            for (const std::string_view name : {"allBlocks", "overBlocks", "allWarps", "overWarps"})
                QVERIFY2(contains(result.log, fmt::format("entry {} is out of range", name)) ==
                             name.starts_with("over"),
                         result.log.c_str());

            const Build fromCubin{.kernels = readBinary(result.build->cubin).front().kernels};
            const KernelResources logged = kernelNamed(*result.build, "tiled")->resources.value();
            QCOMPARE(logged.sharedBytes, 1600U);
            QCOMPARE(logged.barriers, 6U);
            QVERIFY(kernelNamed(fromCubin, "tiled")->resources == logged);
        }
    }

    void readsBarriersFromOlderCubins() {
        for (const char* sample : {"11.8-sm_52.cubin", "12.8-sm_90a.cubin", "12.8-sm_100a.cubin"}) {
            const std::vector<BinaryImage> images = readBinary(asBytes(sampleContents(sample)));
            for (const Kernel& kernel : images.front().kernels)
                QCOMPARE(kernel.resources.value().barriers, contains(kernel.name, "tiled") ? 1U : 0U);
        }
    }

    void aRecordingSurvivesAsTextAndShowsEachDifference() {
        const OccupancyRecording recording{
            .origin = "A GPU",
            .attributes = {{"capability", 90}},
            .blockSizes = {128, 256},
            .kernels = {{"k", {.registers = 33}, 128, {{0, {{12, true}, {6, false}}}, {8, {{11, true}, {6, true}}}}}}};
        const OccupancyRecording again = parseOccupancyRecording(toText(recording));
        QCOMPARE(toText(again), toText(recording));
        QCOMPARE(summarizeDifferences(differencesInAnswers(again)),
                 "2 differences:\nk, 128 threads, 8 dynamic bytes: ours 12, the driver's 11\n"
                 "k, 256 threads, 8 dynamic bytes: ours 0, the driver's 6");
    }

    void givesTheAnswersThatDriversGave() {
        int replayed = 0;
        for (const fs::directory_entry& file : listFolder(repositoryFile("tests/samples/occupancy"))) {
            if (file.path().extension() != ".txt")
                continue;
            const OccupancyRecording recording = parseOccupancyRecording(readFile(file, 1U << 20U));
            QVERIFY(recording.answerCount() > 5000);
            QCOMPARE(summarizeDifferences(differencesInFacts(recording)), "");
            const std::string differences = summarizeDifferences(differencesInAnswers(recording));
            QVERIFY2(differences.empty(), differences.c_str());
            ++replayed;
        }
        if (replayed == 0)
            QSKIP("tests/samples/occupancy holds no recording of a driver. See docs/internals/contributing.md.");
    }
};

KP_TEST(OccupancyTest)

#include "occupancy_test.moc"
