#pragma once

#include "core/lessons/case_run.h"

namespace kp {

enum class GoalState { Met, Missed, Unjudged };

constexpr auto enumNames(GoalState /*tag*/) {
    using enum GoalState;
    return EnumNames<GoalState, 3>{{{Met, "met"}, {Missed, "missed"}, {Unjudged, "unjudged"}}};
}

struct GoalMark {
    std::string label;
    GoalState state = GoalState::Unjudged;
    std::string detail; ///< What is wrong, or the counts that decided.
};

/// First that it compiles, has no findings and gives the right output; then the lesson's own goals. Those are judged
/// only once these are met, since a kernel that does nothing wastes nothing.
struct Marks {
    static constexpr std::size_t basicGoals = 3;
    std::vector<GoalMark> goals;

    static Marks unjudged(const Lesson& lesson);
    std::size_t metCount() const;
    bool isPassed() const { return metCount() == goals.size(); }
    bool isCorrect() const { return goals.at(basicGoals - 1).state == GoalState::Met && metCount() >= basicGoals; }
    /// Of the first goal that is missed; empty where none is.
    std::string firstProblem() const;
};

/// A goal cannot be evaluated, which is the mistake of the lesson and not of the source.
class GoalError : public Error {
public:
    using Error::Error;
};

struct Gain {
    double medianUs = 0;
    std::optional<Speedup> overStarter; ///< Where the starter is correct, and so worth a race.

    /// One sentence.
    std::string describe(const Lesson& lesson, const DeviceInfo& device) const;
};

/// The same where there is no GPU.
struct PredictedGain {
    Prediction prediction;
    std::optional<PredictedSpeedup> overStarter;

    /// A sentence on the time, and one on what bounds it.
    std::string describe(const Lesson& lesson) const;
};

/// Checks sources on the simulator, so that the marks are the same on every machine. Whatever a source does is a
/// result. The calls throw Error for a stop and a missing compiler, and GoalError.
class Marker {
public:
    Marker(Environment environment, Lesson lesson);

    /// Throws Error where neither the solution nor the starter can be launched as the lesson says. After this, several
    /// threads may call mark().
    void prepare(const std::stop_token& stop = {});

    /// In workers of its own, which can read its files and the lesson's headers.
    Marks mark(const Submission& submission, const std::stop_token& stop = {});
    Marks markStarter(const std::stop_token& stop = {});
    Marks markSolution(const std::stop_token& stop = {});

    /// Times a correct submission on a GPU, with the lesson's `timed` values. Nothing where the lesson has none, or on
    /// the simulator. Throws Error where it fails there.
    std::optional<Gain> measureGain(RunFlow& runs, const Submission& submission, const DeviceInfo& device,
                                    const std::stop_token& stop = {});
    /// Likewise, for any machine. Throws Error where no prediction can be made.
    std::optional<PredictedGain> predictGain(const Submission& submission, const PredictedGpu& gpu,
                                             const std::stop_token& stop = {});

private:
    Marks markIn(MarkingWorkers& workers, const Submission& submission, const std::stop_token& stop);
    const std::vector<LessonCase>& casesFor(const Submission& submission, const std::stop_token& stop);
    LessonCase timedCase(const Submission& submission, const std::stop_token& stop);
    /// Nothing unless the starter is correct and is not the submission.
    std::optional<RunRequest> starterToBeat(const Submission& submission, const LessonCase& timed,
                                            const DeviceInfo& device, const std::stop_token& stop);

    Environment m_environment;
    Lesson m_lesson;
    LessonFiles m_files;
    MarkingWorkers m_ownWorkers;
    std::vector<Submission> m_models; ///< The solution, if there is one, and the starter.
    std::vector<LessonCase> m_cases;
};

} // namespace kp
