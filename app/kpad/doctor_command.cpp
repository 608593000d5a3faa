#include "app/kpad/commands.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/machine/build_flow.h"
#include "core/machine/doctor.h"
#include "core/machine/run_flow.h"
#include "core/program/confinement.h"
#include "core/toolkit/toolkit.h"

namespace kp::cli {
namespace {

MachineCheck checkSandbox() {
    if (const auto reason = whyNoSandbox())
        return {"Sandbox", Health::Limited, "No sandbox", *reason, "Whole programs can run only with all your rights."};
    return {"Sandbox", Health::Good, "Landlock and seccomp", "Whole programs can be confined."};
}

} // namespace

void execute(const DoctorCommand& command, Report& report) {
    if (command.installs) {
        const InterruptWatch interrupt;
        Report::tell(describeFetch());
        Report::tell(fetchToolkit(interrupt.token()));
    }
    if (command.installsCutlass) {
        const InterruptWatch interrupt;
        Report::tell(fetchCutlass(interrupt.token()));
    }
    const Environment environment = Environment::detect();
    BuildFlow flow(environment);
    std::vector<Target> targets;
    std::optional<Error> compilerFailure;
    try {
        targets = flow.supportedTargets();
    } catch (const Error& error) {
        compilerFailure = error;
    }

    report["version"] = KERNELPAD_VERSION;
    report["checks"] = Json::array();
    std::vector<std::vector<std::string>> rows;
    std::vector<MachineCheck> checks = checkMachine(environment, flow, targets, RunFlow(environment).listDevices());
    checks.push_back(checkSandbox());
    for (const MachineCheck& check : checks) {
        report["checks"].push_back({{"subject", toLower(check.subject)},
                                    {"status", nameOf(check.health)},
                                    {"found", check.found},
                                    {"detail", check.detail},
                                    {"advice", check.advice}});
        rows.push_back({check.subject, std::string(nameOf(check.health)), check.found});
        for (const std::string& note : {check.detail, check.advice}) {
            if (!note.empty())
                rows.push_back({"", "", note});
        }
    }
    report.print(formatTable(rows));
    // The simulator stands in for a GPU, but nothing does for a compiler.
    if (compilerFailure)
        report.fail(ExitStatus::Missing, compilerFailure->what());
}

} // namespace kp::cli
