#pragma once

#include "core/run/run.h"
#include "ui/kit/source_lines.h"

namespace kp::ui {

/// Why a launch is made. Check, Profile and FindLine use the simulator, whatever device is chosen.
enum class Purpose { Run, Check, Profile, FindLine, Play, Tune };

/// A run with what the views need besides. The project and the build may have moved on since.
struct ShownRun : Run {
    Purpose purpose = Purpose::Run;
    /// The first page of each of the first few buffers. They come with the result because timing, which follows,
    /// keeps the worker busy.
    std::vector<Bytes> firstPages;
    SourceLines sourceLines; ///< Those that the findings, the profile, the counters and the prediction name.

    void readSourceLines();
    bool awaitsPrediction() const {
        return isPredictable() && timed != Timed::Never && !predicted && !predictionProblem;
    }
};

/// The lines that the findings, the hints and the profile, which may be null, name, and `others`: from `texts`, or else
/// from the disk.
SourceLines readNamedLines(std::span<const Finding> findings, std::span<const Finding> hints, const Profile* profile,
                           std::span<const SourceLine> others, std::span<const UnsavedFile> texts);

/// One for each step: "blur", or "100 × blur".
QStringList stepNamesOf(const RunRequest& run);

/// Sets the purpose, and with it what the request asks for.
void setPurpose(ShownRun& run, Purpose purpose);

/// Executes the run's request, and gives `onChecked` the run as it stands before the timing. It blocks.
ShownRun perform(Workers workers, const ShownRun& asked, const ProgressSink& onProgress,
                 const std::function<void(const ShownRun&)>& onChecked, const std::stop_token& stop);

/// How many elements of a buffer are fetched at a time.
inline std::uint64_t pageElements(const BufferSpec& buffer) {
    constexpr std::uint64_t pageBytes = 16U << 10U;
    return std::max<std::uint64_t>(1, pageBytes / std::max<std::uint64_t>(1, buffer.element.size));
}

} // namespace kp::ui
