#include "core/program/confine/supervisor.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <sys/stat.h>

#include <fstream>
#include <set>

namespace kp {
namespace {

constexpr std::chrono::milliseconds memoryCheckInterval{10};
constexpr std::chrono::milliseconds scratchCheckInterval{100};

const ConfinementLimits& limitsIfSandboxed(const ProgramStart& start) {
    requireSandbox();
    return start.limits;
}

/// Any other variable may hold a secret.
bool isPassedToConfined(std::string_view name) {
    return isAmong(name, {"LANG", "LANGUAGE", "TZ", "TERM", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES",
                          "CUDA_DEVICE_ORDER", "CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING"}) ||
           name.starts_with("LC_") || name.starts_with("OMP_");
}

std::vector<FileGrant> grantsFor(const ProgramRequest& request, const ProgramStart& start,
                                 const ScratchOverlay& scratch, const ChildStreams& streams) {
    std::vector<FileGrant> grants = systemGrants(start.usesGpu);
    grants.push_back({start.executable, FileRight::Run});
    grants.push_back({scratch.path(), FileRight::Scratch});
    for (const fs::path& folder : start.libraryFolders)
        grants.push_back({folder, FileRight::Read});

    std::set<fs::path> folders{request.workingFolder};
    for (const fs::path& source : request.sources.files)
        folders.insert(source.parent_path());
    for (const fs::path& folder : folders)
        std::ranges::move(programFolderGrants(folder), std::back_inserter(grants));

    // So that /dev/stdin can be opened where it leads to a file.
    std::error_code nameless;
    const fs::path input = fs::canonical(fmt::format("/proc/self/fd/{}", streams.input), nameless);
    if (fs::is_regular_file(input, nameless))
        grants.push_back({input, FileRight::Read});
    return grants;
}

/// What a thread's process holds that is no file's. Address space that is only reserved costs nothing.
std::uint64_t heldMemoryBytes(const fs::path& task) {
    std::ifstream status(task / "status");
    std::uint64_t bytes = 0;
    for (std::string line; std::getline(status, line);) {
        const std::size_t colon = line.find(':');
        if (isAmong(std::string_view(line).substr(0, colon), {"RssAnon", "RssShmem", "VmSwap", "VmPTE"}))
            bytes += std::strtoull(line.c_str() + colon + 1, nullptr, 10) * 1024;
    }
    return bytes;
}

/// Of the files in the scratch folder that have been removed, but are still open.
std::uint64_t namelessFileBytes(const fs::path& task, const fs::path& scratchFolder) {
    std::map<ino_t, std::uint64_t> files;
    for (const fs::directory_entry& descriptor : listFolder(task / "fd")) {
        struct stat status {};
        std::error_code closed;
        if (liesWithin(fs::read_symlink(descriptor.path(), closed), scratchFolder) &&
            ::stat(descriptor.path().c_str(), &status) == 0 && status.st_nlink == 0)
            files[status.st_ino] = static_cast<std::uint64_t>(status.st_size);
    }
    std::uint64_t bytes = 0;
    for (const auto& [file, size] : files)
        bytes += size;
    return bytes;
}

Finding limitPassed(std::string_view deed) {
    return {.kind = FindingKind::Crash,
            .message = fmt::format("The program {}, which is the limit for a confined program.", deed)};
}

} // namespace

ConfinementSupervisor::ConfinementSupervisor(const ProgramRequest& request, const ProgramStart& start,
                                             const ChildStreams& streams)
    : m_limits(limitsIfSandboxed(start)),
      m_scratch(request.scratchFolder.value(), request.workingFolder, m_limits.scratchBytes),
      m_restrictions{.grants = grantsFor(request, start, m_scratch, streams),
                     .fileBytes = m_limits.scratchBytes + 1, // One more shows that it was passed.
                     .usesGpu = start.usesGpu},
      m_output(streams, m_limits.outputBytes) {}

void ConfinementSupervisor::confine(StartPlan& plan) const {
    std::erase_if(plan.environment, [](const auto& variable) { return !isPassedToConfined(variable.first); });
    // The driver's cache would be listed among the program's files.
    plan.environment.insert({{"HOME", m_scratch.path()}, {"TMPDIR", m_scratch.path()}, {"CUDA_CACHE_DISABLE", "1"}});
    plan.workingFolder = m_scratch.path();
    plan.restrictions = m_restrictions;
}

void ConfinementSupervisor::begin(StartedProcess process) {
    m_judge.emplace(std::move(process), m_scratch, m_restrictions.grants, m_limits.threads);
}

std::optional<Finding> ConfinementSupervisor::watch() {
    using Clock = std::chrono::steady_clock;
    for (const auto end = Clock::now() + memoryCheckInterval; Clock::now() < end;) {
        if (!m_judge->answerNext(memoryCheckInterval)) {
            std::this_thread::sleep_until(end);
            return std::nullopt;
        }
        if (auto breach = checkCounts())
            return breach;
    }
    // The first thread tells nothing once it has ended, although the others go on.
    for (const fs::directory_entry& task : listFolder(m_judge->procFolder() / "task")) {
        const std::uint64_t memory = heldMemoryBytes(task.path());
        if (memory == 0)
            continue;
        if (memory > m_limits.memoryBytes)
            return limitPassed(fmt::format("took more than {} of memory", formatBytes(m_limits.memoryBytes)));
        if (Clock::now() < m_nextScratchCheck)
            break;
        auto breach = checkScratch(namelessFileBytes(task.path(), m_scratch.path()));
        m_nextScratchCheck = Clock::now() + scratchCheckInterval;
        return breach;
    }
    return std::nullopt;
}

std::optional<Finding> ConfinementSupervisor::finish(const std::stop_token& stop) {
    m_output.finish(stop);
    m_scratch.removeLinks();
    auto breach = checkCounts();
    return breach ? breach : checkScratch(0);
}

std::optional<Finding> ConfinementSupervisor::checkCounts() const {
    if (m_output.hasOverflowed())
        return limitPassed(fmt::format("printed more than {}", formatBytes(m_limits.outputBytes)));
    if (m_judge->wantedTooManyThreads())
        return limitPassed(fmt::format("tried to run more than {} at once", counted(m_limits.threads, "thread")));
    if (m_judge->refusedProcesses() > m_limits.refusedProcesses)
        return limitPassed(
            fmt::format("tried more than {} to start another process", counted(m_limits.refusedProcesses, "time")));
    return std::nullopt;
}

std::optional<Finding> ConfinementSupervisor::checkScratch(std::uint64_t namelessBytes) const {
    const std::optional<ScratchUse> use = m_scratch.measure();
    if (!use)
        return Finding{.kind = FindingKind::Crash,
                       .message = "The program made a folder that cannot be read or lies too deep, so its files "
                                  "cannot be measured. A confined program may not do that."};
    if (use->bytes + namelessBytes > m_limits.scratchBytes)
        return limitPassed(fmt::format("wrote more than {} to files", formatBytes(m_limits.scratchBytes)));
    if (use->names > m_limits.scratchNames)
        return limitPassed(fmt::format("made more than {} files and folders", groupDigits(m_limits.scratchNames)));
    return std::nullopt;
}

} // namespace kp
