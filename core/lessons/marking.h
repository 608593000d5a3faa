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

/// Checks a source on the simulator, so that the marks are the same on every machine. Whatever the source does is a
/// result. Throws Error for a stop, a missing compiler, and GoalError.
Marks markSource(BuildFlow& builds, RunFlow& runs, const Lesson& lesson, const std::string& source,
                 const std::stop_token& stop = {});

struct Gain {
    double medianUs = 0;
    std::optional<Speedup> overStarter; ///< Where the starter is correct, and so worth a race.

    /// One sentence.
    std::string describe(const Lesson& lesson, const DeviceInfo& device) const;
};

/// Times a correct source on a GPU, with the lesson's `timed` values. Nothing where the lesson has none, or on the
/// simulator. Throws Error where it fails there.
std::optional<Gain> measureGain(BuildFlow& builds, RunFlow& runs, const Lesson& lesson, const std::string& source,
                                const DeviceInfo& device, const std::stop_token& stop = {});

} // namespace kp
