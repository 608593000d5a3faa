#pragma once

#include "core/project/measurement_cache.h"
#include "core/run/run.h"
#include "core/tune/tune_result.h"
#include <mutex>

namespace kp {

/// Runs, verifies and times the candidates of one problem.
///
/// They are compared with what the project expects and with its reference; without those, with the project's own
/// settings; and without those, with one another. Candidates with the same results then form a group, and the largest
/// is right.
class Verifier {
public:
    Verifier(MeasurementCache& measurements, bool resumes, std::stop_token stop)
        : m_measurements(measurements), m_resumes(resumes), m_stop(std::move(stop)) {}

    /// Comes first. `run` is the project as it stands, where `isOwn`, and else any candidate. Throws SetupError for a
    /// reference that cannot be found or run.
    void chooseCriterion(Workers workers, const RunRequest& run, bool isOwn);
    bool hasCriterion() const { return m_criterion != Criterion::None; }
    std::string comparedWith() const;

    /// Fills in the trial and appends it, and revises earlier ones when another group takes the lead. Gives whether the
    /// outcome was taken from an earlier sweep. Throws Error for a stop and for a lost device.
    /// `lock` guards this and the result, and is let go while the device works.
    bool examine(Workers workers, RunRequest run, Trial trial, TuneResult& result, std::unique_lock<std::mutex>& lock);

    /// What a sweep remembers of a candidate.
    struct Outcome;

private:
    enum class Criterion { None, Expected, Reference, Majority };

    struct Member {
        std::size_t trial = 0;
        std::optional<double> medianUs;
    };

    struct Group {
        std::shared_ptr<const Reference> reference;
        bool hasOutput = false;
        bool isOpen = true; ///< Its results are still compared with.
        std::vector<Member> members;
        std::optional<double> bestUs;
    };

    Outcome attempt(Workers workers, const RunRequest& request, const std::string& ownId);
    std::string findGroup(Workers workers, const RunRequest& run, const std::string& ownId);
    Group* groupOf(const std::string& id);
    const Group* leader() const;
    void addToGroup(const Outcome& outcome, Reference own, std::size_t trial);
    void settle(std::vector<Trial>& trials) const;

    MeasurementCache& m_measurements;
    bool m_resumes;
    std::stop_token m_stop;
    Criterion m_criterion = Criterion::None;
    std::shared_ptr<const Reference> m_reference; ///< May be null.
    std::vector<Group> m_groups;
    std::optional<double> m_bestUs; ///< Of the right ones, where they are not compared with one another.
};

} // namespace kp
