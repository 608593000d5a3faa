#include "core/program/confine/call_judge.h"

#include "core/base/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace kp {
namespace {

constexpr std::size_t mostRefusals = 8;

std::string systemCallName(int number) {
    const std::unique_ptr<char, void (*)(void*)> name(::seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number),
                                                      std::free);
    return name ? name.get() : std::to_string(number);
}

/// The path in one argument, made absolute. With `isAt`, the argument before it is the folder where it starts. Empty
/// where it cannot be read, as on a system that lets no process look into another.
fs::path pathArgument(const seccomp_notif& call, int index, bool isAt) {
    const fs::path thread = fmt::format("/proc/{}", call.pid);
    const FileDescriptor memory(::open((thread / "mem").c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, PATH_MAX> text{};
    if (::pread(memory.get(), text.data(), text.size() - 1, static_cast<off_t>(call.data.args[index])) <= 0)
        return {};
    fs::path path = text.data();
    if (path.empty() || path.is_absolute())
        return path;
    const int start = isAt ? static_cast<int>(call.data.args[index - 1]) : AT_FDCWD;
    std::error_code failure;
    const fs::path folder =
        fs::read_symlink(start == AT_FDCWD ? thread / "cwd" : thread / "fd" / std::to_string(start), failure);
    return failure ? fs::path() : folder / path;
}

/// Libraries try such paths unasked, and do without them.
bool isSystemMatter(const fs::path& path) {
    return path.empty() || std::ranges::any_of(std::array{"/dev", "/proc", "/sys"},
                                               [&](const char* folder) { return liesWithin(path, folder); });
}

/// The program chose the name, so it must not be able to steer a terminal with it.
std::string printablePath(const fs::path& path) {
    std::string text = path.string();
    std::ranges::replace_if(
        text, [](unsigned char character) { return character < ' ' || character == '\x7f'; }, '?');
    return text;
}

} // namespace

CallJudge::CallJudge(StartedProcess process, const ScratchOverlay& scratch, std::span<const FileGrant> grants,
                     std::uint64_t mostThreads)
    : m_process(std::move(process)), m_procFolder(fmt::format("/proc/{}", m_process.id)),
      m_heldTasks(::open((m_procFolder / "task").c_str(), O_PATH | O_CLOEXEC)), m_scratch(scratch),
      m_mostThreads(mostThreads) {
    for (const FileGrant& grant : grants) {
        std::error_code absent;
        if (fs::path place = fs::canonical(grant.path, absent); !absent)
            m_readable.push_back(std::move(place));
    }
}

bool CallJudge::answerNext(std::chrono::milliseconds patience) {
    pollfd waiting{m_process.calls.get(), POLLIN, 0};
    if (::poll(&waiting, 1, static_cast<int>(patience.count())) <= 0)
        return true;
    if ((waiting.revents & POLLIN) == 0)
        return false;
    // Either fails where a signal has taken the call back.
    seccomp_notif call{};
    if (::ioctl(waiting.fd, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
        const int error = judge(call);
        seccomp_notif_resp answer{.id = call.id, .error = -error};
        answer.flags = error == 0 ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0;
        ::ioctl(waiting.fd, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return true;
}

int CallJudge::judge(const seccomp_notif& call) {
    const std::string name = systemCallName(call.data.nr);
    const auto& arguments = call.data.args;
    const bool isAt = isAmong(name, {"openat", "mkdirat", "unlinkat", "renameat", "renameat2"});
    const int first = isAt ? 1 : 0;
    const auto path = [&](int index) { return pathArgument(call, index, isAt); };

    if (isAmong(name, {"open", "openat", "creat"}))
        return judgeOpen(path(first), name == "creat" ? O_WRONLY | O_CREAT | O_TRUNC : arguments[first + 1]);
    if (name == "chdir") {
        m_scratch.prepare(path(0), NameUse::Enter);
        return 0;
    }
    if (isAmong(name, {"mkdir", "mkdirat", "unlink", "unlinkat"})) {
        noteChange(path(first), name.starts_with("mkdir") ? NameUse::Enter : NameUse::Replace);
        return 0;
    }
    if (isAmong(name, {"rename", "renameat", "renameat2"})) {
        noteChange(path(first), NameUse::Change);
        noteChange(path(2 * first + 1), NameUse::Change);
        return 0;
    }
    if (isAmong(name, {"clone", "fork", "vfork"}))
        return judgeClone(name == "clone" ? arguments[0] : 0);
    // A later one, from another thread, would free the program from ending with Kernelpad.
    if (name == "execve")
        return std::exchange(m_hasStarted, true) ? refuse("run another program", EPERM) : 0;
    if (name == "sched_setaffinity") {
        const fs::path ownThread = m_procFolder / "task" / std::to_string(static_cast<int>(arguments[0]));
        return ::access(ownThread.c_str(), F_OK) == 0 ? 0 : EPERM;
    }
    if (isAmong(name, {"socket", "socketpair", "connect", "bind"}))
        return refuse("use the network or a socket", EACCES);
    if (isAmong(name, {"kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "pidfd_send_signal"}))
        return refuse("send a signal to another process", EPERM);
    if (name == "ioctl")
        return ENOTTY;
    // Newer than libseccomp. The C library tries such a call first, and then an older one.
    if (parseUnsigned(name))
        return ENOSYS;
    return refuse(fmt::format("make this system call: {}", name), EPERM);
}

int CallJudge::judgeClone(std::uint64_t flags) {
    constexpr std::uint64_t thread = CLONE_THREAD | CLONE_FILES;
    if ((flags & thread) != thread) {
        ++m_refusedProcesses;
        return refuse("start another process", EPERM);
    }
    if (listFolder(m_procFolder / "task").size() < m_mostThreads)
        return 0;
    m_wantedTooManyThreads = true;
    return EAGAIN;
}

int CallJudge::judgeOpen(const fs::path& path, std::uint64_t flags) {
    const bool writes = (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
    const bool empties = (flags & O_TRUNC) != 0;
    if (empties && !writes) // Before Linux 6.2, Landlock takes that for reading.
        return EACCES;
    if (writes)
        noteChange(path, (flags & O_EXCL) != 0 ? NameUse::Enter : empties ? NameUse::Replace : NameUse::Change);
    else
        noteRead(path);
    return 0;
}

fs::path CallJudge::meantPath(const fs::path& path) const {
    if (!liesWithin(path, m_scratch.path()))
        return path.lexically_normal();
    return (m_scratch.programFolder() / path.lexically_relative(m_scratch.path())).lexically_normal();
}

void CallJudge::noteChange(const fs::path& path, NameUse use) {
    if (isSystemMatter(path))
        return;
    m_scratch.prepare(path, use);
    std::error_code failure;
    const fs::path place = fs::weakly_canonical(path, failure);
    // Making what is there already fails for that reason alone.
    if (!failure && !liesWithin(place, m_scratch.path()) && !(use == NameUse::Enter && fs::exists(place, failure)))
        refuse("write to " + printablePath(meantPath(path)), EACCES);
}

void CallJudge::noteRead(const fs::path& path) {
    if (isSystemMatter(path) || liesWithin(path, "/etc") || contains(path.filename().native(), ".so"))
        return;
    std::error_code absent;
    fs::path place = fs::canonical(path, absent);
    if (absent)
        place = fs::canonical(meantPath(path), absent);
    if (!absent && std::ranges::none_of(m_readable, [&](const fs::path& each) { return liesWithin(place, each); }))
        refuse("read " + printablePath(place), EACCES);
}

int CallJudge::refuse(std::string_view action, int error) {
    std::string sentence = fmt::format("The program is confined, so it could not {}.", action);
    if (m_refusals.size() < mostRefusals && std::ranges::count(m_refusals, sentence) == 0)
        m_refusals.push_back(std::move(sentence));
    return error;
}

} // namespace kp
