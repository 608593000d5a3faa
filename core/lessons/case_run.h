#pragma once

#include "core/lessons/submission.h"
#include "core/run/run.h"

/// A launch takes its buffers' types and its guesses from the source. A lesson's are therefore planned from its own
/// source, and a submission only lends its kernel.
namespace kp {

/// One launch that a submission has to get right.
struct LessonCase {
    std::string kernel; ///< As the project names it.
    /// Each is what a sweep of that name would be: a macro, a variable or an argument.
    std::vector<NamedText> values;
    RunRequest model;
    std::shared_ptr<const Reference> reference;
    bool decidesGoals = false;
};

/// For every kernel that the lesson checks, its launch and then its cases. The first of `models` that can be launched
/// so is used. Throws Error where none can.
std::vector<LessonCase> planCases(Workers workers, const Lesson& lesson, std::span<const Submission> models,
                                  const std::stop_token& stop);

/// The first of the cases with other values, and with nothing to check.
LessonCase planUnchecked(BuildFlow& builds, std::span<const LessonCase> cases, const std::vector<NamedText>& values,
                         const std::stop_token& stop);

/// The case with the kernel of this input. Throws bad input where that does not compile, or does not fit the launch.
RunRequest requestFor(BuildFlow& builds, BuildInput input, const LessonCase& lessonCase, const DeviceInfo& device,
                      const std::stop_token& stop);

} // namespace kp
