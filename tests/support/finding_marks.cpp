#include "tests/support/finding_marks.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace kp::test {

std::map<std::string, Marks> readMarks(std::string_view source) {
    std::map<std::string, Marks> kernels;
    std::string kernel;
    int number = 0;
    for (const std::string_view line : splitLines(source)) {
        ++number;
        constexpr std::string_view start = "KERNEL(";
        constexpr std::string_view mark = "// finds ";
        if (line.starts_with(start))
            kernel = line.substr(start.size(), line.find(')') - start.size());
        if (const auto at = line.find(mark); at != std::string_view::npos)
            kernels[kernel].insert(fmt::format("{} at {}", line.substr(at + mark.size()), number));
    }
    return kernels;
}

Marks marksOf(const RunResult& result) {
    Marks marks;
    for (const Finding& finding : result.findings) {
        marks.insert(fmt::format("{} at {}", nameOf(finding.kind), finding.line));
        if (finding.otherLine != 0)
            marks.insert(fmt::format("{} at {}", nameOf(finding.kind), finding.otherLine));
    }
    return marks;
}

} // namespace kp::test
