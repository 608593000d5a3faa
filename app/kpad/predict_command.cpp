#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/speed_report.h"

namespace kp::cli {

namespace {

/// Sizes on the command line are those that the user wants to hear of.
void dropProjectsSizes(Project& project) {
    project.lesson.timed.clear();
    for (auto& [kernel, setup] : project.launches)
        setup.predictAt.clear();
}

} // namespace

void execute(const PredictCommand& command, Report& report) {
    startBuildReport(report);
    report["launch"] = nullptr;
    report["timing"] = nullptr;
    report["prediction"] = nullptr;
    report["predictions"] = Json::array();
    const Words names = command.gpus.empty() ? Words{""} : command.gpus;
    std::vector<PredictedGpu> gpus;
    for (const std::string& name : names)
        gpus.push_back(concerning("--gpu", [&] { return gpuToPredict(name); }));
    LaunchCommand simulated = command;
    simulated.gpu = names.front();
    LaunchStep step(simulated);
    if (!command.launch.list(SetupField::Argument).empty() || !command.launch.list(SetupField::Variable).empty() ||
        !command.build.defines.empty())
        dropProjectsSizes(step.input.project);
    const std::optional<RunRequest> run = step.plan(report);
    if (!run)
        return;
    std::optional<Error> firstProblem;
    for (const PredictedGpu& gpu : gpus) {
        try {
            const PredictedRun predicted = predictRun(step.builds, *run, gpu, true);
            report["predictions"].push_back(predictionJson(predicted));
            if (&gpu == &gpus.front())
                report["prediction"] = predictionJson(predicted);
            report.print(describePrediction(predicted, *run, command.showsRoofline));
            if (predicted.baselineProblem)
                throw Error(*predicted.baselineProblem);
        } catch (const Error& problem) { // One GPU may refuse a launch that the next takes.
            if (firstProblem && std::string_view(firstProblem->what()) != problem.what())
                reportWarning(problem.what(), report);
            firstProblem = firstProblem.value_or(problem);
        }
    }
    if (firstProblem)
        return report.fail(*firstProblem);
    Report::tell("This does not say whether the kernel is right. 'kpad run --check' does.");
}

} // namespace kp::cli
