#pragma once

#include "core/program/confine/helper.h"
#include "core/program/confine/scratch_overlay.h"

struct seccomp_notif; // NOLINT(readability-identifier-naming): Linux names it.

namespace kp {

/// Answers the system calls that the filter holds up. Whether one may go on depends on its registers alone, because
/// the program can change its memory meanwhile. Paths are read only to prepare the scratch folder and to explain a
/// refusal, and Landlock has the last word on them.
class CallJudge {
public:
    CallJudge(StartedProcess process, const ScratchOverlay& scratch, std::span<const FileGrant> grants,
              std::uint64_t mostThreads);

    /// The program's folder in /proc.
    const fs::path& procFolder() const { return m_procFolder; }

    /// Answers one call, if one comes in time. False once the program has ended.
    bool answerNext(std::chrono::milliseconds patience);

    bool wantedTooManyThreads() const { return m_wantedTooManyThreads; }
    std::uint64_t refusedProcesses() const { return m_refusedProcesses; }
    /// Sentences for the user, about the first few things that were refused.
    const std::vector<std::string>& refusals() const { return m_refusals; }

private:
    /// These give the error that the call fails with, or 0 to let it go on.
    int judge(const seccomp_notif& call);
    int judgeClone(std::uint64_t flags);
    int judgeOpen(const fs::path& path, std::uint64_t flags);
    int refuse(std::string_view action, int error);

    void noteChange(const fs::path& path, NameUse use);
    void noteRead(const fs::path& path);
    /// Where the program would have found it without the scratch folder.
    fs::path meantPath(const fs::path& path) const;

    StartedProcess m_process;
    fs::path m_procFolder;
    FileDescriptor m_heldTasks; ///< Landlock's rules for /proc/self last only while the kernel remembers its folders.
    const ScratchOverlay& m_scratch;
    std::vector<fs::path> m_readable;
    std::uint64_t m_mostThreads;
    bool m_hasStarted = false;
    bool m_wantedTooManyThreads = false;
    std::uint64_t m_refusedProcesses = 0;
    std::vector<std::string> m_refusals;
};

} // namespace kp
