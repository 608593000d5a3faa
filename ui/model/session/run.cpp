#include "ui/model/session/run.h"

#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/source/text_file.h"
#include "ui/kit/qt_text.h"

#include <QObject>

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

double Run::timeoutSeconds() const {
    constexpr double liveOnGpu = 2;
    constexpr double liveOnSimulator = 5;
    const double whole = input.project.timeoutSeconds;
    return isLive ? std::min(whole, device.isSimulator() ? liveOnSimulator : liveOnGpu) : whole;
}

const Profile* Run::profile() const {
    return result.isCompleted && result.simulation && result.simulation->profile ? &*result.simulation->profile
                                                                                 : nullptr;
}

QString Run::describeSample() const {
    const SimulationResult& simulation = result.simulation.value();
    return QObject::tr("%1 of %2")
        .arg(toQt(groupDigits(simulation.blocksRun)), toQt(counted(simulation.blocksInGrid, "block")));
}

Run perform(Run run, RunFlow& flow, const std::shared_ptr<const Build>& debugTwin, const std::stop_token& stop,
            const ProgressSink& onProgress) {
    const SimulationOptions options{.checks = run.purpose == Purpose::Check,
                                    .profiles = run.purpose == Purpose::Profile,
                                    .sampleBlocks = run.sampleBlocks};
    static_cast<CheckedRun&>(run) =
        launchAndCheck(flow, run, {options, debugTwin, run.timeoutSeconds(), onProgress}, stop);
    run.sawUnoptimisedCode = debugTwin != nullptr || run.build->options.isDebug;
    run.firstPages = run.result.isCompleted && !run.plan().continues ? readFirstPages(flow, run.plan().buffers)
                                                                     : std::vector<Bytes>();
    run.sourceLines = readNamedLines(run);
    return run;
}

Measurement measure(const PreparedRun& run, RunFlow& flow, const std::stop_token& stop) {
    Measurement measurement{flow.measure(run.input.project.timing, stop)};
    try {
        if (measurement.timing)
            measurement.baseline = compareWithBaseline(flow, run, stop);
    } catch (const SetupError& mistake) {
        measurement.baselineProblem = mistake.what();
    }
    return measurement;
}

} // namespace kp::ui
