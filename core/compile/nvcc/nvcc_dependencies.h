#pragma once

#include "core/compile/nvcc/work_folder.h"
#include "core/toolkit/toolkit.h"

namespace kp {

/// The prerequisites in a rule for make, as `nvcc -MD` writes it.
std::vector<std::string> parseMakeRule(std::string_view rule);

/// Fills in the output's dependencies from the files that nvcc `read`, as it named them.
///
/// nvcc does not tell where it looked and found nothing. So each name that any of those files includes, or asks for
/// with __has_include, is also sought wherever the user could put a file to shadow it.
void recordDependencies(const CompileRequest& request, const Toolkit& toolkit, WorkFolder& folder,
                        std::span<const std::string> read, CompileOutput& output);

} // namespace kp
