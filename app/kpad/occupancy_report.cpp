#include "app/kpad/occupancy_report.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/report/resource_columns.h"

namespace kp::cli {
namespace {

using Cells = std::vector<std::string>;

Json curvesJson(const OccupancyInput& input) {
    Json curves;
    for (const auto& [axis, name] : enumNames(OccupancyAxis{})) {
        Json& steps = curves[replaceAll(name, "-", "_")];
        for (const OccupancyStep& step : occupancyCurve(axis, input))
            steps.push_back({{"up_to", step.last}, {"blocks_per_sm", step.blocks}, {"warps_per_sm", step.warps}});
    }
    return curves;
}

Json rowJson(const KernelTable& table, const Target& target, const ResourceRow& row, bool showsCurves) {
    const Dim3& block = table.shape.threads;
    Json json{{"kernel", table.kernel},
              {"arch", target.name()},
              {"block", {block.x, block.y, block.z}},
              {"dynamic_shared_bytes", table.shape.dynamicSharedBytes},
              {"error", row.problem.empty() ? Json() : Json(row.problem)}};
    const auto addResource = [&](const char* field, std::uint32_t KernelResources::*member) {
        json[field] = row.resources ? Json((*row.resources).*member) : Json();
    };
    addResource("registers", &KernelResources::registers);
    addResource("shared_bytes", &KernelResources::sharedBytes);
    addResource("local_bytes", &KernelResources::localBytes);
    addResource("spill_store_bytes", &KernelResources::spillStoreBytes);
    addResource("spill_load_bytes", &KernelResources::spillLoadBytes);
    if (!row.knowsSpills)
        json["spill_store_bytes"] = json["spill_load_bytes"] = nullptr;
    addResource("barriers", &KernelResources::barriers);
    for (const char* field : {"blocks_per_sm", "warps_per_sm", "max_warps_per_sm", "occupancy", "advice"})
        json[field] = nullptr;
    json["limits"] = Json::array();
    if (!row.occupancy || !row.input)
        return json;
    json["blocks_per_sm"] = row.occupancy->blocks;
    json["warps_per_sm"] = row.occupancy->warps;
    json["max_warps_per_sm"] = row.occupancy->maxWarps;
    json["occupancy"] = row.occupancy->fraction();
    const OccupancyAdvice advice = adviseOn(*row.input);
    json["advice"] = trim(advice.cause + ' ' + advice.remedy);
    for (const OccupancyLimit limit : row.occupancy->limits())
        json["limits"].push_back(nameOf(limit));
    if (showsCurves)
        json["curves"] = curvesJson(*row.input);
    return json;
}

void printRows(const KernelTable& table, const Report& report) {
    using enum ResourceColumn;
    constexpr std::array columns{Registers, Shared, Local, Spills, Blocks, Warps, Occupancy, Limit};
    ReportTable cells{{{"  Target"}}};
    for (const ResourceColumn column : columns)
        cells.columns.push_back(headingOf(column));
    for (const auto& [target, row] : table.rows) {
        TableRow& line = cells.rows.emplace_back(TableRow{"  " + target.name()});
        for (const ResourceColumn column : columns) {
            if (column <= Spills ? row.resources.has_value() : row.occupancy.has_value())
                line.push_back(cellOf(row, column));
        }
    }
    // A problem takes the place of the cells that are missing, and so has no part in the columns' widths.
    const std::string text = formatTable(std::move(cells));
    for (std::size_t index = 0; const std::string_view line : splitLines(text)) {
        const std::string problem = index++ > 0 ? singleLine(table.rows[index - 2].second.problem) : "";
        report.print(problem.empty() ? std::string(line) : fmt::format("{}  {}", line, problem));
    }
}

/// Each text once, after the targets that it is true of.
void printNotes(const KernelTable& table, const Report& report) {
    std::vector<std::pair<std::string, Cells>> notes;
    const auto add = [&](const std::string& text, const Target& target) {
        const auto known = std::find_if(notes.begin(), notes.end(), [&](auto& note) { return note.first == text; });
        if (known != notes.end())
            known->second.push_back(target.name());
        else if (!text.empty())
            notes.emplace_back(text, Cells{target.name()});
    };
    for (const auto& [target, row] : table.rows) {
        const OccupancyAdvice advice = row.input ? adviseOn(*row.input) : OccupancyAdvice();
        if (row.occupancy && (!row.occupancy->isFull() || !advice.remedy.empty()))
            add(std::string(trim(advice.cause + ' ' + advice.remedy)), target);
        if (row.resources)
            add(describeLocalMemory(*row.resources, row.knowsSpills), target);
    }
    for (const auto& [text, targets] : notes)
        report.print(fmt::format("  {}: {}", join(targets, ", "), text));
}

void printCurves(const Target& target, const OccupancyInput& input, const Report& report) {
    constexpr std::array titles{"Threads", "Registers", "Shared bytes"};
    constexpr std::uint32_t longestBar = 32;
    const std::uint32_t maxWarps = input.architecture.warps;
    for (const auto& [axis, name] : enumNames(OccupancyAxis{})) {
        std::vector<Cells> rows{{fmt::format("  {}, up to", titles.at(static_cast<std::size_t>(axis))), "Blocks",
                                 "Occupancy", "on " + target.name()}};
        const std::uint64_t present = valueOn(axis, input);
        bool isPast = false;
        for (const OccupancyStep& step : occupancyCurve(axis, input)) {
            const bool isPresent = present <= step.last && !std::exchange(isPast, true);
            rows.push_back({groupDigits(step.last), std::to_string(step.blocks), formatOccupancy(step.warps, maxWarps),
                            std::string(step.warps * longestBar / maxWarps, '#') + (isPresent ? " <- now" : "")});
        }
        report.print('\n' + formatTable(rows, "rrrl"));
    }
}

} // namespace

void reportOccupancy(const KernelTable& table, bool showsCurves, Report& report) {
    const bool isFirst = report["occupancy"].empty();
    for (const auto& [target, row] : table.rows)
        report["occupancy"].push_back(rowJson(table, target, row, showsCurves));
    const std::uint32_t dynamicBytes = table.shape.dynamicSharedBytes;
    report.print(fmt::format(
        "{}{}, in blocks of {}{}{}", isFirst ? "" : "\n", singleLine(table.kernel),
        counted(table.shape.threads.volume(), "thread"), table.isBlockGiven ? "" : " (--block sets another size)",
        dynamicBytes > 0 ? ", with " + formatBytes(dynamicBytes) + " of dynamic shared memory" : ""));
    printRows(table, report);
    printNotes(table, report);
    for (const auto& [target, row] : table.rows) {
        if (showsCurves && row.input)
            printCurves(target, *row.input, report);
    }
}

} // namespace kp::cli
