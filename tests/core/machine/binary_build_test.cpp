#include "core/machine/binary_build.h"
#include "tests/support/checks.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class BinaryBuildTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    BuildFlow m_flow{Environment()}; // A binary needs no NVRTC.

private Q_SLOTS:
    void picksTheImageThatSuitsTheTarget() {
        const auto choiceFor = [&](const char* target) {
            const BuildResult result =
                m_flow.build({Project::forSource(samplePath("13.0-lz4.fatbin"))}, Target::parse(target));
            const Build& build = *result.build;
            return build.target.name() + (build.cubin.empty() ? "" : " code") + (build.ptx.empty() ? "" : " ptx");
        };
        QCOMPARE(choiceFor("sm_90"), "sm_90a code ptx");
        QCOMPARE(choiceFor("sm_103"), "sm_100f code ptx");
        QCOMPARE(choiceFor("sm_86"), "compute_75 ptx");
        QCOMPARE(choiceFor("sm_120"), "compute_75 ptx");
        QCOMPARE(choiceFor("compute_90"), "compute_75 ptx");
    }

    void knowsABinaryWhateverItsName() {
        BuildInput input{Project::forSource(m_box.write("cached.cu", sampleContents("11.8-sm_52.cubin")))};
        input.project.build.usesFastMath = true;
        const BuildResult result = m_flow.build(input, {90});
        QVERIFY(isBinaryBuild(*result.build) && result.cacheUse == CacheUse::Off);
        KP_CONTAINS(result.diagnostics.at(0).message, "build options are not used");
        QVERIFY(m_flow.buildDebugTwin(input, *result.build) == nullptr);
        QVERIFY(!isBinaryFile(samplePath("kernels.cu")) && !isBinaryFile(m_box.folder()));
    }

    void takesAnEntryOfTheDriversCache() {
        const std::string key = "HOST64sm_90";
        const std::string value = sampleContents("12.8-sm_90a.cubin");
        Bytes head;
        appendRaw(head, std::uint32_t{65});
        appendRaw(head, std::array<std::uint64_t, 3>{key.size(), value.size(), 0});
        const fs::path file = m_box.write("0123456789abcd", std::string(asText(head)) + key + value);
        QVERIFY(asText(m_flow.build({Project::forSource(file)}, {90}).build->cubin) == value);
    }

    void takesUnsavedPtx() {
        const std::string header = ".version 8.0\n.target sm_80\n";
        BuildInput input{Project::forSource(m_box.write("k.ptx", header))};
        KP_REFUSES(m_flow.build(input, {90}), "holds no kernel");
        input.unsavedFiles = {{input.project.sourcePath, header + ".entry edited() { ret; }"}};
        QCOMPARE(m_flow.build(input, {90}).build->kernels.at(0).name, "edited");
    }
};

KP_TEST(BinaryBuildTest)

} // namespace kp::test

#include "binary_build_test.moc"
