#include "app/kpad/simulation_report.h"

#include "app/kpad/run_report.h"
#include "core/analysis/access/access_explanation.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/base/units.h"
#include "core/report/profile_table.h"

namespace kp::cli {
namespace {

bool isPartial(const SimulationResult& simulation) {
    return simulation.blocksRun < simulation.blocksInGrid;
}

std::string describeBlocks(const SimulationResult& simulation) {
    return fmt::format("{} of {}", groupDigits(simulation.blocksRun), counted(simulation.blocksInGrid, "block"));
}

std::string profileLabel(const SimulationResult& simulation) {
    std::string label(describe(simulation.profile.value_or(Profile()).code));
    if (isPartial(simulation))
        label += fmt::format(" {} {}, not scaled up.",
                             simulation.isSampled ? "From a sample of" : "From a run that ended after",
                             describeBlocks(simulation));
    return label;
}

Json countsJson(const Counts& counts) {
    Json json = {{"instructions", counts.instructions}, {"active_lanes", counts.activeLanes}};
    const auto add = [&](std::string_view name, std::string_view unit, const Traffic& traffic) {
        json[fmt::format("{}_requests", name)] = traffic.requests;
        json[fmt::format("{}_{}", name, unit)] = traffic.actual;
        json[fmt::format("{}_{}_ideal", name, unit)] = traffic.ideal;
    };
    add("global_load", "sectors", counts.globalLoads);
    add("global_store", "sectors", counts.globalStores);
    add("global_atomic", "sectors", counts.globalAtomics);
    add("shared", "wavefronts", counts.traffic(MemorySpace::Shared));
    return json;
}

Json accessJson(const WarpAccess& access) {
    const AccessExplanation explanation = explain(access);
    return {{"array", access.array},
            {"space", nameOf(access.pattern.space)},
            {"kind", nameOf(access.pattern.kind)},
            {"actual", explanation.cost.actual},
            {"ideal", explanation.cost.ideal},
            {"headline", explanation.headline},
            {"explanation", explanation.sentence},
            {"advice", explanation.advice}};
}

/// Adds the profile's counts to `json`.
Json profileJson(const Profile& profile, Json json) {
    json["code"] = nameOf(profile.code);
    json.update(countsJson(profile.total()));
    json["lines"] = Json::array();
    for (const LineProfile& line : profile.lines) {
        Json row = {{"file", line.file}, {"line", line.line}};
        row.update(countsJson(line.counts));
        row["worst_access"] = line.examples.empty() ? Json() : accessJson(line.examples.front());
        json["lines"].push_back(std::move(row));
    }
    return json;
}

void tellProfile(const Profile& profile, ReportTable table, std::string_view label) {
    Report::tell(fmt::format("\n{}\n{}", formatTable(std::move(table)), label));
    for (const LineProfile& line : profile.lines) {
        for (const WarpAccess& access : line.examples) {
            const AccessExplanation explanation = explain(access);
            if (explanation.cost.actual > explanation.cost.ideal) {
                Report::tell(fmt::format("\n{}{}\n  {}\n  {}", placePrefix(line.file, line.line), explanation.headline,
                                         explanation.sentence, explanation.advice));
            }
        }
    }
    Report::tell("");
}

Json linesNotRunJson(const std::optional<LineCoverage>& lines) {
    if (!lines)
        return nullptr;
    Json places = Json::array();
    for (const SourceLine& place : lines->notRun)
        places.push_back({{"file", place.file}, {"line", place.line}});
    return places;
}

void tellCleanCheck(std::string_view extent, bool sawUnoptimisedCode, const std::optional<LineCoverage>& lines) {
    Report::tell(fmt::format("No findings{}. Checked: bounds, alignment, races, undefined values, division by zero, "
                             "barriers, warp masks, asynchronous work and deadlock.",
                             extent));
    if (!sawUnoptimisedCode)
        Report::tell(
            "There is no build of the kernel with --debug, so accesses that the optimiser removed were not checked.");
    if (const std::string notRun = describeLinesNotRun(lines); !notRun.empty())
        Report::tell(notRun);
}

} // namespace

void reportSimulation(const ProgramRun& run, const ProgramRequest& request, Report& report) {
    if (report.isJson()) {
        report["lines_not_run"] = linesNotRunJson(run.lines);
        report["profile"] = run.profile ? profileJson(*run.profile, {{"label", describe(run.profile->code)}}) : Json();
        return;
    }
    SourceFiles files;
    const auto linesOf = [&](const fs::path& file) {
        const std::string* text = files.text(file);
        return splitLines(text != nullptr ? std::string_view(*text) : "");
    };
    if (run.profile && !run.profile->lines.empty())
        tellProfile(*run.profile, profileTable(*run.profile, request.sources.files.front(), linesOf),
                    describe(run.profile->code));
    if (request.simulation.checks && run.findings.empty())
        tellCleanCheck(" in " + counted(run.launchCount, "launch", "launches"), run.sawUnoptimisedCode, run.lines);
}

void reportSimulation(const Run& run, Report& report) {
    const RunResult& result = run.result;
    if (!result.simulation)
        return;
    const SimulationResult& simulation = *result.simulation;
    report["simulation_ms"] = simulation.milliseconds;
    report["simulation"] = {{"checked", simulation.wasChecked},
                            {"sampled", simulation.isSampled},
                            {"blocks_run", simulation.blocksRun},
                            {"blocks_in_grid", simulation.blocksInGrid}};
    if (report.isJson()) {
        const Json extent{{"label", profileLabel(simulation)},
                          {"sampled", simulation.isSampled},
                          {"blocks_run", simulation.blocksRun},
                          {"blocks_in_grid", simulation.blocksInGrid}};
        report["lines_not_run"] = linesNotRunJson(simulation.lines);
        report["profile"] = simulation.profile ? profileJson(*simulation.profile, extent) : Json();
        return;
    }
    if (simulation.profile && !simulation.profile->lines.empty())
        tellProfile(*simulation.profile, profileTable(run), profileLabel(simulation));
    if (!result.isCompleted)
        return;
    if (simulation.isSampled)
        Report::tell(fmt::format("A sample of {} ran, so the buffers hold only part of the result.",
                                 describeBlocks(simulation)));
    Report::tell(fmt::format("Simulated in {}; this is not a GPU time.", formatMilliseconds(simulation.milliseconds)));
    if (simulation.wasChecked && result.findings.empty())
        tellCleanCheck(simulation.isSampled ? " in the sampled blocks" : "", run.sawUnoptimisedCode(),
                       simulation.lines);
}

} // namespace kp::cli
