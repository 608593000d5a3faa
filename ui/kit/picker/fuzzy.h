#pragma once

#include <QString>

#include <optional>
#include <vector>

namespace kp::ui {

struct FuzzyMatch {
    int score = 0;              ///< Higher is better.
    std::vector<int> positions; ///< Of the letters that matched, rising.
};

enum class Fuzziness {
    WordStarts, ///< Each letter starts a word of the text or follows the last: "tidx" finds threadIdx.
    Anywhere,
};

/// The best way to find the pattern's letters in the text, in order and in either case.
std::optional<FuzzyMatch> fuzzyMatch(QStringView pattern, QStringView text, Fuzziness fuzziness);

} // namespace kp::ui
