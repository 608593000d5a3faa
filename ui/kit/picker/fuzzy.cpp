#include "ui/kit/picker/fuzzy.h"

#include <QVarLengthArray>

namespace kp::ui {
namespace {

constexpr int impossible = -100'000;
constexpr int firstWordBonus = 8;
constexpr int wordStartBonus = 8;
constexpr int runBonus = 10;
constexpr int wholeTextBonus = 12;
constexpr int strayPenalty = 4;

bool isSame(QChar first, QChar second) {
    return first == second || first.toLower() == second.toLower();
}

bool hasInOrder(QStringView pattern, QStringView text) {
    qsizetype found = 0;
    for (qsizetype at = 0; at < text.size() && found < pattern.size(); ++at)
        found += isSame(text[at], pattern[found]) ? 1 : 0;
    return found == pattern.size();
}

bool startsWord(QStringView text, qsizetype at) {
    return at == 0 || !text[at - 1].isLetterOrNumber() || !text[at].isLetterOrNumber() ||
           (text[at].isUpper() && !text[at - 1].isUpper()) || text[at].isDigit() != text[at - 1].isDigit();
}

/// The best way to match the pattern up to one letter, with that letter at one place.
struct Step {
    int score = impossible;
    int previous = -1;
};

void matchLetter(QChar letter, QStringView text, Fuzziness fuzziness, const Step* before, Step* steps) {
    Step jump{before == nullptr ? 0 : impossible};
    bool isFirstWord = true;
    for (int at = 0; at < text.size(); ++at) {
        if (isSame(text[at], letter)) {
            Step& best = steps[at];
            if (jump.score != impossible && startsWord(text, at))
                best = {jump.score + wordStartBonus + (isFirstWord && !before ? firstWordBonus : 0), jump.previous};
            else if (jump.score != impossible && fuzziness == Fuzziness::Anywhere)
                best = {jump.score - strayPenalty, jump.previous};
            const int run = before != nullptr && at > 0 ? before[at - 1].score : impossible;
            if (run != impossible && run + runBonus > best.score)
                best = {run + runBonus, at - 1};
            best.score += best.score != impossible && text[at] == letter ? 1 : 0;
        }
        if (before != nullptr && before[at].score > jump.score)
            jump = {before[at].score, at};
        isFirstWord = isFirstWord && text[at] == '_';
    }
}

} // namespace

std::optional<FuzzyMatch> fuzzyMatch(QStringView pattern, QStringView text, Fuzziness fuzziness) {
    constexpr qsizetype longestText = 200;
    text = text.left(longestText);
    if (pattern.isEmpty())
        return FuzzyMatch{};
    if (!hasInOrder(pattern, text))
        return std::nullopt;

    const qsizetype width = text.size();
    QVarLengthArray<Step, 512> steps(pattern.size() * width);
    for (qsizetype letter = 0; letter < pattern.size(); ++letter) {
        Step* row = &steps[letter * width];
        matchLetter(pattern[letter], text, fuzziness, letter > 0 ? row - width : nullptr, row);
    }
    const Step* lastRow = &steps[(pattern.size() - 1) * width];
    const Step* best =
        std::max_element(lastRow, lastRow + width, [](const Step& a, const Step& b) { return a.score < b.score; });
    if (best->score == impossible)
        return std::nullopt;

    FuzzyMatch match{best->score + (pattern.size() == width ? wholeTextBonus : 0), std::vector<int>(pattern.size())};
    auto at = static_cast<int>(best - lastRow);
    for (qsizetype letter = pattern.size() - 1; letter >= 0; --letter) {
        match.positions[letter] = at;
        at = steps[letter * width + at].previous;
    }
    return match;
}

} // namespace kp::ui
