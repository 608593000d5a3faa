#include "core/machine/precompile.h"

#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/machine/binary_build.h"
#include "core/machine/run_flow.h"
#include "core/project/project_file.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>

namespace kp {
namespace {

struct FoundFile {
    fs::path path;
    std::optional<Project> project;
    std::string problem; ///< Why there is no project.
};

struct Job {
    const FoundFile* file;
    Target target;
};

fs::path identityOf(const fs::path& path) {
    std::error_code error;
    fs::path real = fs::weakly_canonical(path, error);
    return error ? path : real;
}

/// Gives each source and project once, by the first name under which it is met.
class FileSearch {
public:
    explicit FileSearch(const std::stop_token& stop) : m_stop(stop) {}

    void add(const fs::path& path) {
        std::error_code ignored;
        if (!fs::exists(path, ignored))
            throw badInput("{} does not exist.", path.string());
        visit(absolutePath(path));
    }

    const std::vector<fs::path>& files() const { return m_files; }

private:
    void visit(const fs::path& path) {
        if (m_stop.stop_requested())
            throw cancelled();
        if (!m_seen.insert(identityOf(path)).second)
            return;
        std::error_code ignored;
        if (!fs::is_directory(path, ignored))
            return m_files.push_back(path);
        std::vector<fs::directory_entry> children = listFolder(path);
        std::sort(children.begin(), children.end());
        for (const fs::directory_entry& child : children) {
            const bool isBuildable = isProjectFile(child) || toLower(child.path().extension().native()) == ".cu";
            // A link to a folder could lead in a circle, or out to the whole disk.
            const bool isWanted = child.is_directory(ignored) ? !child.is_symlink(ignored) : isBuildable;
            if (isWanted && !child.path().filename().native().starts_with('.'))
                visit(child);
        }
    }

    const std::stop_token& m_stop;
    std::set<fs::path> m_seen;
    std::vector<fs::path> m_files;
};

FoundFile open(const fs::path& path, std::span<const Define> defines) {
    try {
        if (!isProjectFile(path) && isBinaryFile(path))
            throw badInput("{} is compiled code already.", path.string());
        Project project = openProject(path);
        for (const Define& define : defines)
            project.build.setDefine(define);
        return {path, std::move(project)};
    } catch (const Error& failure) {
        return {path, std::nullopt, failure.what()};
    }
}

std::vector<FoundFile> findFiles(const PrecompileRequest& request, const std::stop_token& stop) {
    FileSearch search(stop);
    for (const fs::path& path : request.paths)
        search.add(path);
    std::vector<FoundFile> files;
    std::set<fs::path> namedSources;
    for (const fs::path& path : search.files()) {
        const FoundFile& file = files.emplace_back(open(path, request.defines));
        if (file.project && isProjectFile(path))
            namedSources.insert(identityOf(file.project->sourcePath));
    }
    std::erase_if(files, [&](const FoundFile& file) {
        if (isProjectFile(file.path))
            return file.project && isBinaryFile(file.project->sourcePath); // It only says how to launch that.
        return namedSources.contains(identityOf(file.path));
    });
    if (files.empty())
        throw badInput("There is nothing to compile: no .cu source or .kpad project was found.");
    return files;
}

std::vector<Job> planJobs(const Environment& environment, std::span<const FoundFile> files,
                          const std::vector<Target>& asked) {
    std::optional<std::vector<Target>> usual; // Asking the driver is slow, so it waits until a file needs it.
    std::vector<Job> jobs;
    for (const FoundFile& file : files) {
        std::vector<Target> targets = asked.empty() && file.project ? file.project->targets : asked;
        if (targets.empty() && !usual)
            usual = targetsOnThisMachine(Project(), environment);
        if (targets.empty())
            targets = *usual;
        for (auto target = targets.begin(); target != targets.end(); ++target) {
            if (std::find(targets.begin(), target, *target) == target)
                jobs.push_back({&file, *target});
        }
    }
    return jobs;
}

PrecompileOutcome carryOut(const Job& job, BuildFlow& flow, const std::stop_token& stop) {
    using enum PrecompileOutcome::Status;
    PrecompileOutcome outcome{.file = job.file->path, .target = job.target, .problem = job.file->problem};
    if (!job.file->project)
        return outcome;
    const Stopwatch watch;
    try {
        if (const auto options = optionsNeedingConsent(*job.file->project); !options.empty()) {
            throw badInput("The project asks for the compiler option {}, which needs your consent. If you trust the "
                           "project, build it by itself: 'kpad compile --trust-options'.",
                           quote(options.front()));
        }
        const BuildResult result = flow.build({.project = *job.file->project}, job.target, stop);
        outcome.problem = result.build ? result.whyNotStored : firstErrorOf(result);
        if (result.build && outcome.problem.empty()) {
            outcome.status = result.cacheUse == CacheUse::Hit ? UpToDate : Compiled;
            outcome.id = result.build->id;
        }
    } catch (const Error& failure) {
        if (failure.kind() == ErrorKind::Cancelled)
            throw;
        outcome.problem = failure.what();
    }
    outcome.milliseconds = watch.milliseconds();
    return outcome;
}

} // namespace

std::vector<PrecompileOutcome> precompile(const Environment& environment, const PrecompileRequest& request,
                                          const PrecompileProgress& onProgress, const std::stop_token& stop) {
    validate({.defines = request.defines});
    const std::vector<FoundFile> files = findFiles(request, stop);
    environment.toolkit.required();
    const std::vector<Job> jobs = planJobs(environment, files, request.targets);

    std::vector<PrecompileOutcome> outcomes(jobs.size());
    std::atomic<std::size_t> next = 0;
    std::mutex reporting;
    std::size_t done = 0;
    const auto work = [&] {
        BuildFlow flow(environment);
        for (std::size_t index = next++; index < jobs.size() && !stop.stop_requested(); index = next++) {
            outcomes[index] = carryOut(jobs[index], flow, stop);
            const std::scoped_lock lock(reporting);
            if (onProgress)
                onProgress(outcomes[index], ++done, jobs.size());
        }
    };
    std::vector<std::future<void>> threads(
        std::min<std::size_t>(request.jobs != 0 ? request.jobs : usableCores(), jobs.size()));
    for (std::future<void>& thread : threads)
        thread = std::async(std::launch::async, work);
    for (std::future<void>& thread : threads)
        thread.get();
    if (stop.stop_requested())
        throw cancelled();
    return outcomes;
}

std::vector<Target> targetsOfGpus(const DeviceList& devices) {
    std::set<int> capabilities;
    for (const DeviceInfo& gpu : devices.gpus)
        capabilities.insert(gpu.defaultTarget().capability);
    std::vector<Target> targets;
    targets.reserve(capabilities.size());
    for (const int capability : capabilities)
        targets.push_back({capability});
    return targets;
}

std::vector<Target> targetsOnThisMachine(const Project& project, const Environment& environment) {
    const DeviceList devices = project.targets.empty() ? RunFlow(environment).listDevices() : DeviceList();
    return targetsFor(project, devices.gpus.empty() ? std::nullopt : std::optional(devices.gpus.front()));
}

} // namespace kp
