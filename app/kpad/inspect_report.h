#pragma once

#include "app/kpad/report.h"
#include "core/analysis/inspect/inspection.h"

namespace kp::cli {

void addInspectionFields(const Inspection& inspection, Report& report);
void printInspection(const Inspection& inspection, const Report& report);

/// The JSON has every row, and the text those that differ. `names` head the two columns.
void reportComparison(const Comparison& comparison, std::span<const std::string> names, Report& report);

/// The hunks, as `diff -u` writes them; empty for texts with the same lines.
std::string unifiedDiff(std::string_view left, std::string_view right);

} // namespace kp::cli
