#pragma once

#include "core/base/units.h"

namespace kp::cli {

/// A line on a terminal's standard error that appears once the work proves slow, and is wiped at its end.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void show(std::string_view text);

private:
    Stopwatch m_stopwatch;
    std::size_t m_width = 0;
};

} // namespace kp::cli
