#pragma once

#include "core/analysis/occupancy/target_table.h"
#include "core/report/table.h"

namespace kp {

enum class ResourceColumn { Registers, Shared, Local, Spills, Threads, Blocks, Occupancy, Limit, Warps };

TableColumn headingOf(ResourceColumn column);
/// Registers or bytes; nothing where that is not known, and for the columns after Spills.
std::optional<std::uint32_t> amountOf(const ResourceRow& row, ResourceColumn column);
std::string formatAmount(std::uint32_t amount, ResourceColumn column);
/// A dash for what is not known.
std::string cellOf(const ResourceRow& row, ResourceColumn column);

} // namespace kp
