#include "core/lessons/marking.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/kernel_list.h"
#include "core/lessons/goal_counts.h"
#include "core/machine/device_choice.h"
#include "core/tune/search_space.h"

#include <set>

namespace kp {

namespace {

enum BasicGoal : std::size_t { Compiles, NoFindings, RightOutput };

/// Empty for one that compiles by itself.
std::string compileProblemOf(const BuildResult& built, const Lesson& lesson) {
    if (!built.build)
        return firstErrorOf(built);
    for (const fs::path& header : built.build->headers) {
        if (header.extension() == ".cu" || header == lesson.project.lesson.solution)
            return fmt::format("It includes {}, but must stand by itself.", header.filename().string());
    }
    return "";
}

GoalCounts::Answer answerTo(const NamedText& goal, const GoalCounts& counts) {
    try {
        return counts.ask(goal.text);
    } catch (const Error& error) {
        throw GoalError(ErrorKind::BadInput, fmt::format("The goal {}: {}", quote(goal.name), error.what()));
    }
}

class Marker {
public:
    Marker(BuildFlow& builds, RunFlow& runs, const Lesson& lesson, const std::stop_token& stop)
        : m_builds(builds), m_runs(runs), m_lesson(lesson), m_stop(stop), m_marks(Marks::unjudged(lesson)) {}

    Marks mark(const std::string& source) {
        const BuildInput input = inputFor(m_lesson, source);
        if (!judge(Compiles, compileProblemOf(m_builds.build(input, targetToRun(input.project, {}), m_stop), m_lesson)))
            return m_marks;
        bool isRight = tryCase(input, {});
        for (const std::vector<NamedText>& values : m_lesson.project.lesson.cases)
            isRight = isRight && tryCase(input, values);
        if (!isRight)
            return m_marks;
        const Counts total = m_mainRun.profile()->total();
        const GoalCounts counts(m_mainRun, total, m_buildIds.size());
        std::size_t place = Marks::basicGoals;
        for (const NamedText& goal : m_lesson.project.lesson.goals) {
            const auto answer = answerTo(goal, counts);
            m_marks.goals[place++] = {goal.name, answer.isMet ? GoalState::Met : GoalState::Missed, answer.figures};
        }
        return m_marks;
    }

private:
    bool judge(BasicGoal goal, const std::string& problem, const std::vector<NamedText>& values = {}) {
        GoalMark& mark = m_marks.goals[goal];
        mark.state = problem.empty() ? GoalState::Met : GoalState::Missed;
        mark.detail =
            problem.empty() || values.empty() ? problem : fmt::format("With {}: {}", describeConfig(values), problem);
        return problem.empty();
    }

    bool tryCase(const BuildInput& input, const std::vector<NamedText>& values) {
        m_marks.goals[RightOutput].state = GoalState::Unjudged;
        Run run;
        try {
            RunRequest request = prepareCase(m_builds, input, values, simulatorInfo(), m_stop);
            request.simulation = {.checks = true, .profiles = true};
            run = execute({m_builds, m_runs}, std::move(request), {}, m_stop);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Missing)
                throw;
            return judge(RightOutput, fmt::format("It does not run with the lesson's launch. {}", error.what()),
                         values);
        }
        const std::vector<Finding>& findings = run.result.findings;
        const std::string place =
            findings.empty() || findings.front().line == 0 ? "" : fmt::format("Line {}: ", findings.front().line);
        if (!judge(NoFindings, findings.empty() ? "" : place + findings.front().message, values))
            return false;
        if (run.checks.empty()) {
            return judge(RightOutput,
                         "Nothing was checked: the kernel lacks the parameters that the lesson expects values in.",
                         values);
        }
        m_buildIds.insert(run.build->id);
        if (!m_mainRun.build && run.profile() != nullptr)
            m_mainRun = run;
        return judge(RightOutput, run.verdict() == RunVerdict::Right ? "" : run.summary(), values);
    }

    BuildFlow& m_builds;
    RunFlow& m_runs;
    const Lesson& m_lesson;
    const std::stop_token& m_stop;
    Marks m_marks;
    Run m_mainRun;
    std::set<std::string> m_buildIds;
};

} // namespace

Marks Marks::unjudged(const Lesson& lesson) {
    Marks marks{{{"It compiles"}, {"The checks find nothing"}, {"The output is right"}}};
    for (const NamedText& goal : lesson.project.lesson.goals)
        marks.goals.push_back({goal.name});
    return marks;
}

std::size_t Marks::metCount() const {
    return static_cast<std::size_t>(std::ranges::count(goals, GoalState::Met, &GoalMark::state));
}

std::string Marks::firstProblem() const {
    const auto missed = std::ranges::find(goals, GoalState::Missed, &GoalMark::state);
    if (missed == goals.end())
        return "";
    return missed - goals.begin() < static_cast<std::ptrdiff_t>(basicGoals)
               ? missed->detail
               : fmt::format("Not met: {} ({}).", missed->label, missed->detail);
}

Marks markSource(BuildFlow& builds, RunFlow& runs, const Lesson& lesson, const std::string& source,
                 const std::stop_token& stop) {
    return Marker(builds, runs, lesson, stop).mark(source);
}

std::string Gain::describe(const Lesson& lesson, const DeviceInfo& device) const {
    const std::string time = fmt::format("On {}, with {}, it takes {}", device.description(),
                                         describeConfig(lesson.project.lesson.timed), formatMicroseconds(medianUs));
    return overStarter ? fmt::format("{} to the starter's {}: {}.", time,
                                     formatMicroseconds(overStarter->baselineMedianUs), overStarter->headline())
                       : time + '.';
}

std::optional<Gain> measureGain(BuildFlow& builds, RunFlow& runs, const Lesson& lesson, const std::string& source,
                                const DeviceInfo& device, const std::stop_token& stop) {
    const Project& project = lesson.project;
    if (!device.can.measureTime || project.lesson.timed.empty())
        return std::nullopt;
    const auto requestFor = [&](const std::string& text) {
        RunRequest request = prepareCase(builds, inputFor(lesson, text), project.lesson.timed, device, stop);
        const Kernel& kernel = findKernel(request.build->kernels, request.input.project.kernel);
        request.input.project.launches[kernel.name]
            .check = {}; // It has been marked, and a large problem is slow to check.
        planRun(request, kernel);
        return request;
    };
    RunRequest request = requestFor(source);
    request.timed = Timed::AgainstBaseline;
    if (source != lesson.starter && markSource(builds, runs, lesson, lesson.starter, stop).isCorrect())
        request.baseline = std::make_shared<Reference>(asReference("The starter", requestFor(lesson.starter)));
    const Run run = execute({builds, runs}, std::move(request), {}, stop);
    if (!run.timing || run.baselineProblem)
        throw badInput("It failed on the GPU. {}",
                       run.baselineProblem ? run.baselineProblem->problem() : run.summary());
    if (!run.speedup)
        return Gain{summarize(run.timing->samplesUs).median};
    return Gain{run.speedup->speedup.medianUs, run.speedup->speedup};
}

} // namespace kp
