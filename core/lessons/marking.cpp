#include "core/lessons/marking.h"

#include "core/base/text.h"
#include "core/base/units.h"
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
        const GoalCounts counts(m_mainRun, m_mainCounts, m_buildIds.size());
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
        PreparedRun run;
        CheckedRun checked;
        try {
            run = prepareCase(m_builds, input, values, simulatorInfo(), m_stop);
            checked = launchAndCheck(
                m_runs, run,
                {{.checks = true, .profiles = true}, m_builds.buildDebugTwin(run.input, *run.build, m_stop)}, m_stop);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Missing)
                throw;
            return judge(RightOutput, fmt::format("It does not run with the lesson's launch. {}", error.what()),
                         values);
        }
        const std::vector<Finding>& findings = checked.result.findings;
        const std::string place =
            findings.empty() || findings.front().line == 0 ? "" : fmt::format("Line {}: ", findings.front().line);
        if (!judge(NoFindings, findings.empty() ? "" : place + findings.front().message, values))
            return false;
        if (checked.checks.empty()) {
            return judge(RightOutput,
                         "Nothing was checked: the kernel lacks the parameters that the lesson expects values in.",
                         values);
        }
        m_buildIds.insert(run.build->id);
        if (const auto& simulation = checked.result.simulation; !m_mainRun.build && simulation && simulation->profile) {
            m_mainCounts = simulation->profile->total();
            m_mainRun = std::move(run);
        }
        return judge(RightOutput, checked.verdict() == RunVerdict::Right ? "" : checked.summary(), values);
    }

    BuildFlow& m_builds;
    RunFlow& m_runs;
    const Lesson& m_lesson;
    const std::stop_token& m_stop;
    Marks m_marks;
    PreparedRun m_mainRun;
    Counts m_mainCounts;
    std::set<std::string> m_buildIds;
};

void requireNo(const std::optional<Finding>& failure) {
    if (failure)
        throw badInput("It failed on the GPU. {}", failure->message);
}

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
    const std::string time = fmt::format("On {}, with {}, it takes {}", describeDevice(device),
                                         describeConfig(lesson.project.lesson.timed), formatMicroseconds(medianUs));
    return overStarter ? fmt::format("{} to the starter's {}: {}.", time,
                                     formatMicroseconds(overStarter->baselineMedianUs), overStarter->headline())
                       : time + '.';
}

std::optional<Gain> measureGain(BuildFlow& builds, RunFlow& runs, const Lesson& lesson, const std::string& source,
                                const DeviceInfo& device, const std::stop_token& stop) {
    const Project& project = lesson.project;
    if (device.isSimulator() || project.lesson.timed.empty())
        return std::nullopt;
    const auto planOf = [&](const std::string& text) {
        return prepareCase(builds, inputFor(lesson, text), project.lesson.timed, device, stop).planned->plan;
    };
    std::vector<LaunchPlan> rivals;
    if (source != lesson.starter && markSource(builds, runs, lesson, lesson.starter, stop).isCorrect())
        rivals.push_back(planOf(lesson.starter));
    const RunResult result = runs.launch(device, planOf(source), project.timeoutSeconds, stop);
    requireNo(result.findings.empty() ? std::nullopt : std::optional(result.findings.front()));
    const RaceResult race = runs.race(rivals, project.timing, stop);
    requireNo(race.failure);
    return Gain{summarize(race.roundsUs.at(0)).median,
                rivals.empty() ? std::nullopt : std::optional(judgeSpeedup(race.roundsUs.at(0), race.roundsUs.at(1)))};
}

} // namespace kp
