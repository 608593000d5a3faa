#include "core/compile/pch/precompiler.h"

#include "core/base/log.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/compile/nvrtc_options.h"
#include "core/toolkit/precompiled_heap.h"

#include <algorithm>

namespace kp {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds pollInterval{5};
constexpr std::uint64_t largestHeapBytes = 2ULL << 30U;
constexpr std::size_t mostFiles = 4;
constexpr std::uint64_t mostFileBytes = 512U << 20U;

/// Some warnings come at the end of a source and not for a precompiled head, so none may count as an error.
bool rulesOutPrecompiling(const std::string& option) {
    constexpr std::array names{"-Werror", "-warning-as-error", "-diag-error", "-no-source-include"};
    return !contains(option, "-include-path=") &&
           std::any_of(names.begin(), names.end(), [&](const char* name) { return contains(option, name); });
}

std::string contextOf(const CompileRequest& request, std::span<const std::string> options) {
    ListHasher hasher;
    hasher.add(request.sourcePath.native()).add(request.workingFolder.native());
    for (const std::string& option : options)
        hasher.add(option);
    return hasher.hex();
}

/// Brings the hashes up to date, and says whether they were so already.
bool refresh(std::vector<Dependency>& dependencies, SourceFiles& files) {
    bool isUnchanged = true;
    for (Dependency& dependency : dependencies) {
        if (!files.isUnchanged(dependency)) {
            dependency = files.observe(dependency.path);
            isUnchanged = false;
        }
    }
    return isUnchanged;
}

} // namespace

std::optional<NvrtcRun> Precompiler::compile(const CompileRequest& request, const std::vector<std::string>& options,
                                             IncludeRecorder& includes, const std::stop_token& stop) {
    if (std::any_of(options.begin(), options.end(), rulesOutPrecompiling))
        return std::nullopt;
    const std::string context = contextOf(request, options);
    const auto cuts = findCuts(request, includes.files(), context + definesHeader(request.options));
    if (m_pending) {
        // A header that never ends may have been mended since, which the fingerprint need not show.
        constexpr std::chrono::seconds longestLeftAlone{60};
        const auto isPending = [&](const SourceCut& cut) { return cut.fingerprint == m_pending->fingerprint; };
        if (std::any_of(cuts.begin(), cuts.end(), isPending) && Clock::now() < m_pending->startedAt + longestLeftAlone)
            finish(stop);
        abandon(stop);
    }

    Choice choice = choose(cuts, !hasSeen(context), includes.files());
    for (const SourceCut& cut : cuts)
        see(cut.fingerprint);
    if (!cuts.empty())
        see(context);
    if (choice.cut != nullptr && choice.ready == nullptr) {
        choice.ready = precompile(request, options, *choice.cut, stop);
        if (choice.ready != nullptr && !refresh(choice.ready->head.dependencies, includes.files())) {
            *choice.ready = {{choice.cut->fingerprint}, State::Unsettled}; // A header was saved meanwhile.
            return std::nullopt;
        }
    }
    if (choice.ready == nullptr)
        return std::nullopt;

    Known& known = *choice.ready;
    auto tail = compileTail(m_api, request, options, *choice.cut, known.head, includes, stop);
    if (!tail) {
        log::warning("NVRTC did not accept the precompiled head of {}", request.sourcePath.string());
        known.state = State::Failed;
        known.head.file = {};
        return std::nullopt;
    }
    known.tailBytes = tail->includedBytes;
    return std::move(tail->run);
}

/// The longest head that is ready or steady. One that is ready will do in place of a longer one that adds little.
Precompiler::Choice Precompiler::choose(std::span<const SourceCut> cuts, bool isNewSource, SourceFiles& files) {
    constexpr std::uint64_t littleBytes = 100U << 10U;
    Choice steady;
    for (std::size_t count = cuts.size(); count > 0; --count) {
        const SourceCut& cut = cuts[count - 1];
        Known* known = find(cut.fingerprint);
        if (known != nullptr && !refresh(known->head.dependencies, files)) {
            known->state = State::Unsettled;
            known->head.file = {};
        } else if (known != nullptr && known->state == State::Ready) {
            return steady.cut == nullptr || known->tailBytes < littleBytes ? Choice{&cut, known} : steady;
        } else if (steady.cut == nullptr) {
            const bool isSteady =
                known != nullptr ? known->state == State::Unsettled : isNewSource || hasSeen(cut.fingerprint);
            steady.cut = isSteady ? &cut : nullptr;
        }
    }
    return steady;
}

