#include "core/program/recording.h"

#include "core/base/text.h"
#include "core/program/recording_replay.h"
#include "core/program/recording_setup.h"
#include "core/program/recording_source.h"
#include "core/program/recording_sums.h"
#include "core/project/project_file.h"
#include "core/ptx/parameter_uses.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

template <typename Action>
auto explainingRefusal(const ProgramLaunch& launch, const Action& action) {
    try {
        return action();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
        throw badInput("Launch {}, of {}, cannot be recorded. {}", launch.number, launch.kernel, error.what());
    }
}

/// "scale" from "ns::scale<float, 4>".
std::string projectNameOf(const Kernel& kernel) {
    const std::string function = kernel.name.substr(0, kernel.name.find_first_of("<("));
    return plainNameOf(function.substr(function.rfind(':') + 1));
}

Error unfaithful(std::string_view difference) {
    return badInput("On its own, the kernel does not do what it did in the program, so it depends on something that a "
                    "project cannot hold, such as the value of an address. {}",
                    difference);
}

bool mayVary(const RecordedOutput& output, Variation variation) {
    return variation >= Variation::Derived ||
           (variation == Variation::Rounding && (output.hasFloats || output.mayHideFloats));
}

std::vector<std::string_view> sortedLinesOf(std::string_view text) {
    std::vector<std::string_view> lines = splitLines(text);
    std::ranges::sort(lines);
    return lines;
}

bool hasTimedOut(const RunResult& result) {
    return std::ranges::count(result.findings, FindingKind::TimedOut, &Finding::kind) > 0;
}

} // namespace

class LaunchRecorder::Job {
public:
    Job(const Environment& environment, LaunchMoment moment, Device& device, const fs::path& folder,
        std::stop_token stop)
        : m_moment(std::move(moment)), m_stop(std::move(stop)), m_builds(environment), m_runs(environment),
          m_rebuilt(rebuildKernel(m_builds, m_moment, m_stop)), m_module(ptx::parse(m_rebuilt.build->ptx)),
          m_code(surveyKernel(m_module, m_rebuilt.kernel.symbol)), m_memory(m_moment, device),
          m_layouts(m_rebuilt.kernel), m_launch{m_moment, m_rebuilt.kernel, m_code, m_memory, m_layouts},
          m_folder(folder, projectNameOf(m_rebuilt.kernel)), m_project(copySources(m_rebuilt, m_folder)) {
        if (m_code.launchesKernels)
            throw badInput("It launches other kernels, which a project cannot do.");
        m_reaches.push_back(traceReach(m_launch, PointerSearch::ByType, m_stop));
        try {
            m_reaches.push_back(traceReach(m_launch, PointerSearch::ByValue, m_stop));
        } catch (const Error& error) { // What it met may be of no concern to the kernel.
            if (error.kind() != ErrorKind::BadInput)
                throw;
        }
        for (const auto& [path, handle] : m_reaches.back().textures)
            m_texels[handle] = m_memory.texelsOf(m_moment.textures.at(handle));
    }

    const ProgramLaunch& launch() const { return m_moment.launch; }

