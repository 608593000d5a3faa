#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "core/exports/export.h"

namespace kp::cli {

void execute(const ExportCommand& command, Report& report) {
    startBuildReport(report);
    report["launch"] = nullptr;
    report["command"] = nullptr;
    const auto form = parseChoice<ExportForm>("--as", command.form);
    LaunchCommand simulated = command;
    simulated.device = "cpu";
    LaunchStep step(simulated);
    if (const std::optional<RunRequest> run = step.plan(report)) {
        const std::string line = exportRun(*run, form, absolutePath(command.output));
        report["command"] = line;
        report.print(fmt::format("Wrote {}. In its folder, run: {}", singleLine(command.output), singleLine(line)));
    }
}

} // namespace kp::cli
