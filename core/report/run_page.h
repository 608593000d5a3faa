#pragma once

#include "core/run/run.h"

namespace kp {

/// Writes a run as one HTML page that has no script and loads nothing. The run must be the flow's last launch, or one
/// without buffers. Of outsideFilesOf() the run, the page holds only those that are `allowed`; this gives the others.
/// Throws Error.
std::vector<fs::path> exportRunPage(RunFlow& flow, const Run& run, const fs::path& file,
                                    std::span<const fs::path> allowed = {}, const std::stop_token& stop = {});

/// Throws Error unless it ends in .html or .htm, in a folder that exists.
void requirePageName(const fs::path& file);

} // namespace kp
