#include "core/program/confine/call_filter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>
#include <sstream>

namespace kp {
namespace {

/// These reach only the process itself and what it has open, or tell what anyone may know.
constexpr const char* harmlessCalls =
    "read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close close_range dup dup2 dup3 "
    "pipe pipe2 sendfile copy_file_range ftruncate fsync fdatasync fadvise64 getdents getdents64 getcwd fchdir "
    "stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat rmdir "
    "sendto sendmsg recvfrom recvmsg shutdown getsockopt getsockname "
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 "
    "eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime "
    "brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock mlockall munlockall membarrier "
    "get_mempolicy set_mempolicy mbind "
    "futex futex_waitv set_robust_list set_tid_address rseq arch_prctl exit exit_group wait4 waitid restart_syscall "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause "
    "alarm getitimer setitimer timer_create timer_settime timer_gettime timer_getoverrun timer_delete "
    "time times gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep "
    "sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max "
    "getcpu getpriority getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups "
    "getpgid getsid capget getrlimit setrlimit getrusage uname sysinfo getrandom umask";

class CallFilter {
public:
    explicit CallFilter(std::uint32_t otherwise) : m_filter(::seccomp_init(otherwise), ::seccomp_release) {
        require(m_filter ? 0 : -EOPNOTSUPP);
        require(::seccomp_attr_set(m_filter.get(), SCMP_FLTATR_API_SYSRAWRC, 1));
        require(::seccomp_attr_set(m_filter.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    }

    /// `names` has spaces between them. A call that this processor lacks is left out.
    void answer(const char* names, std::uint32_t action, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        std::istringstream words(names);
        for (std::string name; words >> name;) {
            const int number = ::seccomp_syscall_resolve_name(name.c_str());
            if (number >= 0)
                require(::seccomp_rule_add_array(m_filter.get(), action, number,
                                                 static_cast<unsigned>(conditions.size()), conditions.begin()));
        }
    }

    void allow(const char* names, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        answer(names, SCMP_ACT_ALLOW, conditions);
    }

    void load() { require(::seccomp_load(m_filter.get())); }

    FileDescriptor listener() {
        const int descriptor = ::seccomp_notify_fd(m_filter.get());
        require(descriptor);
        return FileDescriptor(descriptor);
    }

private:
    static void require(int result) {
        if (result < 0)
            throw std::system_error(-result, std::generic_category());
    }

    std::unique_ptr<void, void (*)(void*)> m_filter;
};

/// The kernel reads only the low half of an int's register, so no more than that is compared.
scmp_arg_cmp argumentIs(unsigned index, std::uint32_t value, std::uint32_t mask = UINT32_MAX) {
    return {index, SCMP_CMP_MASKED_EQ, mask, value};
}

/// The driver does not start unless it can make a local socket and listen on it. Without connect() and accept(), a
/// socket of this type carries nothing, and Landlock keeps it out of the file system.
void allowNvidiaDriver(CallFilter& filter) {
    constexpr std::uint32_t socketType = 0xf;
    filter.allow("socket", {argumentIs(0, AF_UNIX), argumentIs(1, SOCK_SEQPACKET, socketType)});
    filter.allow("bind listen setsockopt");
    // It looks for the MPS daemon, and tries to make its device files.
    filter.answer("connect", SCMP_ACT_ERRNO(ECONNREFUSED));
    filter.answer("symlink symlinkat mknod mknodat chmod fchmodat chown fchownat", SCMP_ACT_ERRNO(EACCES));

    constexpr std::uint32_t controlFamily = 0xff00;
    constexpr std::uint32_t unifiedMemoryFamily = 0;
    filter.allow("ioctl", {argumentIs(1, 'F' << 8U, controlFamily)});
    filter.allow("ioctl", {argumentIs(1, unifiedMemoryFamily, controlFamily)});
}

} // namespace

std::optional<std::string> whyNoCallFilter() {
    // A filter ends with its thread. Only loading one shows that a container has not taken the one place to listen.
    const auto probe = [] {
        CallFilter filter(SCMP_ACT_ALLOW);
        filter.answer("reboot", SCMP_ACT_NOTIFY);
        filter.load();
        filter.listener();
    };
    try {
        std::async(std::launch::async, probe).get();
        return std::nullopt;
    } catch (const std::system_error& failure) {
        return fmt::format("This machine does not let Kernelpad supervise a program with seccomp: {}.",
                           failure.code().message());
    }
}

void refuseSockets() {
    CallFilter filter(SCMP_ACT_ALLOW);
    filter.answer("socket io_uring_setup", SCMP_ACT_ERRNO(EACCES));
    filter.load();
}

FileDescriptor filterCalls(bool usesGpu) {
    const auto self = static_cast<std::uint32_t>(::getpid());
    CallFilter filter(SCMP_ACT_NOTIFY);
    filter.allow(harmlessCalls);
    filter.allow("kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", {argumentIs(0, self)});
    filter.allow("prlimit64 sched_setaffinity", {argumentIs(0, 0)});
    for (const int request : {TCGETS, TIOCGWINSZ, FIONREAD})
        filter.allow("ioctl", {argumentIs(1, request)});
    for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ})
        filter.allow("prctl", {argumentIs(0, option)});
    for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_GET_SEALS})
        filter.allow("fcntl", {argumentIs(1, command)});
    // O_ASYNC would have a terminal signal the processes in its foreground.
    filter.allow("fcntl", {argumentIs(1, F_SETFL), argumentIs(2, 0, O_ASYNC)});
    // The C library has another way for each. A filter cannot see the flags of clone3().
    filter.answer("clone3 openat2", SCMP_ACT_ERRNO(ENOSYS));
    filter.answer("fallocate", SCMP_ACT_ERRNO(EOPNOTSUPP));
    // Landlock would let this change the user's files, but std::filesystem::copy_file() gives up where it fails.
    filter.answer("fchmod", SCMP_ACT_ERRNO(0));
    if (usesGpu)
        allowNvidiaDriver(filter);
    filter.load();
    return filter.listener();
}

} // namespace kp
