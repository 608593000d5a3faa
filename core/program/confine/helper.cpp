#include "core/program/confine/helper.h"

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/program/confine/call_filter.h"
#include "core/program/confine/keeper.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

namespace kp {
namespace {

/// The helper's one message, with the descriptor of a confined program's calls.
class HelperAnswer {
public:
    static void send(const FileDescriptor& connection, const FileDescriptor& calls, std::string_view failure = {}) {
        HelperAnswer answer;
        answer.m_body.id = ::getpid();
        failure.copy(answer.m_body.failure.data(), answer.m_body.failure.size() - 1);
        if (calls) {
            const int descriptor = calls.get();
            cmsghdr* const control = CMSG_FIRSTHDR(&answer.m_message);
            control->cmsg_len = CMSG_LEN(sizeof descriptor);
            control->cmsg_level = SOL_SOCKET;
            control->cmsg_type = SCM_RIGHTS;
            std::memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
        } else {
            answer.m_message.msg_controllen = 0;
        }
        if (::sendmsg(connection.get(), &answer.m_message, MSG_NOSIGNAL) < 0)
            throwErrno();
    }

    static StartedProcess receive(const FileDescriptor& connection) {
        HelperAnswer answer;
        const auto received =
            TEMP_FAILURE_RETRY(::recvmsg(connection.get(), &answer.m_message, MSG_WAITALL | MSG_CMSG_CLOEXEC));
        if (received != sizeof(Body))
            throw std::runtime_error("its helper ended early");
        if (answer.m_body.failure.front() != '\0')
            throw std::runtime_error(answer.m_body.failure.data());
        int descriptor = -1;
        if (const cmsghdr* const control = CMSG_FIRSTHDR(&answer.m_message))
            std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
        return {answer.m_body.id, FileDescriptor(descriptor)};
    }

private:
    struct Body {
        int id;
        std::array<char, 256> failure;
    };

    Body m_body{};
    iovec m_part{&m_body, sizeof m_body};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> m_control{};
    msghdr m_message{
        .msg_iov = &m_part, .msg_iovlen = 1, .msg_control = m_control.data(), .msg_controllen = m_control.size()};
};

StartPlan receivePlan(const FileDescriptor& connection) {
    std::uint32_t size = 0;
    if (connection.readAll({reinterpret_cast<std::uint8_t*>(&size), sizeof size})) {
        Bytes plan(size);
        if (connection.readAll(plan))
            return decode<StartPlan>(plan);
    }
    throw std::runtime_error("the plan was cut short");
}

void lowerResourceLimit(int resource, rlim_t most) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) != 0)
        throwErrno();
    limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
    if (::setrlimit(resource, &limit) != 0)
        throwErrno();
}

/// Even root keeps none, and gets none back by executing the program.
void dropPrivileges() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    const std::array<__user_cap_data_struct, 2> none{};
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || ::syscall(SYS_capset, &header, none.data()) != 0)
        throwErrno();
}

FileDescriptor confineThisProcess(const Restrictions& restrictions) {
    constexpr rlim_t mostOpenFiles = 1024;
    lowerResourceLimit(RLIMIT_CORE, 0);
    lowerResourceLimit(RLIMIT_NOFILE, mostOpenFiles);
    lowerResourceLimit(RLIMIT_FSIZE, restrictions.fileBytes);
    std::signal(SIGXFSZ, SIG_IGN);                     // The supervisor says it better.
    std::ofstream("/proc/self/oom_score_adj") << 1000; // The first to go if the machine runs out of memory.
    dropPrivileges();
    // Had the supervisor gone before this, nobody would let the program be executed.
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        throwErrno();
    restrictFilesTo(restrictions.grants);
    return filterCalls(restrictions.usesGpu);
}

/// Does all that can fail while Kernelpad can still be told. Gives a confined program's calls.
FileDescriptor prepareForProgram(const StartPlan& plan) {
    if (::chdir(plan.workingFolder.c_str()) != 0)
        throw std::system_error(errno, std::generic_category(), plan.workingFolder);
    if (::access(plan.executable.c_str(), X_OK) != 0)
        throw std::system_error(errno, std::generic_category(), plan.executable);
    // Kernelpad ignores these two, which a program would inherit.
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    if (plan.restrictions)
        return confineThisProcess(*plan.restrictions);
    becomeKeeper();
    return {};
}

std::vector<char*> execList(std::vector<std::string>& words) {
    std::vector<char*> list(words.size() + 1);
    std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
    return list;
}

} // namespace

StartedProcess instructHelper(const FileDescriptor& connection, const StartPlan& plan) {
    const Bytes encoded = encode(plan);
    const auto size = static_cast<std::uint32_t>(encoded.size());
    try {
        connection.writeAll({reinterpret_cast<const std::uint8_t*>(&size), sizeof size});
        connection.writeAll(encoded);
        return HelperAnswer::receive(connection);
    } catch (const std::runtime_error& failure) {
        throw systemFailure("The program could not be {}: {}.",
                            plan.restrictions ? "started in confinement" : "started", failure.what());
    }
}

void serveAsConfinementHelper() {
    constexpr int cannotExecute = 126; // As a shell has it.
    const FileDescriptor connection(3);
    try {
        StartPlan plan = receivePlan(connection);
        std::vector<std::string> variables;
        variables.reserve(plan.environment.size());
        for (const auto& [name, value] : plan.environment)
            variables.push_back(fmt::format("{}={}", name, value));
        const std::vector<char*> arguments = execList(plan.arguments);
        const std::vector<char*> environment = execList(variables);
        try {
            HelperAnswer::send(connection, prepareForProgram(plan));
        } catch (const std::system_error& failure) {
            HelperAnswer::send(connection, {}, failure.what());
            std::_Exit(cannotExecute);
        }
        if (!plan.restrictions)
            keepProgram();
        sigset_t none;
        ::sigemptyset(&none);
        ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
        ::execve(plan.executable.c_str(), arguments.data(), environment.data());
        throwErrno();
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "kpad confine, which only Kernelpad itself runs, cannot start a program: %s\n",
                     failure.what());
    }
    std::_Exit(cannotExecute);
}

} // namespace kp
