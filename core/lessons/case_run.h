#pragma once

#include "core/lessons/lesson.h"
#include "core/run/run.h"

namespace kp {

/// The lesson's project with this text as its source. The lesson's launch is used, whatever the learner made of it.
BuildInput inputFor(const Lesson& lesson, std::string source);

/// A request to run it with these values, each of which is what a sweep of that name would be: a macro, a variable or
/// an argument. Throws bad input where it does not compile.
RunRequest prepareCase(BuildFlow& builds, BuildInput input, const std::vector<NamedText>& values,
                       const DeviceInfo& device, const std::stop_token& stop);

} // namespace kp
