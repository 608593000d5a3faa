#include "app/kpad/progress_line.h"

#include "core/base/this_process.h"

#include <fmt/format.h>

#include <cstdio>

namespace kp::cli {

ProgressLine::~ProgressLine() {
    if (m_width > 0)
        std::fprintf(stderr, "\r%*s\r", static_cast<int>(m_width), "");
}

void ProgressLine::show(std::string_view text) {
    constexpr double quietMilliseconds = 500;
    const double milliseconds = m_stopwatch.milliseconds();
    if (milliseconds < quietMilliseconds || !isStandardErrorTerminal())
        return;
    const std::string line = fmt::format("{} after {:.0f} s", text, milliseconds / 1000);
    m_width = std::max(m_width, line.size());
    std::fprintf(stderr, "\r%-*s", static_cast<int>(m_width), line.c_str());
}

} // namespace kp::cli
