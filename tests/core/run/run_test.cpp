#include "core/project/history.h"
#include "core/run/run.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class RunTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;
    BuildFlow m_builds{m_sandbox.environment()};
    RunFlow m_runs{m_sandbox.environment()};

    RunRequest requestFor(std::string_view body) {
        Project project = Project::forSource(
            m_sandbox.write("k.cu", fmt::format("__global__ void k(int* y) {{ int i = blockIdx.x; {} }}", body)));
        project.launches["k"] = {
            .grid = "100", .block = "1", .arguments = {{"y", "zeros(100)"}}, .check = {.expected = {{"y", "i"}}}};
        return {.input = {project}, .device = simulatorInfo(), .timed = Timed::AgainstBaseline, .isRecorded = true};
    }

    RunRecord recordOf(const Run& run) const {
        return History(m_sandbox.environment().historyFile).find(run.historyId.value());
    }

private Q_SLOTS:
    void takesTheStepsInOrder() {
        std::string steps;
        RunEvents events;
        events.onBuilt = [&](const BuildResult& /*built*/) { steps += "built "; };
        events.onKernel = [&](const Build& /*build*/, const Kernel& kernel, Project& project) {
            steps += kernel.name + ' ';
            project.launches["k"].grid = "99";
        };
        events.onPlanned = [&](const Run& run) { steps += toString(run.plan().first().grid) + ' '; };
        events.onChecked = [&](const Run& run) { steps += nameOf(run.verdict()); };
        const Run run = execute({m_builds, m_runs}, requestFor("y[i] = i;"), events);
        QCOMPARE(steps, "built k 99 wrong");
        QVERIFY(run.hasBuffers && !run.timing && recordOf(run).verdict == RunVerdict::Wrong);
    }

    void aSampleIsRecordedAsOneAndGetsNoVerdict() {
        RunRequest request = requestFor("y[i] = i;");
        request.simulation.sampleBlocks = 4;
        const RunRecord record = recordOf(execute({m_builds, m_runs}, request));
        QVERIFY(record.verdict == RunVerdict::Unchecked);
        QCOMPARE(record.note, "Only a sample of 4 of 100 blocks ran.");
    }

    void aHistoryThatCannotBeWrittenSpoilsNothingElse() {
        Environment environment = m_sandbox.environment();
        environment.historyFile = m_sandbox.write("a file", "") / "history.sqlite";
        RunFlow runs(environment);
        const Run run = execute({m_builds, runs}, requestFor("y[i] = i;"));
        QVERIFY(run.verdict() == RunVerdict::Right && run.historyProblem && !run.historyId);
    }

    void namesWhatStoppedIt() {
        QVERIFY_THROWS_EXCEPTION(BuildFailed, execute({m_builds, m_runs}, requestFor("nonsense")));
        RunRequest request = requestFor("");
        request.input.project.launches["k"].steps = {{.grid = "1", .block = "2000"}};
        KP_REFUSES(execute({m_builds, m_runs}, request), "Step 2: Block: It has 2000 threads");
    }
};

KP_TEST(RunTest)

} // namespace kp::test

#include "run_test.moc"
