#include "core/report/resource_columns.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace kp {

TableColumn headingOf(ResourceColumn column) {
    constexpr std::array titles{"Registers", "Shared",    "Local",      "Spills", "Threads",
                                "Blocks/SM", "Occupancy", "Limited by", "Warps"};
    return {titles.at(static_cast<std::size_t>(column)), column != ResourceColumn::Limit};
}

std::optional<std::uint32_t> amountOf(const ResourceRow& row, ResourceColumn column) {
    if (!row.resources || column > ResourceColumn::Spills || (column == ResourceColumn::Spills && !row.knowsSpills))
        return std::nullopt;
    const KernelResources& used = *row.resources;
    return std::array{used.registers, used.sharedBytes, used.localBytes, used.spillStoreBytes}.at(
        static_cast<std::size_t>(column));
}

std::string formatAmount(std::uint32_t amount, ResourceColumn column) {
    return column == ResourceColumn::Registers ? std::to_string(amount) : formatBytes(amount);
}

std::string cellOf(const ResourceRow& row, ResourceColumn column) {
    if (const auto amount = amountOf(row, column))
        return formatAmount(*amount, column);
    if (column <= ResourceColumn::Spills || !row.occupancy || !row.input)
        return "–";
    const Occupancy& occupancy = *row.occupancy;
    if (column == ResourceColumn::Threads || column == ResourceColumn::Blocks)
        return groupDigits(column == ResourceColumn::Blocks ? occupancy.blocks : row.input->shape.threads.volume());
    if (column == ResourceColumn::Warps)
        return fmt::format("{}/{}", occupancy.warps, occupancy.maxWarps);
    if (column == ResourceColumn::Occupancy)
        return formatOccupancy(occupancy.warps, occupancy.maxWarps);
    return (occupancy.blocks == 0 ? "no launch: " : "") + describeLimits(occupancy);
}

} // namespace kp
