#pragma once

#include "core/analysis/inspect/inspection.h"

namespace kp {

/// Two texts laid out for showing side by side.
struct TextDiff {
    /// The rows from `first` up to `end`, all of which differ.
    struct Run {
        int first = 0;
        int end = 0;
    };

    std::vector<AlignedLine> rows;
    std::vector<Run> runs;
    /// A line for each row, which is blank for a gap. Long lines are cut, so that no view breaks them in two.
    std::string left;
    std::string right;
};

TextDiff diffTexts(std::string_view left, std::string_view right);

/// The part of `line` between the whole words that it shares with `other` at its start and at its end.
std::string_view differingPart(std::string_view line, std::string_view other);

} // namespace kp
