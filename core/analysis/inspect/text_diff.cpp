#include "core/analysis/inspect/text_diff.h"

#include "core/base/text.h"

namespace kp {
namespace {

bool isOutsideAscii(char character) {
    return static_cast<unsigned char>(character) >= 0x80U;
}

void appendRow(std::string& text, const std::vector<std::string_view>& lines, int number) {
    constexpr std::size_t longest = 480;
    const std::string_view line = number == 0 ? std::string_view() : lines.at(static_cast<std::size_t>(number - 1));
    std::size_t length = std::min(line.size(), longest);
    while (length > 0 && length < line.size() && isOutsideAscii(line[length]) && (line[length] & 0x40) == 0)
        --length;
    // Scintilla would start a new line at a carriage return.
    std::replace_copy(line.begin(), line.begin() + length, std::back_inserter(text), '\r', ' ');
    text += length < line.size() ? "…\n" : "\n";
}

} // namespace

TextDiff diffTexts(std::string_view left, std::string_view right) {
    const std::vector<std::string_view> leftLines = splitLines(left);
    const std::vector<std::string_view> rightLines = splitLines(right);
    TextDiff diff{.rows = alignLines(left, right)};
    for (int index = 0; const AlignedLine& row : diff.rows) {
        appendRow(diff.left, leftLines, row.left);
        appendRow(diff.right, rightLines, row.right);
        if (row.differs && (diff.runs.empty() || diff.runs.back().end != index))
            diff.runs.push_back({index, index});
        ++index;
        if (row.differs)
            diff.runs.back().end = index;
    }
    return diff;
}

std::string_view differingPart(std::string_view line, std::string_view other) {
    const auto isInWord = [](char each) { return isIdentifierCharacter(each) || isOutsideAscii(each); };
    const std::size_t shorter = std::min(line.size(), other.size());
    std::size_t head = 0;
    while (head < shorter && line[head] == other[head])
        ++head;
    const auto isInWordAt = [&](std::string_view text, std::size_t at) {
        return at < text.size() && isInWord(text[at]);
    };
    while (head > 0 && isInWord(line[head - 1]) && (isInWordAt(line, head) || isInWordAt(other, head)))
        --head;
    std::size_t tail = 0;
    while (head + tail < shorter && line[line.size() - 1 - tail] == other[other.size() - 1 - tail])
        ++tail;
    while (tail > 0 && isInWord(line[line.size() - tail]))
        --tail;
    return line.substr(head, line.size() - head - tail);
}

} // namespace kp
