#pragma once

#include "core/compile/diagnostics.h"
#include "core/device/run_result.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/theme/theme.h"

namespace kp::ui {

/// A compiler's diagnostic or a run's finding, as lists and the editor show both.
struct Problem {
    Severity severity = Severity::Error;
    QString message;
    QString details;
    SourcePlace place;
    QString kind;          ///< Of a finding: "Race".
    QString frequency;     ///< "1,024 times"; empty for once.
    bool isSequel = false; ///< The second place of the problem before it.

    std::shared_ptr<const Finding> finding; ///< Only one that names a thread, which the debugger can go to.

    Tone tone() const;
};

std::vector<Problem> problemsOf(std::span<const Diagnostic> diagnostics);
/// A finding that names two lines gives a problem for each.
std::vector<Problem> problemsOf(std::span<const Finding> findings, const SourceLines& lines);
/// A note for each stretch of lines that a check never reached.
std::vector<Problem> notesOfLinesNotRun(std::span<const SourceLine> notRun, const SourceLines& lines);

} // namespace kp::ui
