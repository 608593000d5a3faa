#include "core/lessons/marking.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/lessons/goal_counts.h"
#include "core/machine/binary_build.h"
#include "core/machine/device_choice.h"
#include "core/tune/search_space.h"

#include <set>

namespace kp {

namespace {

enum BasicGoal : std::size_t { Compiles, NoFindings, RightOutput };

std::string firstProblemOf(const BuildResult& built) {
    if (!built.build)
        return firstErrorOf(built);
    for (const fs::path& header : built.build->headers) {
        if (header.extension() == ".cu")
            return fmt::format("It includes {}, but must stand by itself.", header.filename().string());
    }
    return "";
}

/// Empty for one that compiles by itself.
std::string compileProblemOf(BuildFlow& builds, const BuildInput& input, const std::stop_token& stop) {
    constexpr std::string_view refusal = "Permission denied";
    if (isBinaryFile(input.project.sourcePath))
        return "It is compiled code, and no CUDA source.";
    std::string problem;
    try {
        problem = firstProblemOf(builds.build(input, targetToRun(input.project, {}), stop));
    } catch (const Error& error) {
        if (!contains(error.what(), refusal))
            throw;
        problem = error.what();
    }
    return replaceAll(problem, refusal,
                      "a submission can include only its own files, the lesson's headers and the toolkit's");
}

GoalCounts::Answer answerTo(const NamedText& goal, const GoalCounts& counts) {
    try {
        return counts.ask(goal.text);
    } catch (const Error& error) {
        throw GoalError(ErrorKind::BadInput, fmt::format("The goal {}: {}", quote(goal.name), error.what()));
    }
}

/// Puts one submission through the cases.
class Examination {
public:
    Examination(Workers workers, const Lesson& lesson, BuildInput input, const std::stop_token& stop)
        : m_workers(workers), m_lesson(lesson), m_input(std::move(input)), m_stop(stop),
          m_marks(Marks::unjudged(lesson)) {}

    bool compiles() { return judge(Compiles, compileProblemOf(m_workers.builds, m_input, m_stop)); }

    void cannotLaunch(const Error& error) {
        if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Missing)
            throw Error(error);
        judge(RightOutput, fmt::format("It does not run with the lesson's launch. {}", error.what()));
    }

    void takeCases(std::span<const LessonCase> cases) {
        m_namesKernels = cases.front().kernel != cases.back().kernel;
        if (!std::ranges::all_of(cases, [this](const LessonCase& each) { return tryCase(each); }))
            return;
        m_circumstances.clear();
        if (judge(RightOutput, m_wasChecked ? "" : "Nothing was checked, because the lesson expects no values."))
            judgeGoals();
    }

    const Marks& marks() const { return m_marks; }

private:
    bool judge(BasicGoal goal, const std::string& problem) {
        GoalMark& mark = m_marks.goals[goal];
        mark.state = problem.empty() ? GoalState::Met : GoalState::Missed;
        mark.detail = problem.empty() ? "" : m_circumstances + problem;
        return problem.empty();
    }

    bool tryCase(const LessonCase& lessonCase) {
        m_circumstances = m_namesKernels ? lessonCase.kernel + ": " : "";
        if (!lessonCase.values.empty())
            m_circumstances += fmt::format("With {}: ", describeConfig(lessonCase.values));
        m_marks.goals[RightOutput].state = GoalState::Unjudged;
        Run run;
        try {
            RunRequest request = requestFor(m_workers.builds, m_input, lessonCase, simulatorInfo(), m_stop);
            request.simulation = {.checks = true, .profiles = true};
            request.profilesOnlyPtx = true;
            run = execute(m_workers, std::move(request), {}, m_stop);
        } catch (const Error& error) {
            cannotLaunch(error);
            return false;
        }
        const std::vector<Finding>& findings = run.result.findings;
        const std::string place =
            findings.empty() || findings.front().line == 0 ? "" : fmt::format("Line {}: ", findings.front().line);
        if (!judge(NoFindings, findings.empty() ? "" : place + findings.front().message))
            return false;
        m_buildIds.insert(run.build->id);
        if (lessonCase.decidesGoals)
            m_goalRuns.push_back(run);
        if (run.planned->checks.expectations.empty() && !lessonCase.reference)
            return true;
        m_wasChecked = true;
        if (run.checks.empty())
            return judge(RightOutput, "Its output could not be compared with the lesson's.");
        return judge(RightOutput, run.verdict() == RunVerdict::Right ? "" : run.summary());
    }

