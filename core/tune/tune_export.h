#pragma once

#include "core/tune/tune_result.h"
#include <nlohmann/json_fwd.hpp>

namespace kp {

/// The fields of `kpad tune --json`, as docs/kpad.md lists them.
nlohmann::ordered_json tuneJson(const TuneResult& result);
/// A row for each candidate, under a header.
std::string tuneCsv(const TuneResult& result);

/// Throws Error where exportResults() would refuse the file's ending or folder.
void requireExportable(const fs::path& file);
/// Writes .csv or .json, atomically.
void exportResults(const TuneResult& result, const fs::path& file);

} // namespace kp
