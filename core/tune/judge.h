#pragma once

#include "core/project/measurement_cache.h"
#include "core/run/checked_run.h"
#include "core/tune/tune_result.h"
#include <mutex>

namespace kp {

/// Runs, verifies and times the candidates of one problem.
///
/// They are held to what the project expects and to its reference; without those, to the project's own settings;
/// and without those, to one another. Candidates with the same results then form a camp, and the largest is right.
class Judge {
public:
    struct Settings {
        SimulationOptions simulation;
        bool resumes = false;
    };

    Judge(MemoBook& memos, Settings settings, std::stop_token stop)
        : m_memos(memos), m_settings(settings), m_stop(std::move(stop)) {}

    /// Comes first. `run` is the project as it stands, where `isOwn`, and else any candidate. Throws SetupError for a
    /// reference that cannot be found or run.
    void chooseStandard(RunFlow& flow, const PreparedRun& run, bool isOwn);
    bool hasStandard() const { return m_standard != Standard::None; }
    std::string heldTo() const;

    /// Fills in the trial and appends it, and revises earlier ones when another camp takes the lead. Gives whether the
    /// outcome was taken from an earlier sweep. Throws Error for a stop and for a lost device.
    /// `turn` guards the judge and the trials, and is let go while the device works.
    bool examine(RunFlow& flow, const PreparedRun& run, std::shared_ptr<const Build> debugTwin, Trial trial,
                 std::vector<Trial>& trials, std::unique_lock<std::mutex>& turn);

    /// What a sweep remembers of a candidate.
    struct Outcome;

private:
    enum class Standard { None, Expected, Reference, Majority };

    struct Member {
        std::size_t trial = 0;
        std::optional<double> medianUs;
    };

    struct Camp {
        std::shared_ptr<const Reference> reference;
        bool hasOutput = false;
        bool isOpen = true; ///< Its results are still compared with.
        std::vector<Member> members;
        std::optional<double> bestUs;
    };

    Outcome attempt(RunFlow& flow, const PreparedRun& run, const RunOptions& options, const std::string& ownId);
    std::string findCamp(RunFlow& flow, const PreparedRun& run, const std::string& ownId);
    void time(RunFlow& flow, const PreparedRun& run, Outcome& outcome);
    Camp* campOf(const std::string& id);
    const Camp* leader() const;
    void enlist(const Outcome& outcome, Reference own, std::size_t trial);
    void settle(std::vector<Trial>& trials) const;

    MemoBook& m_memos;
    Settings m_settings;
    std::stop_token m_stop;
    Standard m_standard = Standard::None;
    std::shared_ptr<const Reference> m_reference; ///< May be null.
    std::vector<Camp> m_camps;
    std::optional<double> m_bestUs; ///< Of the right ones, where there is a standard of their own.
};

} // namespace kp
