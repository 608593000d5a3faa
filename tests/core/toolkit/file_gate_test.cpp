#include "core/machine/doctor.h"
#include "core/toolkit/precompiled_heap.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

/// A toolkit whose NVRTC is an empty library that links the real one. Its functions are found through it, but the
/// calls that open files are in another library than the one that the gate is installed in.
Environment withUngatedNvrtc(const Sandbox& sandbox) {
    Environment environment = sandbox.environment();
    const Toolkit real = environment.toolkit.required();
    const fs::path root = sandbox.write("toolkit/empty.cpp", "").parent_path();
    fs::create_directory(root / "lib64");
    fs::create_directory_symlink(real.root / "include", root / "include");
    fs::create_symlink(real.nvrtcBuiltins, root / "lib64" / real.nvrtcBuiltins.filename());
    const ProcessOutcome linked =
        sandbox.run({"c++", "-shared", root / "empty.cpp", "-Wl,--no-as-needed", real.nvrtc,
                     "-Wl,-rpath," + real.nvrtc.parent_path().string(), "-o", root / "lib64" / real.nvrtc.filename()});
    if (linked.status != 0)
        throw systemFailure("{}", linked.errors);
    environment.toolkit = findToolkit({&root, 1});
    return environment;
}

} // namespace

class FileGateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void withoutItOnlyTheTextOnDiskIsCompiled() {
        const Sandbox sandbox;
        BuildFlow flow(withUngatedNvrtc(sandbox));
        flow.expectEdits();
        const fs::path header = sandbox.write("value.h", "#define VALUE 1\n");
        const fs::path source = sandbox.write("k.cu", "older text");
        const std::string text = markedSource("#include \"value.h\"");
        const auto build = [&](const std::string& sourceText, const std::string& headerText) {
            return flow.build({Project::forSource(source), {{source, sourceText}, {header, headerText}}}, Target{90});
        };
        const BuildResult saved = build(text, "#define VALUE 1\n");
        QCOMPARE(outcomeOf(saved), "miss 1");
        KP_CONTAINS(saved.missReasons.at(0), "not cached");
        KP_REFUSES(build(text, "#define VALUE 2\n"), "unsaved or adapted value.h");
        sandbox.write("value.h", "#define VALUE 2\n");
        QCOMPARE(outcomeOf(build(text, "#define VALUE 2\n")), "miss 2");

        KP_CONTAINS(firstErrorOf(build(text + "__global__ void wrong() { nope(); }", "#define VALUE 2\n")), "nope");
        const std::string withHostCode = "#include <vector>\n#define VALUE 3\nstd::vector<int> values;\n";
        sandbox.write("value.h", withHostCode);
        KP_REFUSES(build(text, withHostCode), "unsaved or adapted value.h");

        const std::string program = markedSource("#include <vector>\n#define VALUE 4\nint main() {}");
        QCOMPARE(outcomeOf(build(program, withHostCode)), "miss 4");
        KP_REFUSES(build(program + "__global__ void far(float* x) { *x = FLT_MAX; }", withHostCode),
                   "unsaved or adapted prelude.h");

        sandbox.write("k.cu", "#define VALUE 5\n");
        const std::string recursive =
            "#ifdef AGAIN\n#define VALUE 6\n#else\n#define AGAIN\n" + markedSource("#include \"k.cu\"") + "#endif\n";
        KP_REFUSES(build(recursive, withHostCode), "unsaved or adapted k.cu");
    }

    void theMachineChecksSayWhenItFails() {
        const Sandbox sandbox;
        const auto healthOfIncludes = [](const Environment& environment) {
            BuildFlow flow(environment);
            const auto checks = checkMachine(environment, flow, flow.supportedTargets(), {});
            const auto check = std::ranges::find(checks, "Includes", &MachineCheck::subject);
            return check == checks.end() ? Health::Good : check->health;
        };
        const Environment ungated = withUngatedNvrtc(sandbox);
        QCOMPARE(healthOfIncludes(sandbox.environment()), Health::Good);
        QCOMPARE(healthOfIncludes(ungated), Health::Limited);
        KP_CONTAINS(sandbox.kpad({"doctor"}, {"KERNELPAD_CUDA=" + ungated.toolkit.required().root.string()}).output,
                    "an unsaved or adapted header are refused");
    }

    void theHeapOfAnUntestedNvrtcIsLeftAlone() {
        Toolkit toolkit = findToolkit().required();
        toolkit.version = {13, 9};
        QVERIFY(!keepPrecompiledHeapIn(NvrtcApi(toolkit)));
    }
};

KP_TEST(FileGateTest)

} // namespace kp::test

#include "file_gate_test.moc"
