#include "core/analysis/inspect/inspection.h"
#include "core/analysis/listing/build_listing.h"
#include "core/base/child_process.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/base/units.h"
#include "core/ptx/lexer.h"

#include <algorithm>
#include <mutex>
#include <thread>

namespace kp {
namespace {

/// Its output is the listing, or else how it failed.
ToolResult runNvdisasm(const std::vector<std::string>& command, ByteView cubin, const std::stop_token& stop) {
    const FileDescriptor input = FileDescriptor::anonymousFile();
    input.writeAll(cubin);
    ChildProcess child(command, input);
    const auto deadline = std::chrono::steady_clock::now() + limits::disassemblyTime;
    std::string output;
    Bytes piece(64U << 10U);
    bool isOpen = true;
    while (isOpen || !child.hasSucceeded().has_value()) {
        if (stop.stop_requested())
            throw cancelled();
        if (std::chrono::steady_clock::now() > deadline)
            throw systemFailure("nvdisasm did not finish within the limit of {} s.", limits::disassemblyTime.count());
        if (output.size() > limits::disassemblyBytes)
            throw badInput("The SASS is longer than the limit of {}.", formatBytes(limits::disassemblyBytes));
        if (!isOpen) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        } else if (child.connection().waitReadable(std::chrono::milliseconds(20))) {
            const std::size_t count = child.connection().readSome(piece);
            output += asText(ByteView(piece).first(count));
            isOpen = count > 0;
        }
    }
    if (child.hasSucceeded() != true)
        return {false, child.finish()};
    return {true, std::move(output)};
}

Listing listSass(const Environment& environment, ByteView cubin, std::vector<std::string> options,
                 const std::stop_token& stop) {
    if (environment.toolkit.disassemblers.empty()) {
        throw missing("SASS needs nvdisasm, which was not found. Run 'kpad doctor --install' to fetch it, or put a "
                      "CUDA Toolkit's on the PATH.");
    }
    options.insert(options.begin(), {"", "--print-code"});
    options.emplace_back("/dev/stdin");
    std::string refusals;
    for (const fs::path& nvdisasm : environment.toolkit.disassemblers) {
        options.front() = nvdisasm;
        try {
            const ToolResult result = runNvdisasm(options, cubin, stop);
            if (result.succeeded)
                return readSassListing(result.output);
            refusals += fmt::format("{} cannot read this CUBIN ({}). ", nvdisasm.string(), result.output);
        } catch (const std::system_error& failure) {
            throw systemFailure("Cannot run nvdisasm: {}.", failure.code().message());
        }
    }
    throw badInput(
        "{}Targets before sm_75 need the nvdisasm of CUDA 13.0 or earlier on the PATH, and the newest need one "
        "as new as their compiler.",
        refusals);
}

} // namespace

std::string disassemble(const Environment& environment, const BinaryImage& image, const std::stop_token& stop) {
    if (image.cubin.empty())
        throw badInput("This is PTX for {}, which has no SASS until a driver compiles it.", image.target);
    return listSass(environment, image.cubin, {}, stop).text();
}

std::shared_ptr<const Listing> disassembleWithLines(const Environment& environment, ByteView cubin,
                                                    const std::stop_token& stop) {
    constexpr std::size_t mostRemembered = 4;
    using Key = std::pair<std::string, std::vector<fs::path>>;
    using Entry = std::pair<Key, std::shared_ptr<const Listing>>;
    static std::mutex mutex;
    static std::deque<Entry> recent;
    const Key key{sha256Hex(asText(cubin)), environment.toolkit.disassemblers};
    std::unique_lock lock(mutex);
    if (const auto known = std::ranges::find(recent, key, &Entry::first); known != recent.end())
        return known->second;
    lock.unlock();
    auto listing = std::make_shared<const Listing>(listSass(environment, cubin, {"--print-line-info-inline"}, stop));
    lock.lock();
    if (recent.size() == mostRemembered)
        recent.pop_front();
    return recent.emplace_back(key, std::move(listing)).second;
}

std::string_view sassOfKernel(std::string_view sass, std::string_view symbol) {
    const std::string label = fmt::format("\n{}:\n", symbol);
    const std::size_t at = sass.starts_with(label.substr(1)) ? 0 : sass.find(label);
    if (at == npos)
        return {};
    const std::size_t gap = sass.rfind("\n\n", at);
    const std::size_t start = gap == npos ? 0 : gap + 2;
    return sass.substr(start, std::min(sass.find("\n\n", at + 1), sass.size() - 1) + 1 - start);
}

std::string_view ptxOfKernel(std::string_view ptx, std::string_view symbol) {
    std::size_t start = npos;
    int depth = 0;
    for (ptx::Lexer words(ptx); !words.peek().empty();) {
        const std::string_view word = words.take();
        const auto at = static_cast<std::size_t>(word.data() - ptx.data());
        if (word == ".entry")
            start = words.peek() == symbol ? ptx.rfind('\n', at) + 1 : npos;
        else if (word == ";" && depth == 0)
            start = npos;
        depth += static_cast<int>(word == "{") - static_cast<int>(word == "}");
        if (word == "}" && depth == 0 && start != npos)
            return ptx.substr(start, at + 1 - start);
    }
    return {};
}

} // namespace kp
