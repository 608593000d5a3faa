#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/run_report.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/machine/binary_build.h"
#include "core/run/time_predictor.h"

namespace kp::cli {

namespace {

Json predictionJson(const Prediction& prediction) {
    Json json{{"gpu", prediction.gpu},
              {"time_us", prediction.timeUs},
              {"low_us", prediction.lowUs},
              {"high_us", prediction.highUs},
              {"bound", nameOf(prediction.bound)},
              {"validated", prediction.validation == Validation::Validated},
              {"explanation", prediction.explanation},
              {"doubts", prediction.doubts},
              {"lines", Json::array()},
              {"remedies", Json::array()}};
    for (const LineShare& each : prediction.lines)
        json["lines"].push_back({{"file", each.place.file}, {"line", each.place.line}, {"share", each.share}});
    for (const Remedy& each : prediction.remedies)
        json["remedies"].push_back(
            {{"file", each.place.file}, {"line", each.place.line}, {"change", each.change}, {"speedup", each.speedup}});
    return json;
}

void printPrediction(const Prediction& prediction, const Report& report) {
    report.print(fmt::format("Predicted for the {}: {}, {}.", singleLine(prediction.gpu), prediction.describeTime(),
                             prediction.describeRange()));
    for (const std::string& doubt : prediction.doubts)
        report.print("  Do not rely on it. " + doubt);
    report.print("  " + prediction.explanation);
    for (const Remedy& remedy : prediction.remedies)
        report.print("  " + singleLine(remedy.describe()));
    std::vector<std::string> lines;
    for (const LineShare& each : prediction.mainLines())
        lines.push_back(fmt::format("{}:{} {:.0f}%", fs::path(each.place.file).filename().string(), each.place.line,
                                    100 * each.share));
    if (!lines.empty())
        report.print("  Where the warps spend their time: " + singleLine(join(lines, ", ")) + '.');
    report.print("  " + singleLine(prediction.describeValidation()));
}

} // namespace

void execute(const PredictCommand& command, Report& report) {
    startBuildReport(report);
    report["launch"] = nullptr;
    report["timing"] = nullptr;
    report["prediction"] = nullptr;
    report["predictions"] = Json::array();
    std::vector<PredictedGpu> gpus;
    for (const std::string& name : command.gpus.empty() ? Words{""} : command.gpus)
        gpus.push_back(concerning("--gpu", [&] { return gpuToPredict(name); }));
    LaunchCommand simulated = command;
    simulated.device = "cpu";
    LaunchStep step(simulated);
    if (command.build.targets.empty() && !isBinaryFile(step.input.project.sourcePath))
        step.input.project.targets = {Target{gpus.front().profile.capability}};
    const std::optional<RunRequest> run = step.plan(report);
    TimePredictor predictor(step.runs.environment());
    for (const PredictedGpu& gpu : run ? std::span(gpus) : std::span<PredictedGpu>()) {
        const Prediction prediction = predictor.predict(*buildToPredict(step.builds, *run, gpu.profile), *run, gpu);
        report["predictions"].push_back(predictionJson(prediction));
        report["prediction"] = Json(report["predictions"].front());
        printPrediction(prediction, report);
    }
    if (run)
        Report::tell("This does not say whether the kernel is right. 'kpad run --check' does.");
}

} // namespace kp::cli
