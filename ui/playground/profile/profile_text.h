#pragma once

#include "core/device/profile.h"
#include "ui/kit/line_heat.h"

namespace kp::ui {

/// `total` shared out over `count`; 0 where that is 0.
double average(std::uint64_t total, std::uint64_t count);
/// "4", "4.5": at most one decimal.
QString figureText(double value);

/// Whether it exceeds the ideal by enough to show in one decimal.
bool isWasteful(const Traffic& traffic);
/// "8×".
QString wasteText(const Traffic& traffic);

/// All of a line's counts in words, one kind on a line.
QString describe(const Counts& counts, const Counts& total);

/// The line with the most sectors and wavefronts beyond the ideal; without waste, the one with the most traffic.
/// Null for an empty profile.
const LineProfile* mostWastefulLine(const Profile& profile);

std::vector<LineHeat> heatOf(const Profile& profile, const SourceLines& lines);

} // namespace kp::ui
