#pragma once

#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"
#include "core/run/checked_run.h"
#include "ui/kit/source_lines.h"

namespace kp::ui {

/// Why a launch is made. Check, Profile and FindLine use the simulator, whatever device is chosen.
enum class Purpose { Run, Check, Profile, FindLine, Play, Tune };

/// One launch, with all that went into it: the project and the build may have moved on since.
struct Run : PreparedRun, CheckedRun {
    Purpose purpose = Purpose::Run;
    bool isLive = false;            ///< An edit started it, not the user, so no view may draw attention to it.
    std::uint64_t sampleBlocks = 0; ///< 0 for the whole grid.
    Frame frame;

    bool sawUnoptimisedCode = false; ///< A check without a -G build misses the accesses that the optimiser removed.
    /// The first page of each of the first few buffers. They come with the result because timing, which follows,
    /// keeps the worker busy.
    std::vector<Bytes> firstPages;
    SourceLines sourceLines; ///< Those that the findings and the profile name.

    const LaunchPlan& plan() const { return planned->plan; }
    /// The project's, but only a few seconds for a live run, whose loop may be half typed.
    double timeoutSeconds() const;
    bool isSampled() const { return result.simulation && result.simulation->isSampled; }
    /// Null unless the launch was profiled to its end.
    const Profile* profile() const;
    /// "64 of 16,384 blocks".
    QString describeSample() const;
};

/// Launches `run`, and gives it back with its outcome. It blocks, and throws what RunFlow::launch() does.
Run perform(Run run, RunFlow& flow, const std::shared_ptr<const Build>& debugTwin, const std::stop_token& stop,
            const ProgressSink& onProgress);

struct Measurement : TimingResult {
    std::optional<BaselineComparison> baseline;
    std::string baselineProblem;
};

/// Times the run that was last performed, and then races it against the project's baseline. It blocks.
Measurement measure(const PreparedRun& run, RunFlow& flow, const std::stop_token& stop);

/// How many elements of a buffer are fetched at a time.
inline std::uint64_t pageElements(const BufferSpec& buffer) {
    constexpr std::uint64_t pageBytes = 16U << 10U;
    return std::max<std::uint64_t>(1, pageBytes / std::max<std::uint64_t>(1, buffer.element.size));
}

} // namespace kp::ui
