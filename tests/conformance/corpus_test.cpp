#include "core/sim/simulator_runner.h"
#include "tests/conformance/recording.h"
#include "tests/conformance/verdict.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class CorpusTest : public QObject {
    Q_OBJECT

    std::vector<KernelFile> m_files = readCorpus();
    ModuleStore m_modules;
    std::unique_ptr<PlanRunner> m_best = makeSimulatorRunner();
    std::unique_ptr<PlanRunner> m_portable = makeSimulatorRunner(sim::VectorLevel::Portable);

    std::string compare(const KernelFile& file, const KernelCase& kernel, BuildMode mode) {
        struct Variant {
            const char* name;
            PlanRunner& simulator;
            bool checks;
        };
        m_modules.prepare(file);
        for (const Variant& variant : {Variant{"Plain", *m_best, false}, Variant{"Checked", *m_best, true},
                                       Variant{"Portable", *m_portable, false}}) {
            const Outcome outcome =
                simulateProbe(variant.simulator, m_modules.build(file, mode), kernel, variant.checks);
            if (!outcome.problem.empty())
                return fmt::format("{} run: {}", variant.name, outcome.problem);
            const Outcome recorded = Recording::read(file.name(), file.codeHash()).of(kernel).outcome(mode);
            if (const std::string text = describeDifferences(file, kernel, outcome, recorded); !text.empty())
                return fmt::format("{} run:\n{}", variant.name, text);
        }
        return {};
    }

private Q_SLOTS:
    void equalsTheGpu_data() {
        QTest::addColumn<std::size_t>("file");
        QTest::addColumn<std::size_t>("kernel");
        QTest::addColumn<BuildMode>("mode");
        for (std::size_t file = 0; file < m_files.size(); ++file) {
            for (std::size_t kernel = 0; kernel < m_files[file].kernels.size(); ++kernel) {
                for (const BuildMode mode : buildModes)
                    QTest::newRow(rowName(m_files[file].kernels[kernel].name, mode).c_str()) << file << kernel << mode;
            }
        }
    }

    void equalsTheGpu() {
        QFETCH(const std::size_t, file);
        QFETCH(const std::size_t, kernel);
        QFETCH(const BuildMode, mode);
        expectNoComplaint([&] { return compare(m_files[file], m_files[file].kernels[kernel], mode); });
    }

    void wasRecordedOnAGpu() {
        for (const KernelFile& file : m_files)
            expectNoComplaint([&] { return unlessGpu(Recording::read(file.name(), file.codeHash()).device); });
    }
};

KP_TEST(CorpusTest)

} // namespace kp::test

#include "corpus_test.moc"
