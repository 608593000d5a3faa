#include "core/tune/compile_pool.h"

#include "core/base/codec.h"
#include "core/base/sha256.h"
#include "core/base/this_process.h"
#include "core/cache/binary_file.h"
#include "core/machine/binary_build.h"
#include <algorithm>

namespace kp {

namespace {

struct CompileFailure {
    std::string problem;
    std::map<std::string, std::string> hashes; ///< Of its dependencies, by path.
};

KP_MEMBERS(CompileFailure, problem, hashes)

unsigned threadsThatFit() {
    constexpr std::uint64_t bytesPerThread = 512U << 20U;
    return static_cast<unsigned>(std::clamp<std::uint64_t>(usableMemoryBytes() / bytesPerThread, 1, usableCores()));
}

} // namespace

CompilePool::CompilePool(Environment environment, MeasurementCache& measurements, Settings settings,
                         const std::stop_token& stop)
    : m_environment(std::move(environment)), m_measurements(measurements), m_settings(settings),
      m_passStopOn(stop, [this] { m_stop.request_stop(); }) {
    if (m_settings.threads == 0)
        m_settings.threads = threadsThatFit();
}

CompilePool::~CompilePool() {
    m_stop.request_stop();
    const std::scoped_lock lock(m_mutex);
    m_isClosing = true;
    m_changed.notify_all();
}

std::shared_ptr<const CompilePool::Job> CompilePool::submit(BuildInput input) {
    if (m_threads.empty() && !isBinaryFile(input.project.sourcePath))
        m_compilerIdentity = compilerIdentity(m_environment.toolkit.required());
    std::weak_ptr<Job>& known = m_jobs[encode(input.project.build)];
    if (auto job = known.lock())
        return job;
    auto job = std::make_shared<Job>();
    known = job;
    job->m_input = std::move(input);
    job->m_input.isDraft = false;
    job->m_input.isOneOfMany = true;
    const std::scoped_lock lock(m_mutex);
    m_waiting.push_back(job);
    m_changed.notify_one();
    if (m_threads.size() < m_settings.threads)
        m_threads.emplace_back([this] { work(); });
    return job;
}

void CompilePool::work() {
    BuildFlow flow(m_environment);
    for (;;) {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return m_isClosing || !m_waiting.empty(); });
        if (m_isClosing)
            return;
        const std::shared_ptr<Job> job = std::move(m_waiting.front());
        m_waiting.pop_front();
        lock.unlock();
        try {
            job->m_promise.set_value(build(flow, job->m_input));
        } catch (...) {
            job->m_promise.set_exception(std::current_exception());
        }
    }
}

CompilePool::Outcome CompilePool::build(BuildFlow& flow, const BuildInput& input) {
    const std::stop_token stop = m_stop.get_token();
    throwIfStopped(stop);
    try {
        const std::string key = failureKeyOf(input);
        if (const auto stored = key.empty() ? std::nullopt : m_measurements.recall(key)) {
            const auto failure = decode<CompileFailure>(*stored);
            SourceFiles files(input.unsavedFiles);
            if (std::ranges::all_of(failure.hashes, [&](const auto& each) {
                    return files.isUnchanged({each.first, each.second});
                }))
                return {.problem = failure.problem};
        }
        const BuildResult built = flow.build(input, m_settings.target, stop);
        if (built.cacheUse != CacheUse::Hit && !(built.build && isBinaryBuild(*built.build)))
            ++m_compiledCount;
        if (built.build)
            return {built.build, m_settings.buildsDebugTwins && !built.build->usesCutlass
                                     ? flow.buildDebugTwin(input, *built.build, stop)
                                     : nullptr};
        CompileFailure failure{firstErrorOf(built)};
        for (const Dependency& dependency : built.dependencies)
            failure.hashes[dependency.path] = dependency.hash;
        if (!key.empty())
            m_measurements.remember(key, encode(failure));
        return {.problem = failure.problem};
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Missing)
            throw;
        return {.problem = error.what()};
    }
}

/// Empty where a failure is not to be remembered.
std::string CompilePool::failureKeyOf(const BuildInput& input) const {
    const Project& project = input.project;
    if (!input.usesCache || project.build.compiler != CompilerKind::Nvrtc || m_compilerIdentity.empty())
        return {};
    return "compile failure 1 " + ListHasher()
                                      .add(KERNELPAD_VERSION)
                                      .add(m_compilerIdentity)
                                      .add(m_settings.target.name())
                                      .add(project.sourcePath.native())
                                      .add(project.folder.native())
                                      .add(SourceFiles(input.unsavedFiles).observe(project.sourcePath).hash)
                                      .add(asText(encode(project.build)))
                                      .hex();
}

} // namespace kp
