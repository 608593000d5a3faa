#include "core/device/line_coverage.h"

#include "core/base/text.h"

#include <algorithm>
#include <filesystem>

namespace kp {
namespace {

void unite(std::vector<SourceLine>& lines, std::span<const SourceLine> more) {
    lines.insert(lines.end(), more.begin(), more.end());
    std::ranges::sort(lines);
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
}

/// "lines 7-10, 12 of k.cu", for lines of one file.
std::string describeLinesOfFile(std::span<const SourceLine> lines) {
    constexpr std::size_t mostRanges = 12;
    std::vector<std::string> ranges;
    std::size_t end = 0;
    while (end < lines.size() && ranges.size() < mostRanges) {
        const int first = lines[end].line;
        int last = first;
        while (++end < lines.size() && lines[end].line == last + 1)
            ++last;
        ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    return fmt::format("{} {}{} of {}", lines.size() == 1 ? "line" : "lines", join(ranges, ", "),
                       end < lines.size() ? fmt::format(" and {} more", groupDigits(lines.size() - end)) : "",
                       std::filesystem::path(lines.front().file).filename().string());
}

} // namespace

void LineCoverage::add(const LineCoverage& other) {
    unite(ran, other.ran);
    unite(notRun, other.notRun);
    std::erase_if(notRun, [this](const SourceLine& line) { return std::ranges::binary_search(ran, line); });
}

std::string describeLinesNotRun(const std::optional<LineCoverage>& lines) {
    if (!lines)
        return "It is not known whether every line ran.";
    std::vector<std::string> files;
    for (auto first = lines->notRun.begin(); first != lines->notRun.end();) {
        const auto end =
            std::find_if(first, lines->notRun.end(), [&](const SourceLine& each) { return each.file != first->file; });
        files.push_back(describeLinesOfFile({first, end}));
        first = end;
    }
    return files.empty() ? "" : fmt::format("Some code never ran, and so was not checked: {}.", join(files, "; "));
}

} // namespace kp
