#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_arguments.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/progress_line.h"
#include "app/kpad/run_report.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/compile/kernel_list.h"
#include "core/project/project_file.h"
#include "core/tune/tune_export.h"
#include "core/tune/tune_table.h"
#include "core/tune/tuner.h"

namespace kp::cli {

namespace {

void applyTuning(const TuneCommand& command, TuningSetup& tuning) {
    std::set<std::string> names;
    for (const std::string& text : command.sweeps) {
        const NamedText sweep = parseAssignment("--sweep", text);
        if (!names.insert(sweep.name).second)
            throw badInput("--sweep names {} twice. List all its values in one.", sweep.name);
        setText(tuning.sweeps, sweep.name, sweep.text);
    }
    tuning.restrictions.insert(tuning.restrictions.end(), command.restrictions.begin(), command.restrictions.end());
    tuning.sizes.insert(tuning.sizes.end(), command.sizes.begin(), command.sizes.end());
    if (command.budget)
        tuning.budget = static_cast<unsigned>(parseCount("--budget", command.budget, limits::sweepCandidates));
    if (tuning.sweeps.empty())
        throw badInput("There is nothing to sweep. Give a name and its values: --sweep TILE=8,16,32.");
}

void requireUsableOutputs(const TuneCommand& command) {
    if (command.simulator.sampleBlocks)
        throw badInput("A sweep verifies each result, but --sample-blocks computes only part of it. Make the problem "
                       "smaller instead.");
    for (const std::string& file : command.exports)
        requireExportable(file);
    if (!command.bestProject.empty() && !isProjectFile(command.bestProject))
        throw badInput("--save-best {} must end in .kpad.", quote(command.bestProject));
}

void addFields(const TuneResult& result, Report& report) {
    const Json fields = Json::parse(tuneJson(result));
    for (const auto& field : fields.items())
        report[field.key().c_str()] = field.value();
}

TuneResult tuneWithProgress(LaunchStep& step, const TuneRequest& request) {
    const InterruptWatch interrupts;
    ProgressLine progress;
    const auto show = [&](const TuneResult& soFar) {
        progress.show(fmt::format("Tuning: {} of {}", soFar.trials.size(), soFar.planned));
    };
    return tune(step.runs, step.builds, request, show, interrupts.token());
}

void printResults(const TuneResult& result, const Report& report) {
    ReportTable table{tuneColumns(result)};
    for (const std::size_t trial : result.ranking())
        table.rows.push_back(tuneRow(result, trial));
    report.print(formatTable(std::move(table)));
    report.print("");
    report.print(result.summary());
    report.print(describeOutcome(result));
}

/// The winner's buffers; on the simulator, those of the last candidate that was right.
void saveWinner(const TuneCommand& command, LaunchStep& step, const TuneRequest& request, const TuneResult& result,
                Report& report) {
    std::optional<std::size_t> chosen = result.best();
    for (std::size_t index = 0; index < result.trials.size() && result.isSimulated; ++index)
        chosen = result.trials[index].status == TrialStatus::Ok ? index : chosen;
    if (!chosen)
        return;
    BuildInput input = request.subject.input;
    result.apply(result.trials[*chosen], input.project);
    if (!command.bestProject.empty() && result.isSimulated) {
        reportWarning("The simulator names no fastest, so --save-best wrote nothing.", report);
    } else if (!command.bestProject.empty()) {
        Project project = input.project;
        relocate(project, absolutePath(command.bestProject).parent_path());
        saveProject(project, absolutePath(command.bestProject));
    }
    if (command.saves.empty())
        return;
    std::vector<Save> saves;
    const Run winner =
        kp::execute({step.builds, step.runs},
                    {.input = input,
                     .device = request.device,
                     .simulation = {.threads = step.simulation.threads},
                     .reference = nullptr},
                    {.onPlanned = [&](const Run& run) { saves = parseSaves(command.saves, run.plan()); }});
    saveBuffers(step.runs, winner, saves, command.savesAnyway, report);
}

} // namespace

void execute(const TuneCommand& command, Report& report) {
    startBuildReport(report);
    addFields({}, report);
    requireUsableOutputs(command);
    const auto jobs = static_cast<unsigned>(parseCount("--jobs", command.jobs, limits::simulatorThreads));
    LaunchStep step(command);
    applyTuning(command, step.input.project.tuning);

    TuneRequest request{
        findSubject(step.builds, step.input, step.target()), {}, step.simulation, jobs, command.resumes, {}, step.gpu};
    TuneSubject& subject = request.subject;
    reportBuild(subject.built, report);
    if (!subject.built.build)
        return;
    step.adopt(*subject.built.build, subject.kernel, subject.input.project, report);
    const std::vector<DeviceInfo>& devices = step.chooseDevices(report);
    request.device = devices.front();
    request.otherDevices.assign(devices.begin() + 1, devices.end());

    const TuneResult result = tuneWithProgress(step, request);
    addFields(result, report);
    printResults(result, report);
    for (const std::string& file : command.exports)
        exportResults(result, file);
    if (result.wasStopped)
        return report.fail(ExitStatus::Interrupted, "Stopped. Add --resume to go on from here.");
    saveWinner(command, step, request, result, report);
    if (result.count(TrialStatus::Ok) == 0)
        report.fail(ExitStatus::KernelAtFault, "No candidate is right. " + result.trials.front().note);
}

} // namespace kp::cli
