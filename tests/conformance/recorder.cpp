#include "tests/conformance/recorder.h"

#include "core/machine/run_flow.h"
#include "tests/conformance/random_kernels.h"
#include "tests/conformance/recording.h"

#include <thread>

namespace kp::test {
namespace {

/// One file in one mode.
struct Job {
    KernelFile file;
    BuildMode mode;
    std::vector<Outcome> outcomes;
};

std::vector<Job> corpusJobs() {
    std::vector<Job> jobs;
    for (const KernelFile& file : readCorpus()) {
        for (const BuildMode mode : buildModes)
            jobs.push_back({file, mode, {}});
    }
    return jobs;
}

std::vector<Job> randomJobs() {
    std::vector<Job> jobs;
    for (const BuildMode mode : buildModes) {
        for (std::size_t index = 0; index < randomModuleCount(mode); ++index)
            jobs.push_back({randomModule(index), mode, {}});
    }
    return jobs;
}

void compileAll(ModuleStore& modules, const std::vector<Job>& jobs) {
    inParallel(jobs.size(), std::thread::hardware_concurrency(), [&](std::size_t index, unsigned) {
        try {
            modules.build(jobs[index].file, jobs[index].mode);
        } catch (const Error& error) {
            fmt::print("{}\n", error.what());
        }
    });
}

class Recorder {
public:
    Recorder(fs::path folder, const std::string& deviceChoice) : m_folder(std::move(folder)) {
        for (auto& runs : m_runs)
            runs = std::make_unique<RunFlow>(Environment::detect());
        m_device = chooseDevice(m_runs.front()->listDevices(), deviceChoice);
        fs::create_directories(m_folder);
    }

    void recordCorpus() {
        const std::vector<Job> jobs = runAll(corpusJobs());
        for (std::size_t index = 0; index < jobs.size(); index += buildModes.size()) {
            const KernelFile& file = jobs[index].file;
            Recording recording{.device = m_device.name, .codeHash = file.codeHash()};
            for (std::size_t kernel = 0; kernel < file.kernels.size(); ++kernel)
                recording.kernels[recordingKey(file.kernels[kernel])] =
                    RecordedKernel::of(jobs[index].outcomes[kernel], jobs[index + 1].outcomes[kernel]);
            recording.write(m_folder, file.name());
        }
    }

    void recordRandomKernels() {
        Recording recording{.device = m_device.name, .codeHash = randomCodeHash()};
        for (const Job& job : runAll(randomJobs())) {
            for (const Outcome& outcome : job.outcomes)
                recording.digests.at(static_cast<std::size_t>(job.mode)).push_back(outcome.digest());
        }
        recording.write(m_folder, "random");
        const auto& [optimized, debug] = recording.digests;
        for (std::size_t seed = 0; seed < debug.size(); ++seed) {
            if (debug[seed] != optimized[seed])
                fmt::print("random{} gives another result with -G.\n", seed);
        }
    }

    bool isClean() const { return m_failures == 0; }

private:
    std::vector<Job> runAll(std::vector<Job> jobs) {
        compileAll(m_modules, jobs);
        inParallel(jobs.size(), runnerCount, [&](std::size_t index, unsigned thread) {
            for (const KernelCase& kernel : jobs[index].file.kernels)
                jobs[index].outcomes.push_back(run(*m_runs.at(thread), jobs[index], kernel));
        });
        fmt::print("{} launches on {} so far, of which {} failed.\n", m_launches.load(), m_device.name,
                   m_failures.load());
        return jobs;
    }

    Outcome run(RunFlow& runs, const Job& job, const KernelCase& kernel) {
        constexpr double timeoutSeconds = 5;
        Outcome outcome;
        try {
            const Build& build = m_modules.build(job.file, job.mode);
            const auto launch = [&](LaunchPlan plan) {
                if (m_device.can.interpretPtx)
                    prepareSimulation(plan, {}, build, nullptr);
                return runs.launch(m_device, std::move(plan), timeoutSeconds);
            };
            outcome = runProbe(build, kernel, launch, [&](std::size_t buffer, std::uint64_t words) {
                return runs.readElements(buffer, 0, words);
            });
        } catch (const Error& error) {
            outcome.problem = error.what();
        }
        ++m_launches;
        if (!outcome.problem.empty()) {
            ++m_failures;
            fmt::print("{} ({}): {}\n", kernel.name, nameOf(job.mode), outcome.problem);
        }
        return outcome;
    }

    /// Most of a small launch is the passing of messages, which a few workers do side by side.
    static constexpr unsigned runnerCount = 4;

    fs::path m_folder;
    ModuleStore m_modules{ModuleStore::gpuTarget};
    std::array<std::unique_ptr<RunFlow>, runnerCount> m_runs;
    DeviceInfo m_device;
    std::atomic<int> m_launches = 0;
    std::atomic<int> m_failures = 0;
};

} // namespace

void compileForRecording() {
    std::vector<Job> jobs = corpusJobs();
    for (Job& job : randomJobs())
        jobs.push_back(std::move(job));
    ModuleStore modules(ModuleStore::gpuTarget);
    compileAll(modules, jobs);
}

bool record(const fs::path& folder, const std::string& deviceChoice) {
    Recorder recorder(folder, deviceChoice);
    recorder.recordCorpus();
    recorder.recordRandomKernels();
    return recorder.isClean();
}

} // namespace kp::test
