#pragma once

#include "core/run/run.h"

/// A page is made to be passed on, and a stranger's source or project can read any file of the user's.
namespace kp {

/// The files that the project's launch of this kernel takes data or expected values from.
std::vector<fs::path> dataFilesOf(const Project& project, const std::string& kernel);

/// The run's headers and data files that really lie neither in the project's folder nor in the source's, or are hidden
/// there.
std::vector<fs::path> outsideFilesOf(const Run& run);

} // namespace kp
