#pragma once

#include "core/report/table.h"
#include "core/run/run.h"

/// A profile's figures and wording.
namespace kp {

enum class ProfileColumn {
    Instructions,
    Lanes,
    Sectors,
    IdealSectors,
    Wavefronts,
    IdealWavefronts,
    SectorsPerRequest,
    WavefrontsPerRequest
};

struct ProfileCell {
    std::string text; ///< Empty for memory that is not used.
    double value = 0;
    double wastedShare = 0; ///< The part of the value beyond the ideal, where that is enough to show.
};

TableColumn headingOf(ProfileColumn column);
ProfileCell cellOf(const Counts& counts, ProfileColumn column);

/// The totals of each line with its source, and then of all. The run must have a profile.
ReportTable profileTable(const Run& run);
using LinesOfFile = std::function<std::vector<std::string_view>(const fs::path&)>;
/// A line of any file but `source` has its file's name.
ReportTable profileTable(const Profile& profile, const fs::path& source, const LinesOfFile& linesOf);

/// "8× the ideal", "close to the ideal", "not used".
std::string compareWithIdeal(const Traffic& traffic);
/// All of a line's counts in words, one kind on a line.
std::string describeCounts(const Counts& counts, const Counts& total);

/// The line with the most sectors and wavefronts beyond the ideal; without waste, the one with the most traffic.
/// Null for an empty profile.
const LineProfile* mostWastefulLine(const Profile& profile);

/// How much a line matters: by its waste where it has some, and else by its instructions.
struct LineCost {
    double level = 0; ///< From 0 to 1.
    bool isWasteful = false;
    std::string label; ///< "8×" or "12%".
};

/// One for each line.
std::vector<LineCost> costsOf(const Profile& profile);

} // namespace kp
