#include "app/kpad/occupancy_report.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/base/text.h"
#include "core/base/units.h"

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

Cells cellsOf(const Target& target, const ResourceRow& row) {
    Cells cells{"  " + target.name()};
    if (const auto& used = row.resources) {
        cells.insert(cells.end(),
                     {std::to_string(used->registers), formatBytes(used->sharedBytes), formatBytes(used->localBytes),
                      row.knowsSpills ? formatBytes(used->spillStoreBytes) : "?"});
    }
    if (const auto& occupancy = row.occupancy) {
        cells.insert(cells.end(),
                     {std::to_string(occupancy->blocks), fmt::format("{}/{}", occupancy->warps, occupancy->maxWarps),
                      formatOccupancy(occupancy->warps, occupancy->maxWarps), describeLimits(*occupancy)});
    }
    return cells;
}

void printRows(const KernelTable& table, const Report& report) {
    const Cells header{"  Target", "Registers", "Shared", "Local", "Spills", "Blocks", "Warps", "Occupancy", "Limit"};
    TableLayout layout("lrrrrrrrl");
    layout.fit(header);
    for (const auto& [target, row] : table.rows)
        layout.fit(cellsOf(target, row));
    report.print(layout.line(header));
    for (const auto& [target, row] : table.rows) {
        const std::string line = layout.line(cellsOf(target, row));
        report.print(row.problem.empty() ? line : fmt::format("{}  {}", line, singleLine(row.problem)));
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
