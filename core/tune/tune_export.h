#pragma once

#include "core/tune/tune_result.h"

namespace kp {

/// One object, with the fields of `kpad tune --json`.
std::string tuneJson(const TuneResult& result);

/// Throws Error where exportResults() would refuse the file's ending or folder.
void requireExportable(const fs::path& file);
/// Writes .csv or .json, atomically.
void exportResults(const TuneResult& result, const fs::path& file);

} // namespace kp
