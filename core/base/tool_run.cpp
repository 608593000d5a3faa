#include "core/base/tool_run.h"

#include "core/base/child_process.h"
#include "core/base/error.h"

#include <thread>

namespace kp {
namespace {

/// The words arrive as arguments, and are never part of the script. Standard input is our connection, which closes
/// however this process ends; the watcher then kills the whole group.
constexpr const char* supervisor = R"(
exec 3<&0 </dev/null 1>&2
(read -r _ <&3; kill -KILL 0) &
[ -z "$1" ] || cd "$1" || exit
[ -z "$2" ] || export TMPDIR="$2"
shift 2
while [ "$1" != -- ]; do export "$1"; shift; done
shift
LC_ALL=C "$@" 3<&-
)";

} // namespace

ToolResult runTool(const std::vector<std::string>& command, const ToolSettings& settings) {
    constexpr std::chrono::milliseconds pollInterval{1};
    constexpr std::uint64_t mostOutputBytes = 8U << 20U;
    std::vector<std::string> words{"/bin/sh", "-c", supervisor, "sh", settings.workingFolder, settings.temporaryFolder};
    words.insert(words.end(), settings.variables.begin(), settings.variables.end());
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    const ChildProcess child(words, {}, ProcessGroup::Own);
    for (;; std::this_thread::sleep_for(pollInterval)) {
        if (const auto succeeded = child.hasSucceeded())
            return {*succeeded, child.errors(mostOutputBytes)};
        if (settings.stop.stop_requested())
            throw cancelled();
    }
}

} // namespace kp
