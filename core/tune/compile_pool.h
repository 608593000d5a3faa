#pragma once

#include "core/machine/build_flow.h"
#include "core/project/measurement_cache.h"
#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

namespace kp {

/// Builds variants of one source on all cores, in the order asked for.
class CompilePool {
public:
    struct Outcome {
        std::shared_ptr<const Build> build;
        std::shared_ptr<const Build> debugTwin;
        std::string problem; ///< Why there is no build.
    };

    class Job {
    public:
        /// Waits. Throws Error for a stop, and where there is no compiler.
        const Outcome& outcome() const { return m_future.get(); }

    private:
        friend class CompilePool;
        BuildInput m_input;
        std::promise<Outcome> m_promise;
        std::shared_future<Outcome> m_future = m_promise.get_future();
    };

    struct Settings {
        Target target;
        unsigned threads = 0; ///< 0 for one on each core.
        bool buildsDebugTwins = false;
    };

    /// The cache keeps no failures, so `measurements` does.
    CompilePool(Environment environment, MeasurementCache& measurements, Settings settings,
                const std::stop_token& stop);
    CompilePool(const CompilePool&) = delete;
    CompilePool& operator=(const CompilePool&) = delete;
    ~CompilePool();

    /// For one thread. Inputs with the same options share a job for as long as that is held.
    std::shared_ptr<const Job> submit(BuildInput input);
    /// How often the compiler ran.
    std::size_t compiledCount() const { return m_compiledCount; }

private:
    void work();
    Outcome build(BuildFlow& flow, const BuildInput& input);
    std::string failureKeyOf(const BuildInput& input) const;

    Environment m_environment;
    MeasurementCache& m_measurements;
    Settings m_settings;
    std::string m_compilerIdentity;
    std::atomic<std::size_t> m_compiledCount = 0;
    std::map<Bytes, std::weak_ptr<Job>> m_jobs;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<std::shared_ptr<Job>> m_waiting;
    bool m_isClosing = false;
    std::stop_source m_stop;
    std::stop_callback<std::function<void()>> m_passStopOn;
    std::vector<std::jthread> m_threads;
};

} // namespace kp
