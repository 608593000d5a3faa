#include "tests/support/checks.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"
#include "tests/support/timed_launches.h"

#include <cmath>

using namespace kp;
using namespace kp::test;

class PredictionTest : public QObject {
    Q_OBJECT

    static fs::path tableOf(const std::string& model) {
        return repositoryFile("tests/samples/timed/" + model + ".tsv");
    }

    static void addValidatedModels() {
        QTest::addColumn<std::string>("model");
        for (const GpuModel& each : gpuModels()) {
            if (gpuToPredict(each.id).validation == Validation::Validated)
                QTest::newRow(std::string(each.id).c_str()) << std::string(each.id);
        }
    }

private Q_SLOTS:
    void aProfileOfFormat1Opens() {
        const fs::path sample = repositoryFile("tests/samples/gpu-profile-v1.json");
        const auto [profile, validation, memoryBytes] = gpuToPredict(sample.string());
        QVERIFY(validation == Validation::Measured && !memoryBytes);
        QCOMPARE(profile.multiprocessors, 132U);
        QCOMPARE(profile.memoryLatency, 700.35);
        QVERIFY(parseGpuProfile(formatGpuProfile(profile)) == profile);
    }

    void aBadProfileIsRefusedWithItsCause() {
        GpuProfile profile = gpuToPredict("t4").profile;
        profile.l2Latency = 0;
        KP_REFUSES(parseGpuProfile(formatGpuProfile(profile)), "needs l2_latency");
        KP_REFUSES(parseGpuProfile(R"({"format": 2})"), "has format 2");
        KP_REFUSES(parseGpuProfile("[1"), "no GPU profile");
    }

    /// So no constant can be tuned to a kernel unnoticed.
    void aMeasuredProfileIsWhatItsProbesGave_data() { addValidatedModels(); }
    void aMeasuredProfileIsWhatItsProbesGave() {
        QFETCH(std::string, model);
        const GpuProfile shipped = gpuToPredict(model).profile;
        QCOMPARE(formatGpuProfile(profileFromTable(tableOf(model), shipped)), formatGpuProfile(shipped));
    }

    void predictionsStayNearRecordedTimes_data() { addValidatedModels(); }
    void predictionsStayNearRecordedTimes() {
        QFETCH(std::string, model);
        const Sandbox sandbox;
        KP_SKIP_WITHOUT_NVDISASM();
        std::vector<fs::path> sources;
        for (const char* name : {"arithmetic.cu", "matrices.cu", "reductions.cu", "streaming.cu"})
            sources.push_back(repositoryFile("tests/samples/timed") / name);
        const PredictedGpu gpu = gpuToPredict(model);
        std::vector<TimedLaunch> launches = readTimedLaunches(tableOf(model), sources, gpu.profile);
        QVERIFY(launches.size() > 100);

        BuildFlow builds(sandbox.environment());
        double errors = 0;
        double count = 0;
        for (std::size_t index = 0; index < launches.size(); index += 8, ++count) {
            BuildInput input{Project::forSource(launches[index].file)};
            input.project.targets = {Target{gpu.profile.capability}};
            const RunRequest run = requestFor(launches[index].launch, std::move(input), simulatorInfo(), builds);
            errors += std::fabs(predictPlan(builds, run, gpu).timeUs / launches[index].timeUs - 1);
        }
        QVERIFY2(errors / count < 0.15, std::to_string(errors / count).c_str());
    }
};

KP_TEST(PredictionTest)
#include "prediction_test.moc"
