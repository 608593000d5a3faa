#include "core/toolkit/fetch.h"

#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/toolkit/toolkit.h"

namespace kp {

std::string describeFetch() {
    return fmt::format(
        "This downloads NVIDIA's CUDA compiler from the Python Package Index, about 110 MB, into {}. It comes under "
        "NVIDIA's licence: https://docs.nvidia.com/cuda/eula/",
        privateToolkitFolder().string());
}

std::string fetchToolkit(const std::stop_token& stop) {
    std::string script;
    for (const char* part : {"dev/messages", "dev/wheels", "dev/toolkit", "fetch"})
        script += embeddedText(fmt::format("packaging/{}.sh", part));
    const ToolResult result = runTool({"bash", "-c", script, "kpad"}, {.stop = stop});
    std::string account(trim(replaceAll(replaceAll(result.output, "==> ", ""), "kpad: ", "")));
    if (!result.succeeded)
        throw missing("{}", account);
    return account;
}

} // namespace kp
