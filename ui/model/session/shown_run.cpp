#include "ui/model/session/shown_run.h"

#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/source/text_file.h"
#include "ui/kit/qt_text.h"

#include <set>

namespace kp::ui {
namespace {

std::vector<Bytes> readFirstPages(RunFlow& flow, std::span<const BufferSpec> buffers) {
    constexpr std::size_t mostBuffers = 8;
    std::vector<Bytes> pages;
    for (std::size_t index = 0; index < std::min(buffers.size(), mostBuffers); ++index) {
        const std::uint64_t count = std::min(pageElements(buffers[index]), buffers[index].elementCount());
        pages.push_back(count > 0 ? flow.readElements(index, 0, count) : Bytes());
    }
    return pages;
}

/// Empty for a file that can no longer be read.
std::string compiledText(const Run& run, const fs::path& file) {
    if (file == run.build->sourcePath.lexically_normal())
        return run.build->source;
    for (const UnsavedFile& unsaved : run.input.unsavedFiles) {
        if (file == unsaved.path.lexically_normal())
            return unsaved.text;
    }
    try {
        return readTextFile(file, limits::sourceBytes).text;
    } catch (const Error& failure) {
        log::warning("{}", failure.what());
        return {};
    }
}

SourceLines readNamedLines(const Run& run) {
    std::map<fs::path, std::set<int>> wanted;
    const auto want = [&](const std::string& file, int line) {
        if (const SourcePlace place = placeOf(file, line); place.file.is_absolute() && line > 0)
            wanted[place.file].insert(line);
    };
    for (const Finding& finding : run.result.findings) {
        want(finding.file, finding.line);
        want(finding.otherFile, finding.otherLine);
    }
    if (const Profile* profile = run.profile()) {
        for (const LineProfile& line : profile->lines)
            want(line.file, line.line);
    }

    SourceLines result;
    for (const auto& [file, numbers] : wanted) {
        const std::string text = compiledText(run, file);
        const std::vector<std::string_view> lines = splitLines(text);
        for (const int number : numbers) {
            if (number <= std::ssize(lines))
                result.add({file, number}, toQt(lines[static_cast<std::size_t>(number - 1)]));
        }
    }
    return result;
}

} // namespace

void setPurpose(ShownRun& run, Purpose purpose) {
    run.purpose = purpose;
    run.simulation.checks = purpose == Purpose::Check;
    run.simulation.profiles = purpose == Purpose::Profile;
    run.isRecorded = purpose != Purpose::Play;
    run.timed = purpose == Purpose::Play ? Timed::Never : Timed::AgainstBaseline;
}

ShownRun perform(Workers workers, const ShownRun& asked, const ProgressSink& onProgress,
                 const std::function<void(const ShownRun&)>& onChecked, const std::stop_token& stop) {
    ShownRun shown{{}, asked.purpose};
    const auto addViews = [&](const Run& run) {
        static_cast<Run&>(shown) = run;
        if (run.hasBuffers && !run.plan().continues)
            shown.firstPages = readFirstPages(workers.runs, run.plan().buffers);
        shown.sourceLines = readNamedLines(run);
        onChecked(shown);
    };
    static_cast<Run&>(shown) = execute(workers, asked, {.onProgress = onProgress, .onChecked = addViews}, stop);
    return shown;
}

} // namespace kp::ui
