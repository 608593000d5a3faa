#include "core/sim/grid_runner.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/sim/checks/stalls.h"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

namespace kp::sim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How many steps pass before more blocks start: enough for a block on another thread to give up a lock. Steps are
/// counted, and not time, so that a run on one thread is the same every time.
constexpr std::uint64_t patienceWithSpinning = 50'000;
/// The same, for a wait that does not look like a spin.
constexpr std::uint64_t patienceWithPolling = 500'000;
/// A launch of up to this many steps takes about as long as starting a few threads.
constexpr std::uint64_t briefSteps = 30'000;
constexpr auto supervisionInterval = 5ms;
constexpr auto progressInterval = 100ms;

/// What the threads share.
struct Schedule {
    Launch& launch;
    const GridOptions& options;
    std::uint64_t mostInFlight = 0;
    /// No block from this number on may run. A failure lets the earlier blocks end, so that the first is reported.
    std::atomic<std::uint64_t> end = 0;
    std::atomic<std::uint64_t> blocksMade = 0;
    alignas(64) std::atomic<std::uint64_t> next = 0;

    void endAt(std::uint64_t number) {
        for (std::uint64_t former = end; number < former && !end.compare_exchange_weak(former, number);) {
        }
    }
};

/// One thread's clusters.
class alignas(64) Runner {
public:
    explicit Runner(Schedule& schedule) : m_schedule(schedule) {}

    /// Returns early, after a whole pass, once it has taken `mostSteps`. It can then be called again.
    void run(std::uint64_t mostSteps = UINT64_MAX) {
        while (!m_running.empty() || admit(1)) {
            if (m_stepsTaken >= mostSteps)
                return;
            const bool onlySpun = runPass();
            if (m_schedule.end < m_schedule.launch.blockCount && (onlySpun || m_schedule.end == 0))
                break;
            if (!m_running.empty())
                lookAfterWaits(onlySpun);
        }
        m_isDone = true;
    }

    bool isDone() const { return m_isDone; }
    std::uint64_t blocksEnded() const { return m_blocksEnded; }
    /// Grows while every block spins with the same registers and no other can start; 0 otherwise.
    std::uint64_t idlePasses() const { return m_idlePasses; }
    std::uint64_t idleSpells() const { return m_idleSpells; }

    // These three are for when run() has returned.
    const FindingLog& findings() const { return m_findings; }
    std::uint64_t stepsRun() const { return m_stepsRun; }
    const Cluster* firstUnfinished() const { return m_running.empty() ? nullptr : m_running.front().get(); }

private:
    bool admit(std::size_t clusters) {
        const std::uint64_t size = m_schedule.launch.geometry.blocksInCluster();
        const std::size_t before = m_running.size();
        for (; clusters > 0 && m_schedule.next < m_schedule.end; --clusters) {
            if (m_spare.empty() && m_schedule.blocksMade >= m_schedule.mostInFlight && !m_running.empty())
                break;
            if (m_spare.empty()) {
                m_schedule.blocksMade += size;
                m_schedule.options.equip(
                    *m_spare.emplace_back(std::make_unique<Cluster>(m_schedule.launch, m_findings)));
            }
            const std::uint64_t first = m_schedule.next.fetch_add(size);
            if (first >= m_schedule.end)
                break;
            m_running.push_back(std::move(m_spare.back()));
            m_spare.pop_back();
            m_running.back()->start(first);
            m_stepsWaited = 0;
        }
        return m_running.size() > before;
    }

