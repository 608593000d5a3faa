#include "core/machine/precompile.h"
#include "core/project/project_file.h"
#include "tests/core/cache/plain_entries.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class PrecompileBinaryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void passesOverAProjectWhoseSourceIsABinary() {
        const Sandbox sandbox;
        const std::string cubin = sandbox.read(repositoryFile("tests/samples/binaries/12.8-sm_90a.cubin"));
        const fs::path project = sandbox.folder() / "work/launch.kpad";
        // FiniteVolumeGPU gives its CUBINs the ending of a source.
        for (const char* name : {"work/k.cubin", "work/hidden.cu"}) {
            saveProject(Project::forSource(sandbox.write(name, cubin)), project);
            KP_REFUSES(precompile(sandbox.environment(), {.paths = {project}, .targets = {{90}}}, {}),
                       "nothing to compile");
        }
        sandbox.write("work/real.cu", "__global__ void real() {}");
        const auto outcomes =
            precompile(sandbox.environment(), {.paths = {project.parent_path()}, .targets = {{90}}}, {});
        QCOMPARE(outcomes.size(), 1U);
        QVERIFY(outcomes[0].file.filename() == "real.cu" && outcomes[0].status == PrecompileOutcome::Status::Compiled);
        QCOMPARE(ownItems(sandbox.cacheRoot()).size(), 1U);
    }

    void saysThatABinaryIsCompiledAlready() {
        const Sandbox sandbox;
        const fs::path cubin = repositoryFile("tests/samples/binaries/12.8-sm_90a.cubin");
        const auto outcomes = precompile(sandbox.environment(), {.paths = {cubin}, .targets = {{90}}}, {});
        QVERIFY(outcomes.size() == 1 && outcomes[0].status == PrecompileOutcome::Status::Failed);
        KP_CONTAINS(outcomes[0].problem, "compiled code already");
    }
};

KP_TEST(PrecompileBinaryTest)

} // namespace kp::test

#include "precompile_binary_test.moc"
