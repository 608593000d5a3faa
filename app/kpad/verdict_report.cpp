#include "app/kpad/verdict_report.h"

#include "app/kpad/build_step.h"
#include "app/kpad/run_report.h"
#include "core/base/units.h"

namespace kp::cli {

namespace {

Json mismatchJson(const std::optional<Mismatch>& mismatch) {
    if (!mismatch)
        return nullptr;
    return {{"index", mismatch->element},
            {"place", mismatch->place},
            {"actual", mismatch->actual},
            {"expected", mismatch->expected}};
}

Json optionalJson(std::optional<double> value, double unit) {
    return value ? Json(*value / unit) : Json();
}

} // namespace

void reportChecks(const Run& run, Report& report) {
    for (const std::string& warning : run.warnings)
        reportWarning(warning, report);
    for (const BufferCheck& check : run.checks) {
        report["checks"].push_back({{"buffer", check.name},
                                    {"against", check.against},
                                    {"ok", check.isRight()},
                                    {"elements", check.elements},
                                    {"differing", check.differing},
                                    {"untouched", check.untouched},
                                    {"written", check.wasWritten},
                                    {"largest_error", check.largestError},
                                    {"first", mismatchJson(check.first)},
                                    {"worst", mismatchJson(check.worst)},
                                    {"message", check.describe()}});
        narrate(report, check.describe());
    }
    if (run.verdict() == RunVerdict::Wrong)
        report.fail(ExitStatus::KernelAtFault, report.isJson() ? run.summary() : "The result is wrong.");
}

void reportBaseline(const BaselineComparison& comparison, Report& report) {
    const Speedup& speedup = comparison.speedup;
    report["baseline"] = {{"name", comparison.name},
                          {"verdict", nameOf(speedup.verdict)},
                          {"speedup", speedup.ratio},
                          {"low", speedup.low},
                          {"high", speedup.high},
                          {"median_us", speedup.medianUs},
                          {"baseline_median_us", speedup.baselineMedianUs},
                          {"rounds", speedup.rounds}};
    narrate(report, fmt::format("Against {}: {} ({} with 99% confidence; {} to {}, in {} rounds)", comparison.name,
                                speedup.headline(), speedup.interval(), formatMicroseconds(speedup.medianUs),
                                formatMicroseconds(speedup.baselineMedianUs), speedup.rounds));
}

void reportRoofline(const Roofline& roofline, Report& report) {
    constexpr double giga = 1e9;
    const Ceilings& ceilings = roofline.ceilings;
    report["roofline"] = {{"bound", (roofline.isBoundByCompute() ? roofline.compute : roofline.bandwidth).name},
                          {"share", roofline.share()},
                          {"flop_per_byte", optionalJson(roofline.intensity(), 1)},
                          {"ceilings",
                           {{"memory_gb_per_s", ceilings.memoryBytes / giga},
                            {"l2_gb_per_s", ceilings.l2Bytes / giga},
                            {"fp32_gflop_per_s", ceilings.singleFlops / giga},
                            {"fp64_gflop_per_s", ceilings.doubleFlops / giga},
                            {"tensor_gflop_per_s", ceilings.tensorFlops / giga}}}};
    narrate(report, "Roofline: " + roofline.describe());
}

} // namespace kp::cli
