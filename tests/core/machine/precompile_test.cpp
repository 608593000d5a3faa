#include "core/machine/precompile.h"

#include "core/project/project_file.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

constexpr std::string_view needsBlock = "__global__ void fill(int* out) { *out = BLOCK; }";

void writeProject(const Sandbox& sandbox, const fs::path& name, BuildOptions options, std::vector<Target> targets) {
    Project project = Project::forSource(sandbox.write("work/fill.cu", needsBlock));
    project.build = std::move(options);
    project.targets = std::move(targets);
    saveProject(project, sandbox.write("work" / name, ""));
}

std::string describe(std::span<const PrecompileOutcome> outcomes) {
    constexpr std::array statuses{"compiled", "up to date", "failed"};
    std::vector<std::string> parts;
    for (const PrecompileOutcome& each : outcomes) {
        parts.push_back(fmt::format("{} {} {}", each.file.filename().string(), each.target.name(),
                                    statuses.at(static_cast<std::size_t>(each.status))));
    }
    return join(parts, "; ");
}

} // namespace

class PrecompileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void buildsASourceThroughItsProjectAndEachFileOnce() {
        const Sandbox sandbox;
        const fs::path work = sandbox.folder() / "work";
        writeProject(sandbox, "sub/fill.kpad", {.defines = {{"BLOCK", "1"}}}, {{80}, {90}});
        fs::create_directory_symlink(work, work / "sub/circle");
        fs::create_symlink(work / "fill.cu", work / "link.cu");
        sandbox.write("work/.hidden/skipped.cu", "mistake");
        saveProject(Project::forSource(sandbox.write("work/ready.ptx", "")), work / "ready.kpad");
        std::string progress;
        const auto note = [&](const PrecompileOutcome&, std::size_t done, std::size_t total) {
            progress += fmt::format("{}/{} ", done, total);
        };
        const PrecompileRequest request{.paths = {work, work / "sub/circle"}, .jobs = 2};
        QCOMPARE(describe(precompile(sandbox.environment(), request, note)),
                 "fill.kpad sm_80 compiled; fill.kpad sm_90 compiled");
        QCOMPARE(progress, "1/2 2/2 ");

        const auto again = precompile(sandbox.environment(), {.paths = {work}, .targets = {{90}, {75}, {90}}}, {});
        QCOMPARE(describe(again), "fill.kpad sm_90 up to date; fill.kpad sm_75 compiled");
        const BuildResult later =
            BuildFlow(sandbox.environment()).build({.project = openProject(work / "sub/fill.kpad")}, {75});
        QVERIFY(later.cacheUse == CacheUse::Hit && later.build->id == again.at(1).id);
    }

    void letsEachFailureCostOnlyItself() {
        const Sandbox sandbox;
        sandbox.write("work/a.kpad", "= nonsense");
        writeProject(sandbox, "b.kpad", {.extraOptions = {"--time=written.csv"}}, {});
        sandbox.write("work/c.cu", "mistake");
        sandbox.write("work/d.cu", "__device__ const char* when = __TIME__;");
        sandbox.write("work/e.cu", needsBlock);
        const auto outcomes = precompile(
            sandbox.environment(), {.paths = {sandbox.folder()}, .targets = {{90}}, .defines = {{"BLOCK", "2"}}}, {});
        QCOMPARE(describe(outcomes),
                 "a.kpad sm_90 failed; b.kpad sm_90 failed; c.cu sm_90 failed; d.cu sm_90 failed; e.cu sm_90 compiled");
        KP_CONTAINS(outcomes[1].problem, "consent");
        KP_CONTAINS(outcomes[2].problem, "c.cu:1");
        KP_CONTAINS(outcomes[3].problem, "not cached");
        QVERIFY(!fs::exists(sandbox.folder() / "work/written.csv"));
    }

    void refusesNothingToDoAndObeysAStop() {
        const Sandbox sandbox;
        KP_REFUSES(precompile(sandbox.environment(), {.paths = {sandbox.folder()}}, {}), "nothing to compile");
        KP_REFUSES(precompile(sandbox.environment(), {.paths = {sandbox.folder() / "absent"}}, {}), "does not exist");
        std::stop_source stop;
        int reports = 0;
        const PrecompileRequest request{.paths = {sandbox.write("a.cu", "")}, .targets = {{80}, {90}}, .jobs = 1};
        const auto stopAtOnce = [&](const PrecompileOutcome&, std::size_t, std::size_t) {
            ++reports;
            stop.request_stop();
        };
        KP_REFUSES(precompile(sandbox.environment(), request, stopAtOnce, stop.get_token()), cancelled().what());
        QCOMPARE(reports, 1);
    }

    void givesOneTargetForEachKindOfGpu() {
        const DeviceList devices{.gpus = {{.capability = 90}, {.capability = 80}, {.capability = 90}}};
        QVERIFY(targetsOfGpus(devices) == (std::vector<Target>{{80}, {90}}));
    }
};

KP_TEST(PrecompileTest)

} // namespace kp::test

#include "precompile_test.moc"