    void judgeGoals() {
        for (Run& run : m_goalRuns) {
            GoalCounts counts(run, run.profile()->total(), m_buildIds.size());
            // Accesses that ptxas merges waste less than they seem to in the PTX.
            if (std::ranges::any_of(m_lesson.project.lesson.goals, [&](const NamedText& goal) {
                    return GoalCounts::concernsWaste(goal.text) && !answerTo(goal, counts).isMet;
                })) {
                countMachineCode(m_workers.builds.environment(), run, m_stop);
                counts.setWaste(run.profile()->total());
            }
            std::size_t place = Marks::basicGoals;
            for (const NamedText& goal : m_lesson.project.lesson.goals) {
                const auto answer = answerTo(goal, counts);
                if (GoalMark& mark = m_marks.goals[place++]; mark.state != GoalState::Missed)
                    mark = {goal.name, answer.isMet ? GoalState::Met : GoalState::Missed,
                            (m_namesKernels ? run.kernel.name + ": " : "") + answer.figures};
            }
        }
    }

    Workers m_workers;
    const Lesson& m_lesson;
    BuildInput m_input;
    const std::stop_token& m_stop;
    Marks m_marks;
    bool m_namesKernels = false;
    std::string m_circumstances; ///< Goes before a problem of the current case.
    bool m_wasChecked = false;
    std::vector<Run> m_goalRuns;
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

Marker::Marker(Environment environment, Lesson lesson)
    : m_environment(std::move(environment)), m_lesson(std::move(lesson)),
      m_files(m_lesson, m_environment.toolkit.required()),
      m_ownWorkers(m_environment, m_lesson, m_files.readableByLesson()) {
    if (m_lesson.solution)
        m_models.push_back({m_lesson.project.lesson.solution, *m_lesson.solution});
    m_models.push_back({m_lesson.project.sourcePath, m_lesson.starter});
}

void Marker::prepare(const std::stop_token& stop) {
    concerning("The lesson's launch fits neither its solution nor its starter", [&] { casesFor({}, stop); });
    m_ownWorkers.builds.endWorkers();
}

const std::vector<LessonCase>& Marker::casesFor(const Submission& submission, const std::stop_token& stop) {
    if (m_cases.empty()) {
        std::vector<Submission> models = m_models;
        // A learner who has no solution, and a starter that does not compile, can still practise.
        if (submission.file == m_lesson.project.sourcePath)
            models.push_back(submission);
        m_cases = planCases({m_ownWorkers.builds, m_ownWorkers.runs}, m_lesson, models, stop);
    }
    return m_cases;
}

Marks Marker::markIn(MarkingWorkers& workers, const Submission& submission, const std::stop_token& stop) {
    Examination examination({workers.builds, workers.runs}, m_lesson, inputFor(m_lesson, submission), stop);
    if (!examination.compiles())
        return examination.marks();
    std::span<const LessonCase> cases;
    try {
        cases = casesFor(submission, stop);
    } catch (const Error& error) {
        examination.cannotLaunch(error);
        return examination.marks();
    }
    examination.takeCases(cases);
    return examination.marks();
}

Marks Marker::mark(const Submission& submission, const std::stop_token& stop) {
    MarkingWorkers workers(m_environment, m_lesson, m_files.readableBy(submission));
    return markIn(workers, submission, stop);
}

Marks Marker::markStarter(const std::stop_token& stop) {
    return markIn(m_ownWorkers, m_models.back(), stop);
}

Marks Marker::markSolution(const std::stop_token& stop) {
    return markIn(m_ownWorkers, m_models.front(), stop);
}

std::string Gain::describe(const Lesson& lesson, const DeviceInfo& device) const {
    const std::string time = fmt::format("On {}, with {}, it takes {}", device.description(),
                                         describeConfig(lesson.project.lesson.timed), formatMicroseconds(medianUs));
    return overStarter ? fmt::format("{} to the starter's {}: {}.", time,
                                     formatMicroseconds(overStarter->baselineMedianUs), overStarter->headline())
                       : time + '.';
}

std::string PredictedGain::describe(const Lesson& lesson) const {
    std::string text = fmt::format("Predicted for the {}, with {}: {}", prediction.gpu,
                                   describeConfig(lesson.project.lesson.timed), prediction.describeTime());
    if (overStarter)
        text += fmt::format(" to the starter's {}, which is {}", formatPredictedTime(overStarter->baselineUs),
                            overStarter->headline());
    return fmt::format("{}. {}", text,
                       prediction.doubts.empty() ? prediction.diagnosis.explanation
                                                 : "Do not rely on it. " + prediction.doubts.front());
}

/// The submission has been marked, and a large problem is slow to check.
LessonCase Marker::timedCase(const Submission& submission, const std::stop_token& stop) {
    return planUnchecked(m_ownWorkers.builds, casesFor(submission, stop), m_lesson.project.lesson.timed, stop);
}

std::optional<RunRequest> Marker::starterToBeat(const Submission& submission, const LessonCase& timed,
                                                const DeviceInfo& device, const std::stop_token& stop) {
    if (submission.source == m_lesson.starter || !markStarter(stop).isCorrect())
        return std::nullopt;
    return requestFor(m_ownWorkers.builds, inputFor(m_lesson, m_models.back()), timed, device, stop);
}

std::optional<PredictedGain> Marker::predictGain(const Submission& submission, const PredictedGpu& gpu,
                                                 const std::stop_token& stop) {
    if (m_lesson.project.lesson.timed.empty())
        return std::nullopt;
    const LessonCase timed = timedCase(submission, stop);
    MarkingWorkers workers(m_environment, m_lesson, m_files.readableBy(submission));
    const RunRequest own = requestFor(workers.builds, inputFor(m_lesson, submission), timed, simulatorInfo(), stop);
    PredictedGain gain{predictPlan(workers.builds, own, gpu, stop)};
    if (const std::optional<RunRequest> starter = starterToBeat(submission, timed, simulatorInfo(), stop))
        gain.overStarter =
            PredictedSpeedup::of(gain.prediction, "the starter", predictPlan(m_ownWorkers.builds, *starter, gpu, stop));
    return gain;
}

std::optional<Gain> Marker::measureGain(RunFlow& runs, const Submission& submission, const DeviceInfo& device,
                                        const std::stop_token& stop) {
    if (!device.can.measureTime || m_lesson.project.lesson.timed.empty())
        return std::nullopt;
    const LessonCase timed = timedCase(submission, stop);
    MarkingWorkers workers(m_environment, m_lesson, m_files.readableBy(submission));
    RunRequest request = requestFor(workers.builds, inputFor(m_lesson, submission), timed, device, stop);
    request.timed = Timed::AgainstBaseline;
    if (const std::optional<RunRequest> starter = starterToBeat(submission, timed, device, stop))
        request.baseline = std::make_shared<Reference>(asReference("The starter", *starter));
    const Run run = execute({workers.builds, runs}, std::move(request), {}, stop);
    if (!run.timing || run.baselineProblem)
        throw badInput("It failed on the GPU. {}",
                       run.baselineProblem ? run.baselineProblem->problem() : run.summary());
    if (!run.speedup)
        return Gain{summarize(run.timing->samplesUs).median};
    return Gain{run.speedup->speedup.medianUs, run.speedup->speedup};
}

} // namespace kp