Precompiler::Known* Precompiler::find(const std::string& fingerprint) {
    const auto known = std::find_if(m_known.begin(), m_known.end(),
                                    [&](const Known& each) { return each.head.fingerprint == fingerprint; });
    if (known == m_known.end())
        return nullptr;
    m_known.splice(m_known.begin(), m_known, known);
    return &*known;
}

bool Precompiler::hasSeen(const std::string& fingerprint) const {
    return std::find(m_seen.begin(), m_seen.end(), fingerprint) != m_seen.end();
}

void Precompiler::see(const std::string& fingerprint) {
    constexpr std::size_t mostSeen = 500;
    std::erase(m_seen, fingerprint);
    m_seen.push_front(fingerprint);
    m_seen.resize(std::min(m_seen.size(), mostSeen));
}

Precompiler::Known* Precompiler::precompile(const CompileRequest& request, const std::vector<std::string>& options,
                                            const SourceCut& cut, const std::stop_token& stop) {
    for (;;) {
        if (!m_isHeapSet) {
            m_known.clear(); // A head holds addresses in the heap that goes.
            keepPrecompiledHeapIn(m_api);
            if (m_api.nvrtcSetPCHHeapSize(m_heapBytes) != NVRTC_SUCCESS)
                return nullptr;
            m_isHeapSet = true;
        }
        start({request, options, cut});
        Known& known = finish(stop);
        if (m_isHeapSet)
            return known.state == State::Ready ? &known : nullptr;
    }
}

void Precompiler::start(HeadJob job) {
    Pending& pending = m_pending.emplace(Pending{.fingerprint = job.fingerprint, .startedAt = Clock::now()});
    std::packaged_task<PrecompiledHead(const std::stop_token&)> task(
        [this, own = std::move(job)](const std::stop_token& stop) { return precompileHead(m_api, own, stop); });
    pending.head = task.get_future();
    pending.thread = std::jthread(std::move(task));
}

Precompiler::Known& Precompiler::finish(const std::stop_token& stop) {
    while (m_pending->head.wait_for(pollInterval) != std::future_status::ready) {
        if (stop.stop_requested())
            throw cancelled();
    }
    Known known{{m_pending->fingerprint}};
    try {
        known.head = m_pending->head.get();
    } catch (const std::exception& failure) { // If it lasts, the compile of the whole source will report it.
        log::info("A head was not precompiled. {}", failure.what());
    }
    m_pending.reset();
    known.state = known.head.file ? State::Ready : State::Failed;
    if (const auto wanted = known.head.heapBytesWanted;
        wanted > 0 && wanted < largestHeapBytes && m_heapBytes < largestHeapBytes) {
        m_heapBytes = std::min(2 * std::max(wanted, m_heapBytes), largestHeapBytes);
        m_isHeapSet = false;
        known.state = State::Unsettled;
    }
    m_known.remove_if([&](const Known& each) { return each.head.fingerprint == known.head.fingerprint; });
    m_known.push_front(std::move(known));
    trim();
    return m_known.front();
}

void Precompiler::abandon(const std::stop_token& stop) {
    if (!m_pending)
        return;
    constexpr std::chrono::seconds patience{20};
    const auto deadline = Clock::now() + patience;
    m_pending->thread.request_stop();
    while (m_pending->head.wait_for(pollInterval) != std::future_status::ready) {
        if (stop.stop_requested())
            throw cancelled();
        if (Clock::now() > deadline)
            throw systemFailure("It is still busy with the headers of an earlier text.");
    }
    m_pending.reset();
}

/// The latest always stays.
void Precompiler::trim() {
    constexpr std::size_t mostKnown = 16;
    std::size_t count = 0;
    std::size_t files = 0;
    std::uint64_t bytes = 0;
    m_known.remove_if([&](const Known& known) {
        const FileDescriptor& file = known.head.file;
        files += file ? 1 : 0;
        bytes += file ? file.fileSize() : 0;
        return ++count > 1 && (count > mostKnown || (file && (files > mostFiles || bytes > mostFileBytes)));
    });
}

} // namespace kp
