#pragma once

#include "core/base/files.h"

#include <stop_token>

namespace kp {

struct ToolSettings {
    fs::path workingFolder;   ///< Empty for this process's own.
    fs::path temporaryFolder; ///< Likewise.
    std::stop_token stop;
    std::vector<std::string> variables; ///< Added to its environment, each as NAME=VALUE.
};

struct ToolResult {
    bool succeeded = false;
    std::string output; ///< Standard output and error together, cut at a few megabytes.
};

/// Runs a program that starts programs of its own, and waits. All of them end on a stop, which throws Error, and
/// also when this process is killed.
ToolResult runTool(const std::vector<std::string>& command, const ToolSettings& settings);

} // namespace kp