    /// Gives each cluster a round. True where all of them only spun.
    bool runPass() {
        bool onlySpun = true;
        for (std::unique_ptr<Cluster>& cluster : m_running) {
            if (m_schedule.end == 0)
                break;
            const std::uint64_t stepsBefore = cluster->stepsRun();
            const Round round = cluster->firstBlock() < m_schedule.end ? cluster->runRound() : Round::Failed;
            const std::uint64_t steps = cluster->stepsRun() - stepsBefore;
            m_stepsWaited += steps;
            m_stepsTaken += steps;
            onlySpun = onlySpun && round == Round::Spun;
            if (round == Round::Worked || round == Round::Spun)
                continue;
            if (round == Round::Deadlocked)
                reportDeadlock(*cluster);
            if (round == Round::Finished)
                m_blocksEnded.store(m_blocksEnded + cluster->size(), std::memory_order_relaxed);
            else
                m_schedule.endAt(cluster->firstBlock());
            m_stepsRun += stepsBefore + steps;
            m_spare.push_back(std::move(cluster));
            m_stepsWaited = 0;
        }
        std::erase(m_running, nullptr);
        return onlySpun;
    }

    void lookAfterWaits(bool onlySpun) {
        if (!onlySpun)
            m_idlePasses.store(0, std::memory_order_relaxed);
        if (!m_running.front()->hasPolled() || m_stepsWaited < (onlySpun ? patienceWithSpinning : patienceWithPolling))
            return;
        if (admit(onlySpun ? 1 + m_running.size() : 1)) {
            m_idlePasses = 0;
        } else if (onlySpun) {
            noteIdlePass();
            std::this_thread::yield();
        }
    }

    void noteIdlePass() {
        std::uint64_t fingerprint = 0;
        for (const auto& cluster : m_running)
            fingerprint = fingerprint * 31 + cluster->fingerprint();
        if (fingerprint != std::exchange(m_fingerprint, fingerprint))
            m_idlePasses = 0;
        else if (m_idlePasses++ == 0)
            ++m_idleSpells;
    }

    Schedule& m_schedule;
    FindingLog m_findings;
    std::vector<std::unique_ptr<Cluster>> m_running;
    std::vector<std::unique_ptr<Cluster>> m_spare;
    std::uint64_t m_stepsWaited = 0; ///< Since a block started or ended.
    std::uint64_t m_fingerprint = 0;
    std::uint64_t m_stepsTaken = 0;
    std::uint64_t m_stepsRun = 0; ///< By the blocks that have ended.
    std::atomic<std::uint64_t> m_blocksEnded = 0;
    std::atomic<std::uint64_t> m_idlePasses = 0;
    std::atomic<std::uint64_t> m_idleSpells = 0;
    std::atomic<bool> m_isDone = false;
};

/// Sees a deadlock among blocks: every thread was idle at one look, and has since gone round again in vain.
class DeadlockWatch {
public:
    bool seesDeadlock(const std::deque<Runner>& runners) {
        std::vector<Look> looks;
        looks.reserve(runners.size());
        for (const Runner& runner : runners)
            looks.push_back({runner.isDone(), runner.idlePasses(), runner.idleSpells()});
        const auto isIdle = [](const Look& look) { return look.isDone || look.passes > 0; };
        const auto isSameSpell = [](const Look& now, const Look& then) {
            return now.isDone == then.isDone && now.spells == then.spells;
        };
        if (!std::all_of(looks.begin(), looks.end(), isIdle))
            looks.clear();
        if (looks.empty() || !std::equal(looks.begin(), looks.end(), m_first.begin(), m_first.end(), isSameSpell)) {
            m_first = std::move(looks);
            return false;
        }
        return std::equal(looks.begin(), looks.end(), m_first.begin(),
                          [](const Look& now, const Look& then) { return now.isDone || now.passes > then.passes + 2; });
    }

private:
    struct Look {
        bool isDone = false;
        std::uint64_t passes = 0;
        std::uint64_t spells = 0;
    };

    std::vector<Look> m_first;
};

enum class GridEnding { Natural, Stopped, TimedOut, Deadlocked };

std::uint64_t blocksEnded(const std::deque<Runner>& runners) {
    std::uint64_t sum = 0;
    for (const Runner& runner : runners)
        sum += runner.blocksEnded();
    return sum;
}

