#include "core/sim/simulator_runner.h"
#include "tests/conformance/recording.h"
#include "tests/conformance/verdict.h"
#include "tests/support/test_registry.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <set>

namespace kp::test {
namespace {

using nlohmann::json;

/// A file whose kernels one of NVIDIA's tools has judged.
class JudgedFile {
public:
    explicit JudgedFile(const std::string& name)
        : m_file(KernelFile::read(conformanceFolder() / name / (name + ".cu"))) {}

    const std::vector<KernelCase>& kernels() const { return m_file.kernels; }

    RunResult simulateKernel(const KernelCase& kernel, BuildMode mode, const SimulationOptions& options) {
        const Build& build = m_modules.build(m_file, mode);
        const std::uint32_t words = kernel.number("words", 0);
        return simulate(*makeSimulatorRunner(), build, planOf(build, kernel, {{words, words}, {"in", "out"}, words}),
                        options);
    }

    json recorded(const KernelCase& kernel, BuildMode mode) const {
        const json recording = json::parse(readRecordingFile(m_file.name() + ".json"));
        if (recording.at("version") != 1 || recording.at("lineHash") != m_file.lineHash())
            throw staleRecording(m_file.name());
        return recording.at("kernels").at(rowName(kernel.name, mode));
    }

private:
    KernelFile m_file;
    ModuleStore m_modules;
};

std::string compareCounts(const KernelCase& kernel, const Counts& counts, const json& recorded) {
    const Traffic shared = counts.traffic(MemorySpace::Shared);
    const std::map<std::string, std::uint64_t> simulated{
        {"globalLoadRequests", counts.globalLoads.requests},
        {"globalLoadSectors", counts.globalLoads.actual},
        {"globalStoreRequests", counts.globalStores.requests},
        {"globalStoreSectors", counts.globalStores.actual},
        {"sharedWavefronts", shared.actual},
        {"sharedIdealWavefronts", shared.ideal},
    };
    std::string text;
    for (const auto& [name, count] : simulated) {
        const auto measured = recorded.at(name).get<std::uint64_t>();
        const bool isMerged = kernel.settings.contains("merged") && name.starts_with("shared");
        if (isMerged ? count <= measured : count != measured)
            text += fmt::format("{}: simulator {}, Nsight Compute {}\n", name, count, measured);
    }
    return text;
}

std::string compareFindings(const KernelCase& kernel, const RunResult& result, const json& verdicts) {
    const std::string expected = kernel.setting("finds");
    std::set<std::string> kinds;
    std::set<int> lines;
    for (const auto& verdict : verdicts.items()) {
        if (verdict.value().is_null())
            return fmt::format("The kernel did not end under {}.", verdict.key());
        kinds.merge(verdict.value().at("kinds").get<std::set<std::string>>());
        lines.merge(verdict.value().at("lines").get<std::set<int>>());
    }
    if (kinds.empty() && (expected.empty() || kernel.settings.contains("beyond-sanitizer")))
        return {};
    const auto isElsewhere = [&](const Finding& finding) {
        return !lines.empty() && !lines.contains(finding.line) && !lines.contains(finding.otherLine);
    };
    if (kinds != std::set{expected} || std::any_of(result.findings.begin(), result.findings.end(), isElsewhere))
        return fmt::format("The sanitizer found {} at lines {}, and the simulator\n{}", kinds, lines,
                           describeFindings(result));
    return {};
}

} // namespace

class NsightComputeTest : public QObject {
    Q_OBJECT

    JudgedFile m_file{"patterns"};

private Q_SLOTS:
    void countsAgree_data() {
        QTest::addColumn<KernelCase>("kernel");
        for (const KernelCase& kernel : m_file.kernels())
            QTest::newRow(kernel.name.c_str()) << kernel;
    }

    void countsAgree() {
        QFETCH(const KernelCase, kernel);
        expectNoComplaint([&] {
            const RunResult result = m_file.simulateKernel(kernel, BuildMode::Optimized, {.profiles = true});
            if (!result.findings.empty())
                return describeFindings(result);
            return compareCounts(kernel, result.simulation.value().profile.value().total(),
                                 m_file.recorded(kernel, BuildMode::Optimized));
        });
    }
};

class SanitizerTest : public QObject {
    Q_OBJECT

    JudgedFile m_file{"faults"};

private Q_SLOTS:
    void findingsAgree_data() {
        QTest::addColumn<KernelCase>("kernel");
        QTest::addColumn<BuildMode>("mode");
        for (const KernelCase& kernel : m_file.kernels()) {
            for (const BuildMode mode : buildModes)
                QTest::newRow(rowName(kernel.name, mode).c_str()) << kernel << mode;
        }
    }

    void findingsAgree() {
        QFETCH(const KernelCase, kernel);
        QFETCH(const BuildMode, mode);
        expectNoComplaint([&] {
            const RunResult result = m_file.simulateKernel(kernel, mode, {.checks = true});
            const std::string expected = kernel.setting("finds");
            const auto isExpected = [&](const Finding& finding) { return nameOf(finding.kind) == expected; };
            if (result.findings.empty() != expected.empty() ||
                !std::all_of(result.findings.begin(), result.findings.end(), isExpected))
                return fmt::format("Expected: {}\nFound: {}", expected, describeFindings(result));
            return compareFindings(kernel, result, m_file.recorded(kernel, mode));
        });
    }
};

KP_TEST(NsightComputeTest)
KP_TEST(SanitizerTest)

} // namespace kp::test

#include "tools_test.moc"
