#pragma once

#include "core/device/run_result.h"

#include <map>
#include <set>

namespace kp::test {

/// Each is "kind at line".
using Marks = std::set<std::string>;

/// For each KERNEL(name) of a source, what its "// finds kind" comments say.
std::map<std::string, Marks> readMarks(std::string_view source);

/// Both lines of each finding.
Marks marksOf(const RunResult& result);

} // namespace kp::test