GridEnding supervise(const Schedule& schedule, const std::deque<Runner>& runners, std::span<std::future<void>> threads,
                     const RunControl& control) {
    Clock::time_point start = Clock::now();
    std::uint64_t endedAtStart = 0;
    Clock::time_point nextReport = start + progressInterval;
    DeadlockWatch watch;
    for (const std::future<void>& thread : threads) {
        while (thread.wait_for(supervisionInterval) != std::future_status::ready) {
            const Clock::time_point now = Clock::now();
            if (control.stop.stop_requested())
                return GridEnding::Stopped;
            if (const std::uint64_t ended = blocksEnded(runners);
                schedule.options.progressRenewsTimeout && std::exchange(endedAtStart, ended) != ended)
                start = now;
            if (std::chrono::duration<double>(now - start).count() + schedule.options.secondsSpent >
                schedule.options.timeoutSeconds)
                return GridEnding::TimedOut;
            if (watch.seesDeadlock(runners))
                return GridEnding::Deadlocked;
            if (now >= nextReport) {
                control.onProgress(static_cast<double>(blocksEnded(runners)) /
                                   static_cast<double>(schedule.launch.blockCount));
                nextReport = now + progressInterval;
            }
        }
    }
    return GridEnding::Natural;
}

GridEnding runThreads(Schedule& schedule, std::deque<Runner>& runners, const RunControl& control) {
    std::vector<std::future<void>> threads;
    const auto endingAllOnFailure = [&](const auto& work) {
        try {
            work();
        } catch (...) {
            schedule.end = 0;
            throw;
        }
    };
    GridEnding ending = GridEnding::Natural;
    endingAllOnFailure([&] {
        for (Runner& runner : runners)
            threads.push_back(std::async(std::launch::async, endingAllOnFailure, [&runner] { runner.run(); }));
        ending = supervise(schedule, runners, threads, control);
    });
    schedule.end = 0;
    for (std::future<void>& thread : threads)
        thread.get();
    return ending;
}

} // namespace

std::uint64_t mostBlocksInFlight(const Launch& launch) {
    const std::uint64_t onEach = std::min(32U, 64 / launch.geometry.warps());
    return std::clamp<std::uint64_t>(limits::simulatorWorkingBytes / Block::footprint(launch), 1,
                                     std::uint64_t{launch.geometry.multiprocessors} * onEach);
}

GridOutcome runGrid(Launch& launch, const GridOptions& options, const RunControl& control) {
    Schedule schedule{launch, options, mostBlocksInFlight(launch), launch.blockCount};
    std::deque<Runner> runners;
    while (runners.size() <
           std::min<std::uint64_t>(
               {options.threads, launch.blockCount / launch.geometry.blocksInCluster(), schedule.mostInFlight}))
        runners.emplace_back(schedule);
    launch.hasOneThread = true;
    if (runners.size() == 1 || options.expectedSteps < briefSteps)
        runners.front().run(briefSteps);
    launch.hasOneThread = runners.size() == 1;
    const GridEnding ending = runners.front().isDone() ? GridEnding::Natural : runThreads(schedule, runners, control);
    if (ending == GridEnding::Stopped)
        throw cancelled();

    GridOutcome outcome{.blocksEnded = blocksEnded(runners)};
    const Cluster* first = nullptr;
    for (const Runner& runner : runners) {
        const Cluster* const own = runner.firstUnfinished();
        first = own != nullptr && (first == nullptr || own->firstBlock() < first->firstBlock()) ? own : first;
    }
    if (first != nullptr && ending == GridEnding::Deadlocked)
        reportDeadlock(*first, schedule.next < launch.blockCount);
    else if (ending == GridEnding::TimedOut && outcome.blocksEnded < launch.blockCount)
        reportTimeOut(launch, first != nullptr ? &first->firstUnfinished() : nullptr, options.timeoutSeconds,
                      outcome.blocksEnded, outcome.findings);
    for (const Runner& runner : runners) {
        outcome.findings.merge(runner.findings());
        outcome.stepsRun += runner.stepsRun();
    }
    return outcome;
}

} // namespace kp::sim
