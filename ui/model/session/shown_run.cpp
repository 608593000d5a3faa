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
std::string compiledText(std::span<const UnsavedFile> texts, const fs::path& file) {
    for (const UnsavedFile& unsaved : texts) {
        if (file == unsaved.path.lexically_normal())
            return shownText(unsaved.text);
    }
    try {
        return readTextFile(file, limits::sourceBytes).text;
    } catch (const Error& failure) {
        log::warning("{}", failure.what());
        return {};
    }
}

} // namespace

SourceLines readNamedLines(std::span<const Finding> findings, std::span<const Finding> hints, const Profile* profile,
                           std::span<const SourceLine> others, std::span<const UnsavedFile> texts) {
    std::map<fs::path, std::set<int>> wanted;
    const auto want = [&](const std::string& file, int line) {
        if (const SourcePlace place = placeOf(file, line); place.file.is_absolute() && line > 0)
            wanted[place.file].insert(line);
    };
    for (const std::span<const Finding> list : {findings, hints}) {
        for (const Finding& finding : list) {
            want(finding.file, finding.line);
            want(finding.otherFile, finding.otherLine);
        }
    }
    for (const SourceLine& place : others)
        want(place.file, place.line);
    if (profile != nullptr) {
        for (const LineProfile& line : profile->lines)
            want(line.file, line.line);
    }

    SourceLines result;
    for (const auto& [file, numbers] : wanted) {
        const std::string text = compiledText(texts, file);
        const std::vector<std::string_view> lines = splitLines(text);
        for (const int number : numbers) {
            if (number <= std::ssize(lines))
                result.add({file, number}, toQt(lines[static_cast<std::size_t>(number - 1)]));
        }
    }
    return result;
}

void ShownRun::readSourceLines() {
    std::vector<UnsavedFile> texts{{build->sourcePath, build->source}};
    std::ranges::copy(input.unsavedFiles, std::back_inserter(texts));
    const std::span<const SourceLine> notRun = linesNotRunOf(result);
    std::vector<SourceLine> others(notRun.begin(), notRun.end());
    if (counters)
        std::ranges::transform(counters->lines, std::back_inserter(others), &LineStalls::place);
    if (predicted)
        std::ranges::transform(predicted->prediction.lines, std::back_inserter(others), &LineShare::place);
    sourceLines = readNamedLines(result.findings, result.hints, profile(), others, texts);
}

QStringList stepNamesOf(const RunRequest& run) {
    QStringList names;
    for (const PlannedStep& step : run.planned->steps) {
        const std::string& name = step.kernel == run.kernel.name ? run.kernel.label() : step.kernel;
        names << toQt(step.launches > 1 ? fmt::format("{} × {}", groupDigits(step.launches), name) : name);
    }
    return names;
}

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
        shown.readSourceLines();
        onChecked(shown);
    };
    static_cast<Run&>(shown) = execute(workers, asked, {.onProgress = onProgress, .onChecked = addViews}, stop);
    if (shown.counters || shown.predicted)
        shown.readSourceLines();
    return shown;
}

} // namespace kp::ui
