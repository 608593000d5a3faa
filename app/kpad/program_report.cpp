#include "app/kpad/program_report.h"

#include "app/kpad/run_report.h"
#include "core/base/limits.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/program_run.h"

namespace kp::cli {
namespace {

Json timeJson(const std::optional<double>& microseconds) {
    return microseconds ? Json(*microseconds) : Json();
}

struct StepRow {
    std::string number;
    std::string what;
    std::string size;
    SourceLine place;
    std::optional<double> microseconds;
    std::uint64_t count = 1;
};

StepRow rowOf(const ProgramStep& step) {

    const auto ofLaunch = [](const ProgramLaunch& launch) {
        return StepRow{std::to_string(launch.number), shortKernelName(launch.kernel),
                       fmt::format("({}) × ({})", toString(launch.grid), toString(launch.block)), launch.place,
                       launch.microseconds};
    };
    const auto ofCopy = [](const ProgramCopy& copy) {
        const std::string what = replaceAll(nameOf(copy.kind), "-", " ");
        return StepRow{"", copy.memory.empty() ? what : what + ": " + copy.memory, formatBytes(copy.bytes), copy.place,
                       copy.microseconds};
    };
    return std::visit(Overloaded{ofLaunch, ofCopy}, step);
}

/// One row for each thing that a line does.
std::vector<StepRow> summed(const std::vector<StepRow>& rows) {
    std::vector<StepRow> sums;
    for (const StepRow& row : rows) {
        const auto same = std::ranges::find_if(
            sums, [&](const StepRow& each) { return each.place == row.place && each.what == row.what; });
        if (same == sums.end()) {
            sums.push_back(row);
            continue;
        }
        ++same->count;
        same->size = same->size == row.size ? row.size : "various";
        same->microseconds = same->microseconds.value_or(0) + row.microseconds.value_or(0);
    }
    return sums;
}

void tellSteps(const ProgramRun& run, bool listsAll) {
    std::vector<StepRow> rows;
    std::ranges::transform(run.steps, std::back_inserter(rows), rowOf);
    const bool isTimed = std::ranges::any_of(rows, [](const StepRow& row) { return row.microseconds.has_value(); });
    if (rows.empty() || (!listsAll && !isTimed))
        return;
    std::vector<std::vector<std::string>> table{
        {"Launch", "What", "Size", "Line", listsAll ? "" : "Times", isTimed ? "GPU time" : ""}};
    for (const StepRow& row : listsAll ? rows : summed(rows)) {
        const std::string file = fs::path(row.place.file).filename();
        table.push_back({row.number, row.what, row.size, file.empty() ? "" : fmt::format("{}:{}", file, row.place.line),
                         listsAll ? "" : groupDigits(row.count),
                         row.microseconds ? formatMicroseconds(*row.microseconds) : ""});
    }
    Report::tell('\n' + formatTable(table, "rlllrr"));
    if (run.steps.size() == limits::programSteps)
        Report::tell(fmt::format("Those are the first {} launches and copies.", groupDigits(run.steps.size())));
}

} // namespace

void reportProgramSteps(const ProgramRun& run, bool listsAll, Report& report) {
    if (!report.isJson())
        return tellSteps(run, listsAll);
    Json launches = Json::array();
    Json copies = Json::array();
    for (const ProgramStep& step : run.steps) {
        if (const auto* launch = std::get_if<ProgramLaunch>(&step)) {
            launches.push_back({{"kernel", launch->kernel},
                                {"file", launch->place.file},
                                {"line", launch->place.line},
                                {"grid", dimensionsJson(launch->grid)},
                                {"block", dimensionsJson(launch->block)},
                                {"shared_bytes", launch->sharedBytes},
                                {"time_us", timeJson(launch->microseconds)},
                                {"predicted_us", timeJson(launch->predictedUs)}});
        } else if (const auto* copy = std::get_if<ProgramCopy>(&step)) {
            copies.push_back({{"kind", nameOf(copy->kind)},
                              {"file", copy->place.file},
                              {"line", copy->place.line},
                              {"bytes", copy->bytes},
                              {"time_us", timeJson(copy->microseconds)}});
        }
    }
    report["launches"] = std::move(launches);
    report["copies"] = std::move(copies);
    report["launch_count"] = run.launchCount;
}

} // namespace kp::cli
