#pragma once

#include "app/kpad/report.h"
#include "core/analysis/occupancy/target_table.h"

namespace kp::cli {

struct KernelTable {
    std::string kernel;
    BlockShape shape;
    bool isBlockGiven = false;
    std::vector<std::pair<Target, ResourceRow>> rows;
};

/// Prints the table, or adds its rows to the JSON.
void reportOccupancy(const KernelTable& table, bool showsCurves, Report& report);

} // namespace kp::cli