    /// A number can look like an address by chance, so numbers are taken for pointers only where nothing else will do.
    Recording finish(const RunResult& result) {
        const std::size_t mark = m_folder.mark();
        std::exception_ptr firstFailure;
        for (const Reach& reach : m_reaches) {
            try {
                return record(reach, result);
            } catch (const Error& error) {
                if (error.kind() != ErrorKind::BadInput)
                    throw;
                firstFailure = firstFailure ? firstFailure : std::current_exception();
                m_folder.removeSince(mark);
            }
        }
        std::rethrow_exception(firstFailure);
    }

private:
    Recording record(const Reach& reach, const RunResult& result) {
        m_notes.clear();
        if (m_project.build.compiler == CompilerKind::Nvcc)
            m_notes.emplace_back("NVRTC cannot compile the kernel, so the project uses nvcc.");
        const bool hasResults = result.isCompleted && firstFaultOf(result) == nullptr;
        RecordedLaunch recorded =
            writeRecordedLaunch(m_launch, reach, m_texels, hasResults && m_code.writesMemory, m_folder);
        Project project = m_project;
        LaunchSetup& setup = project.launches[project.kernel] = recorded.setup;
        for (const RecordedOutput& output : recorded.outputs)
            setup.check.expected.push_back({output.buffer, output.values});

        for (RecordedOutput& output : recorded.outputs)
            output.isChanged = output.isChanged || clearFormerResults(project, output, result);
        markAsRecorded(setup);

        Replay replay({m_builds, m_runs}, project, m_moment, result, m_stop);
        if (hasResults)
            expect(replay, recorded.outputs, verifyResults(replay, reach, recorded.outputs, result), setup.check);
        else
            verifyFault(replay, result);
        if (constexpr double leeway = 20; hasResults && result.simulation) // A check takes several times as long.
            project.timeoutSeconds = std::clamp(std::ceil(leeway * result.simulation->milliseconds / 1000),
                                                project.timeoutSeconds, 86'400.0);

        saveProject(project, m_folder.claim(m_folder.projectFile()));
        m_folder.keep();
        return {m_folder.projectFile(), m_notes};
    }

    /// An output that an earlier launch has filled would let a kernel pass that writes nothing. So it starts as zeros,
    /// if the kernel gives the same results from those.
    bool clearFormerResults(Project& project, const RecordedOutput& output, const RunResult& result) {
        const std::vector<Parameter>& parameters = m_rebuilt.kernel.parameters;
        const auto index = static_cast<std::size_t>(std::ranges::find(parameters, output.buffer, &Parameter::name) -
                                                    parameters.begin());
        const std::vector<ParameterUse> uses =
            parameterUsesOf(*std::ranges::find(m_module.functions, m_rebuilt.kernel.symbol, &ptx::Function::name));
        Project cleared = project;
        std::vector<NamedText>& arguments = cleared.launches[cleared.kernel].arguments;
        const std::string* text = findText(arguments, output.buffer);
        if (index >= uses.size() || !uses[index].isWrittenThrough || text == nullptr || output.values.empty() ||
            !text->ends_with(output.values))
            return false;
        setText(arguments, output.buffer, replaceAll(*text, output.values, fmt::format("zeros({})", output.elements)));
        const Run run = Replay({m_builds, m_runs}, cleared, m_moment, result, m_stop).run();
        const auto check = std::ranges::find(run.checks, output.buffer, &BufferCheck::name);
        if (run.verdict() != RunVerdict::Right || check == run.checks.end() || !check->wasWritten)
            return false;
        project.launches[project.kernel].arguments = arguments;
        m_notes.push_back(
            fmt::format("{} held its results before the launch, so in the project it starts as zeros.", output.buffer));
        return true;
    }

    /// A GPU does not say where a kernel failed, and need not fail in the same way twice.
    void verifyFault(Replay& replay, const RunResult& result) {
        m_notes.emplace_back("The launch failed, so the project has no expected results.");
        const Finding* fault = firstFaultOf(result);
        if (fault == nullptr || !result.simulation || hasTimedOut(result))
            return;
        const RunResult again = replay.run().result;
        if (std::ranges::count(again.findings, fault->line, &Finding::line) == 0)
            throw unfaithful(again.findings.empty() ? "It does not fail." : again.findings.front().message);
    }

    Variation verifyResults(Replay& replay, const Reach& reach, std::span<const RecordedOutput> outputs,
                            const RunResult& result) {
        const Run again = replay.run();
        const bool isSameDevice = again.result.simulation.has_value() == result.simulation.has_value();
        const Finding* fault = firstFaultOf(again.result);
        // A GPU lets an access just outside an array pass.
        const bool isTolerable = !result.simulation && again.result.isCompleted;
        if (!isSameDevice && hasTimedOut(again.result))
            m_notes.emplace_back("The launch is too long for the simulator, so the project has not been tried.");
        else if (fault != nullptr && !isTolerable)
            throw unfaithful(fault->message);

        const bool isKnown = result.simulation && (result.simulation->wasChecked || m_code.variation == Variation::Any);
        const RunResult checked = isKnown ? result : replay.check();
        // On a GPU, an address that was not moved can lead into another buffer unnoticed.
        if (!result.simulation && checked.simulation && checked.simulation->usedIllegalAddress)
            throw unfaithful("It uses an address that is in no recorded buffer.");
        const bool isChancy = m_code.variation == Variation::Any || showsChance(checked);
        const Variation variation = isChancy ? Variation::Any : m_code.variation;
        for (const BufferCheck& check : again.checks) {
            const RecordedOutput& output = *std::ranges::find(outputs, check.name, &RecordedOutput::buffer);
            const bool isExcused = mayVary(output, variation) || (output.mayHideFloats && !isSameDevice);
            if (!check.isRight() && (!isExcused || reach.hasHiddenState))
                throw unfaithful(check.describe());
        }
        if (reach.hasHiddenState && again.result.isCompleted &&
            sortedLinesOf(again.result.output) != sortedLinesOf(result.output))
            throw unfaithful("It prints something else.");
        return variation;
    }

    void expect(Replay& replay, std::span<const RecordedOutput> outputs, Variation variation, CheckSetup& check) {
        const bool isOnlyOrder = variation == Variation::Rounding || variation == Variation::Derived;
        const auto limits = isOnlyOrder ? measureReordering(replay, variation) : std::map<std::string, Tolerance>();
        std::vector<std::string> summed;
        std::vector<std::string> varying;
        std::vector<std::string> untyped;
        std::vector<std::string> unstored;
        for (const RecordedOutput& output : outputs) {
            const bool varies = mayVary(output, variation);
            if (output.values.empty()) {
                setText(check.expected, output.buffer, "any");
                unstored.push_back(output.buffer);
            } else if (const auto limit = limits.find(output.buffer); varies && limit != limits.end()) {
                setText(check.expected, output.buffer,
                        fmt::format("advisory({}, rtol={:.2g}, atol={:.2g})", output.values,
                                    limit->second.relative.value_or(0), limit->second.absolute.value_or(0)));
                summed.push_back(output.buffer);
            } else if (varies || (output.mayHideFloats && output.isChanged)) {
                setText(check.expected, output.buffer, fmt::format("advisory({})", output.values));
                (varies ? varying : untyped).push_back(output.buffer);
            }
        }
        const auto note = [&](std::span<const std::string> names, std::string_view start, std::string_view reason) {
            if (!names.empty())
                m_notes.push_back(fmt::format("{} {}: {}.", start, join(names, ", "), reason));
        };
        constexpr std::string_view noVerdict = "A difference from the recording gives no verdict for";
        note(summed, "A small difference from the recording gives no verdict for",
             "floats are added atomically, in any order");
        note(varying, noVerdict, "the values can change from run to run, as through atomics, a race or a clock");
        note(untyped, noVerdict, "the type of the values is not known, so no tolerance applies");
        note(unstored, "Nothing is expected of", "the launch left pointers there to what the project does not hold");
        if (outputs.empty())
            m_notes.emplace_back("The kernel writes no memory, so the project has no expected results.");
        else if (std::ranges::none_of(outputs, &RecordedOutput::isChanged))
            m_notes.emplace_back("The launch changed no memory, so a kernel that does nothing counts as right too. If "
                                 "an earlier launch wrote the same results, record that one.");
    }

    LaunchMoment m_moment;
    std::stop_token m_stop;
    BuildFlow m_builds;
    RunFlow m_runs;
    RebuiltKernel m_rebuilt;
    ptx::Module m_module;
    ReachedCode m_code;
    LaunchMemory m_memory;
    MemoryLayouts m_layouts;
    PendingLaunch m_launch;
    RecordingFolder m_folder;
    Project m_project;
    std::vector<Reach> m_reaches; ///< In the order to try them.
    std::map<TextureHandle, Bytes> m_texels;
    std::vector<std::string> m_notes;
};

LaunchRecorder::LaunchRecorder(const Environment& environment, const LaunchMoment& moment, Device& device,
                               const fs::path& folder, const std::stop_token& stop)
    : m_job(explainingRefusal(moment.launch,
                              [&] { return std::make_unique<Job>(environment, moment, device, folder, stop); })) {}

LaunchRecorder::~LaunchRecorder() = default;

Recording LaunchRecorder::finish(const RunResult& result) {
    const std::unique_ptr<Job> job = std::move(m_job);
    return explainingRefusal(job->launch(), [&] { return job->finish(result); });
}

} // namespace kp
