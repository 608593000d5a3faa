#pragma once

#include "core/run/run.h"

namespace kp {

/// What a lesson's goals can ask about: a profiled run's counts, and the values of its launch.
class GoalCounts {
public:
    /// `builds` is how many different builds the lesson's cases took.
    GoalCounts(const RunRequest& run, const Counts& counts, std::size_t builds);

    struct Answer {
        bool isMet = false;
        std::string figures; ///< "bank_conflicts is 992".
    };

    /// Throws Error for a name that it does not know.
    Answer ask(std::string_view condition) const;

    /// Takes the wasted sectors and the bank conflicts from these counts instead.
    void setWaste(const Counts& counts);
    static bool concernsWaste(std::string_view condition);

private:
    std::map<std::string, Number> m_counts;
    std::vector<NamedText> m_values;
};

} // namespace kp
