#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/base/user_folders.h"
#include "core/sim/simulator_runner.h"
#include "tests/support/checks.h"
#include "tests/support/mutation.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

namespace {

/// Puts one word of the code in the place of another that starts alike, which mostly leaves text that parses: a
/// register of another width, another type or state space, another label.
std::string withSwappedWord(std::string ptx, std::mt19937& random) {
    const std::size_t end = std::min(ptx.size(), ptx.find(".section"));
    const char mark = "%%..$"[random() % 5];
    const auto wordAt = [&] {
        const std::size_t chosen = ptx.find(mark, random() % end);
        const std::size_t first = chosen < end ? chosen : ptx.find(mark);
        std::size_t last = first + 1;
        while (isIdentifierCharacter(ptx[last]))
            ++last;
        return std::pair(first, last - first);
    };
    const auto from = wordAt();
    const auto to = wordAt();
    return ptx.replace(to.first, to.second, ptx.substr(from.first, from.second));
}

} // namespace

/// Damaged PTX must be refused, or run to a result. KERNELPAD_FUZZ_ROUNDS makes it longer, for a sanitised build.
class FuzzTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void damagedPtxNeverCrashes() {
        const std::uint64_t rounds =
            parseUnsigned(environmentVariable("KERNELPAD_FUZZ_ROUNDS").value_or("")).value_or(600);
        RunRig rig("cpu");
        const std::string source = readFile(repositoryFile("tests/sim/kernels/assorted.cu"), limits::sourceBytes);
        const std::unique_ptr<PlanRunner> simulator = makeSimulatorRunner();
        std::mt19937 random(3);
        for (const bool isDebug : {false, true}) {
            rig.project.build.isDebug = isDebug;
            LaunchPlan plan =
                rig.plan(source, {.grid = "2", .block = "64", .arguments = {{"out", "zeros(1024)"}}}).plan;
            plan.simulation.options = {.checks = true, .profiles = true, .threads = 1};
            QCOMPARE(outcomeOf(simulator->launch(plan, {})), "completed");
            plan.simulation.timeoutSeconds = 0.05;
            const std::string original = plan.module.ptx;
            std::uint64_t withFindings = 0;
            for (std::uint64_t round = 0; round < rounds; ++round) {
                plan.module.ptx = round % 4 == 0 ? mutatedPtx(original, random)
                                                 : withSwappedWord(withSwappedWord(original, random), random);
                try {
                    withFindings += simulator->launch(plan, {}).findings.empty() ? 0 : 1;
                } catch (const Error& refusal) {
                    QCOMPARE(refusal.kind(), ErrorKind::BadInput);
                }
            }
            QVERIFY(withFindings > rounds / 20);
        }
    }
};

KP_TEST(FuzzTest)
#include "fuzz_test.moc"
