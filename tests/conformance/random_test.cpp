#include "core/sim/simulator_runner.h"
#include "tests/conformance/random_kernels.h"
#include "tests/conformance/recording.h"
#include "tests/conformance/verdict.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class RandomKernelTest : public QObject {
    Q_OBJECT

    std::optional<Recording> m_recording;

    const Recording& recording() {
        if (!m_recording)
            m_recording = Recording::read("random", randomCodeHash());
        return *m_recording;
    }

    static fs::path saveSource(std::size_t seed) {
        fs::path path = fs::temp_directory_path() / fmt::format("kernelpad-random{}.cu", seed);
        writeFileAtomically(path, asBytes(randomPrelude() + randomKernel(seed)));
        return path;
    }

    std::string compare(std::size_t module, BuildMode mode) {
        const KernelFile file = randomModule(module);
        ModuleStore modules;
        const Build& build = modules.build(file, mode);
        const std::unique_ptr<PlanRunner> best = makeSimulatorRunner();
        const std::unique_ptr<PlanRunner> portable = makeSimulatorRunner(sim::VectorLevel::Portable);
        std::string text;
        std::size_t seed = module * randomKernelsPerModule;
        for (const KernelCase& kernel : file.kernels) {
            const std::array digests{simulateProbe(*best, build, kernel, false).digest(),
                                     simulateProbe(*best, build, kernel, true).digest(),
                                     simulateProbe(*portable, build, kernel, false).digest()};
            const std::string& recorded = recording().digests.at(static_cast<std::size_t>(mode)).at(seed);
            if (digests != std::array{recorded, recorded, recorded})
                text += fmt::format("{}: GPU {}, plain {}, checked {}, portable {}\n", saveSource(seed).string(),
                                    recorded, digests[0], digests[1], digests[2]);
            ++seed;
        }
        return text;
    }

private Q_SLOTS:
    void equalsTheGpu_data() {
        constexpr std::size_t usualModules = 200 / randomKernelsPerModule;
        const bool runsAll = qEnvironmentVariableIsSet("KERNELPAD_ALL_RANDOM_KERNELS");
        QTest::addColumn<std::size_t>("module");
        QTest::addColumn<BuildMode>("mode");
        for (const BuildMode mode : buildModes) {
            for (std::size_t module = 0; module < (runsAll ? randomModuleCount(mode) : usualModules); ++module)
                QTest::newRow(rowName(fmt::format("from{}", module * randomKernelsPerModule), mode).c_str())
                    << module << mode;
        }
    }

    void equalsTheGpu() {
        QFETCH(const std::size_t, module);
        QFETCH(const BuildMode, mode);
        expectNoComplaint([&] { return compare(module, mode); });
    }

    void wasRecordedOnAGpu() {
        expectNoComplaint([&] { return unlessGpu(recording().device); });
    }
};

KP_TEST(RandomKernelTest)

} // namespace kp::test

#include "random_test.moc"
