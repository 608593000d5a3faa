#include "app/kpad/speed_report.h"

#include "app/kpad/build_step.h"
#include "app/kpad/run_report.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <ranges>

namespace kp::cli {

namespace {

Json optionalJson(std::optional<double> value, double unit) {
    return value ? Json(*value / unit) : Json();
}

Json rooflineJson(const Roofline& roofline) {
    constexpr double giga = 1e9;
    const Ceilings& ceilings = roofline.ceilings;
    return {{"bound", (roofline.isBoundByCompute() ? roofline.compute : roofline.bandwidth).name},
            {"share", roofline.share()},
            {"flop_per_byte", optionalJson(roofline.intensity(), 1)},
            {"ceilings",
             {{"memory_gb_per_s", ceilings.memoryBytes / giga},
              {"l2_gb_per_s", ceilings.l2Bytes / giga},
              {"fp32_gflop_per_s", ceilings.singleFlops / giga},
              {"fp64_gflop_per_s", ceilings.doubleFlops / giga},
              {"tensor_gflop_per_s", ceilings.tensorFlops / giga}}}};
}

Json stallsJson(std::span<const StallShare> stalls) {
    Json json = Json::object();
    for (const StallShare& stall : stalls)
        json[stall.reason] = stall.share;
    return json;
}

Json countersJson(const CounterReport& counters) {
    Json json{{"step", counters.step + 1},
              {"bound", nameOf(counters.diagnosis.bound)},
              {"explanation", counters.diagnosis.explanation}};
    for (const auto& [counter, name] : enumNames(Counter{}))
        json[std::string(name)] = nullptr;
    for (const CounterValue& value : counters.values)
        json[std::string(nameOf(value.counter))] = value.share;
    json["stalls"] = stallsJson(counters.stalls);
    json["lines"] = Json::array();
    for (const LineStalls& line : counters.lines)
        json["lines"].push_back({{"file", line.place.file},
                                 {"line", line.place.line},
                                 {"share", line.share},
                                 {"stalls", stallsJson(line.reasons)}});
    return json;
}

std::string shortPlace(const SourceLine& place) {
    return singleLine(fmt::format("{}:{}", fs::path(place.file).filename().string(), place.line));
}

void tellCounters(const CounterReport& counters) {
    constexpr double leastShare = 0.05;
    Report::tell("From the GPU's counters: " + counters.diagnosis.explanation);
    std::vector<std::string> units;
    std::vector<std::string> others;
    for (const auto& [counter, share] : counters.values) {
        if (counter > Counter::Memory || share >= 0.005)
            (counter > Counter::Memory ? others : units)
                .push_back(fmt::format("{} {:.0f}%", titleOf(counter), 100 * share));
    }
    if (!units.empty())
        Report::tell(fmt::format("  Shares of each unit's peak: {}.", join(units, ", ")));
    Report::tell(fmt::format("  {}.", join(others, ", ")));
    for (const LineStalls& line : counters.lines | std::views::take(5)) {
        if (line.share >= leastShare)
            Report::tell(fmt::format("  {}: {:.0f}% of the warps' time, mostly waiting for {} ({}).",
                                     shortPlace(line.place), 100 * line.share, line.reasons.front().awaited(),
                                     line.reasons.front().reason));
    }
    if (!counters.stallProblem.empty())
        Report::tell("  " + counters.stallProblem);
}

} // namespace

void reportBaseline(const BaselineComparison& comparison, Report& report) {
    const Speedup& speedup = comparison.speedup;
    report["baseline"] = {{"name", comparison.name},
                          {"verdict", nameOf(speedup.verdict)},
                          {"speedup", speedup.ratio},
                          {"low", speedup.low},
                          {"high", speedup.high},
                          {"median_us", speedup.medianUs},
                          {"baseline_median_us", speedup.baselineMedianUs},
                          {"rounds", speedup.rounds},
                          {"launch_guessed", !comparison.guessedLaunch.empty()}};
    narrate(report, fmt::format("Against {}: {} ({} with 99% confidence; {} to {}, in {} rounds)", comparison.name,
                                speedup.headline(), speedup.interval(), formatMicroseconds(speedup.medianUs),
                                formatMicroseconds(speedup.baselineMedianUs), speedup.rounds));
    if (!comparison.guessedLaunch.empty())
        narrate(report, "  " + comparison.guessedLaunch);
}

void reportRoofline(const Roofline& roofline, Report& report) {
    report["roofline"] = rooflineJson(roofline);
    narrate(report, "Roofline: " + roofline.describe());
}

void reportCounters(const Run& run, Report& report) {
    if (run.countersProblem)
        reportWarning(fmt::format("The counters cannot be read. {}", run.countersProblem->what()), report);
    if (!run.counters)
        return;
    report["counters"] = countersJson(*run.counters);
    if (!report.isJson())
        tellCounters(*run.counters);
}

Json predictionJson(const PredictedRun& predicted) {
    const Prediction& prediction = predicted.prediction;
    Json json{{"gpu", prediction.gpu},
              {"at", predicted.sizes.empty() ? Json() : Json(predicted.sizes)},
              {"time_us", prediction.timeUs},
              {"low_us", prediction.lowUs},
              {"high_us", prediction.highUs},
              {"bound", nameOf(prediction.diagnosis.bound)},
              {"validated", prediction.validation == Validation::Validated},
              {"explanation", prediction.diagnosis.explanation},
              {"doubts", prediction.doubts},
              {"lines", Json::array()},
              {"remedies", Json::array()},
              {"steps", Json::array()},
              {"baseline", nullptr},
              {"roofline", predicted.roofline ? rooflineJson(*predicted.roofline) : Json()}};
    for (const LineShare& each : prediction.lines)
        json["lines"].push_back({{"file", each.place.file}, {"line", each.place.line}, {"share", each.share}});
    for (const Remedy& each : prediction.remedies)
        json["remedies"].push_back(
            {{"file", each.place.file}, {"line", each.place.line}, {"change", each.change}, {"speedup", each.speedup}});
    for (const PredictedStep& step : prediction.steps)
        json["steps"].push_back({{"time_us", step.timeUs}, {"bound", nameOf(step.bound)}});
    if (const std::optional<PredictedSpeedup>& speedup = predicted.speedup)
        json["baseline"] = {{"name", speedup->name},
                            {"verdict", speedup->verdict ? Json(nameOf(*speedup->verdict)) : Json()},
                            {"speedup", speedup->ratio()},
                            {"time_us", speedup->baselineUs},
                            {"launch_guessed", !speedup->guessedLaunch.empty()}};
    return json;
}

std::string describePrediction(const PredictedRun& predicted, const RunRequest& run, bool showsRoofline) {
    const Prediction& prediction = predicted.prediction;
    std::string text = singleLine(fmt::format("Predicted for {}: {}, {}.", predicted.describeSubject(),
                                              prediction.describeTime(), prediction.describeRange()));
    const auto add = [&](std::string_view line) { text += "\n  " + singleLine(line); };
    for (const std::string& doubt : prediction.doubts)
        add("Do not rely on it. " + doubt);
    for (std::size_t index = 0; const PredictedStep& step : prediction.steps) {
        const std::string& kernel = run.planned->steps.at(index++).kernel;
        add(fmt::format("Step {}: {} for {}, bound by {}", index, formatPredictedTime(step.timeUs), kernel,
                        nameOf(step.bound)));
    }
    add(prediction.diagnosis.explanation);
    for (const Remedy& remedy : prediction.remedies)
        add(remedy.describe());
    std::vector<std::string> lines;
    for (const LineShare& each : prediction.mainLines())
        lines.push_back(fmt::format("{} {:.0f}%", shortPlace(each.place), 100 * each.share));
    if (!lines.empty())
        add(fmt::format("Where the warps spend their time: {}.", join(lines, ", ")));
    if (const std::optional<PredictedSpeedup>& speedup = predicted.speedup)
        add(trim(fmt::format("Against {}, at {}: {}. {}", speedup->name, formatPredictedTime(speedup->baselineUs),
                             speedup->headline(), speedup->guessedLaunch)));
    if (showsRoofline)
        add(predicted.roofline ? "Roofline: " + predicted.roofline->describe()
                               : "A roofline needs the bytes that a launch moves. Give them with --bytes.");
    add(prediction.describeValidation());
    return text;
}

} // namespace kp::cli
