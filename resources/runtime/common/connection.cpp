#include "resources/runtime/common/connection.h"

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/socket.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace kp::runtime {
namespace {

thread_local const Callers* attributed = nullptr;
std::recursive_mutex connectionMutex;
std::uintptr_t loadAddress = 0;
bool isForked = false;

[[noreturn]] void leave() {
    std::fflush(nullptr);
    _exit(1);
}

void sendAll(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t done = send(connectionDescriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (done <= 0 && errno != EINTR)
            leave();
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(done, 0)));
    }
}

void receiveAll(void* target, std::size_t count, int& descriptor) {
    for (iovec rest{target, count}; rest.iov_len > 0;) {
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
        msghdr message{nullptr, 0, &rest, 1, control.data(), control.size(), 0};
        const ssize_t done = recvmsg(connectionDescriptor, &message, MSG_CMSG_CLOEXEC);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            leave();
        if (const cmsghdr* passed = CMSG_FIRSTHDR(&message))
            std::memcpy(&descriptor, CMSG_DATA(passed), sizeof descriptor);
        rest = {static_cast<char*>(rest.iov_base) + done, rest.iov_len - static_cast<std::size_t>(done)};
    }
}

/// From the instruction that a signal interrupted, on.
Callers callersAt(const mcontext_t& machine) {
#ifdef __x86_64__
    const auto instruction = static_cast<std::uint64_t>(machine.gregs[REG_RIP]) - loadAddress;
#else
    const std::uint64_t instruction = machine.pc - loadAddress;
#endif
    attributed = nullptr;
    const Callers all = currentCallers();
    Callers callers{};
    std::copy(std::find(all.begin(), all.end(), instruction), all.end(), callers.begin());
    callers[0] = instruction + 1;
    return callers;
}

void onFatalSignal(int signal, siginfo_t* info, void* context) {
    mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
    const Callers callers = callersAt(machine);
    const Attribution attribution(callers);
    NoteCrash crash{static_cast<std::uint64_t>(signal), info->si_code > 0 ? addressOf(info->si_addr) : 0, {}};
    if (signal == SIGSEGV && resolveFault(crash.address, machine))
        return;
#ifdef __x86_64__
    if (info->si_code == SI_KERNEL) {
        std::copy_n(std::begin(machine.gregs), crash.registers.size(), crash.registers.begin());
        std::swap(crash.registers[0], crash.registers[REG_RAX]); // Where unoptimised code has the address.
    }
#endif
    std::signal(signal, SIG_DFL);
    if (!isForked) {
        tell(crash);
        if (ftrylockfile(stdout) == 0) // What it printed shows how far it came.
            std::fflush(stdout);
    }
    std::raise(signal);
}

__attribute__((constructor(101))) void startConnection() {
    fcntl(connectionDescriptor, F_SETFD, FD_CLOEXEC);
    dl_iterate_phdr(
        [](dl_phdr_info* executable, std::size_t /*size*/, void* /*data*/) {
            loadAddress = executable->dlpi_addr;
            return 1;
        },
        nullptr);
    pthread_atfork(nullptr, nullptr, [] {
        isForked = true;
        close(connectionDescriptor);
    });
    if (std::getenv("KERNELPAD_UNBUFFERED") != nullptr)
        std::setvbuf(stdout, nullptr, _IONBF, 0);

    currentCallers(); // The first call loads the unwinder, which a signal's handler must not have to do.
    static std::array<char, 256U << 10U> handlerStack;
    const stack_t stack{handlerStack.data(), 0, handlerStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = onFatalSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
        sigaction(signal, &action, nullptr);
}

} // namespace

Callers currentCallers() {
    if (attributed != nullptr)
        return *attributed;
    Callers callers{};
    std::array<void*, std::tuple_size_v<Callers>> frames{};
    const int count = backtrace(frames.data(), frames.size());
    std::transform(frames.begin(), frames.begin() + count, callers.begin(),
                   [](void* frame) { return addressOf(frame) - loadAddress; });
    return callers;
}

Attribution::Attribution(const Callers& callers) : m_former(attributed) {
    attributed = &callers;
}

Attribution::~Attribution() {
    attributed = m_former;
}

Answer exchange(Call call, std::string_view arguments, std::string_view tail) {
    if (isForked && call >= Call::NoteWait && call != Call::Refuse)
        return {};
    if (isForked) {
        std::fputs("Kernelpad's CUDA runtime serves one process, and this one was forked.\n", stderr);
        leave();
    }
    const int formerErrno = errno;
    // In one piece, which wakes the server once.
    struct {
        Request request;
        std::array<char, 1024> start;
    } head{{call, arguments.size() + tail.size(), currentCallers()}, {}};
    std::size_t filled = arguments.copy(head.start.data(), head.start.size());
    const std::size_t taken = tail.copy(head.start.data() + filled, head.start.size() - filled);
    filled += taken;

    const std::lock_guard lock(connectionMutex);
    sendAll({reinterpret_cast<const char*>(&head), sizeof head.request + filled});
    sendAll(tail.substr(taken));
    Reply reply{};
    Answer answer;
    receiveAll(&reply, sizeof reply, answer.descriptor);
    answer.error = static_cast<int>(reply.error);
    answer.value = reply.value;
    answer.payload.resize(reply.payloadBytes);
    receiveAll(answer.payload.data(), answer.payload.size(), answer.descriptor);
    errno = formerErrno;
    return answer;
}

} // namespace kp::runtime
