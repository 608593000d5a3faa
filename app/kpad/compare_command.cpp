#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/run_report.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/run/comparison.h"
#include "core/run/guesses.h"

namespace kp::cli {
namespace {

bool isAtFault(const ComparedKernel& kernel) {
    return kernel.run && (kernel.run->verdict() == RunVerdict::Wrong || kernel.run->verdict() == RunVerdict::Failed);
}

Json comparedJson(const ComparedKernel& kernel) {
    Json row{{"kernel", kernel.name}, {"verdict", nullptr},     {"message", kernel.problem},
             {"grid", nullptr},       {"block", nullptr},       {"guessed", Json::array()},
             {"median_us", nullptr},  {"predicted_us", nullptr}};
    if (const std::optional<Run>& run = kernel.run) {
        row.update({{"verdict", nameOf(run->verdict())},
                    {"message", run->summary()},
                    {"grid", dimensionsJson(run->plan().first().grid)},
                    {"block", dimensionsJson(run->plan().first().block)},
                    {"guessed", fieldsJson(guessesBehind(*run))}});
        if (const auto time = kernel.microseconds())
            row[run->timing ? "median_us" : "predicted_us"] = *time;
    }
    return row;
}

TableRow comparedRow(const ComparedKernel& kernel, const ComparedKernel& first) {
    if (!kernel.run)
        return {kernel.name, "", "not run"};
    const Run& run = *kernel.run;
    const KernelLaunch& launch = run.plan().first();
    const auto isGuessedShape = [](const Provenance& each) {
        return each.origin == FieldOrigin::Guess &&
               (each.id.field == SetupField::Grid || each.id.field == SetupField::Block);
    };
    TableRow row{
        kernel.name,
        fmt::format("({}) × ({}){}", toString(launch.grid), toString(launch.block),
                    std::ranges::any_of(run.planned->steps.front().origins, isGuessedShape) ? ", guessed" : ""),
        std::string(&kernel == &first && run.verdict() == RunVerdict::Unchecked ? "reference" : nameOf(run.verdict()))};
    if (const auto time = kernel.microseconds()) {
        const bool isInDoubt = run.predicted && !run.predicted->prediction.doubts.empty();
        row.push_back(run.timing ? formatMicroseconds(*time)
                                 : formatPredictedTime(*time) + (isInDoubt ? ", in doubt" : ""));
        if (const auto firstTime = first.microseconds(); firstTime && !isAtFault(kernel))
            row.push_back(fmt::format("{:.{}f}×", *firstTime / *time, run.timing ? 2 : 1));
    }
    return row;
}

} // namespace

void execute(const CompareCommand& command, Report& report) {
    startBuildReport(report);
    report["results"] = Json::array();
    if (!command.saves.empty())
        throw badInput("--save takes the results of one kernel. Use it with 'kpad run'.");
    LaunchStep step(command);
    step.prefersFirstKernel = true;
    std::optional<RunRequest> first = step.plan(report);
    if (!first)
        return;
    step.chooseDevices(report);
    first->timed = Timed::Alone;
    first->predictedGpu = step.gpu;
    const std::vector<ComparedKernel> kernels = compareKernels({step.builds, step.runs}, *first);

    std::vector<TableRow> rows{{"Kernel", "Launch", "Result",
                                first->device.can.measureTime ? "Time" : "Predicted for the " + step.gpu.profile.name,
                                "Speed"}};
    for (const ComparedKernel& kernel : kernels) {
        report["results"].push_back(comparedJson(kernel));
        rows.push_back(comparedRow(kernel, kernels.front()));
    }
    report.print(formatTable(rows, "lllrr"));
    for (const ComparedKernel& kernel : kernels) {
        if (!kernel.run || isAtFault(kernel))
            narrate(report, fmt::format("{}: {}", kernel.name, kernel.run ? kernel.run->summary() : kernel.problem));
    }
    if (const auto count = static_cast<std::uint64_t>(std::ranges::count_if(kernels, isAtFault)); count > 0)
        report.fail(ExitStatus::KernelAtFault,
                    fmt::format("{} not right.", counted(count, "kernel is", "kernels are")));
}

} // namespace kp::cli
