#include "core/program/confine/keeper.h"

#include "core/base/file_descriptor.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>

namespace kp {
namespace {

/// Gives the program's status, as waitpid() does.
int awaitProgram(pid_t program) {
    sigset_t awaited;
    ::sigemptyset(&awaited);
    ::sigaddset(&awaited, SIGCHLD);
    ::sigaddset(&awaited, SIGTERM);
    while (true) {
        if (::sigwaitinfo(&awaited, nullptr) == SIGTERM)
            ::kill(program, SIGKILL);
        int status = 0;
        for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == program)
                return status;
        }
    }
}

/// A generation at a time, because the children of each become the keeper's.
void killDescendants() {
    std::vector<pid_t> children;
    do {
        std::ifstream list(fmt::format("/proc/self/task/{}/children", ::getpid()));
        children.assign(std::istream_iterator<pid_t>(list), {});
        // One that has become another user's, as through sudo, is out of reach.
        std::erase_if(children, [](pid_t child) { return ::kill(child, SIGKILL) != 0; });
        for (const pid_t child : children)
            ::waitpid(child, nullptr, 0);
    } while (!children.empty());
}

[[noreturn]] void endWithStatus(int status) {
    if (WIFSIGNALED(status)) {
        ::prctl(PR_SET_DUMPABLE, 0); // Its core file would replace the program's.
        std::signal(WTERMSIG(status), SIG_DFL);
        std::raise(WTERMSIG(status));
        sigset_t fatal;
        ::sigemptyset(&fatal);
        ::sigaddset(&fatal, WTERMSIG(status));
        ::pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
    }
    std::_Exit(WEXITSTATUS(status));
}

} // namespace

void becomeKeeper() {
    // What a terminal sends is for the program, which gets it too.
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    if (::prctl(PR_SET_PDEATHSIG, SIGTERM) != 0)
        throwErrno();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1); // An emulated kernel may lack it, and then only the program itself is ended.
}

void keepProgram() {
    const pid_t program = ::fork();
    if (program < 0)
        throwErrno();
    if (program == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    ::closefrom(0); // Whoever has the other end of a stream must notice when the program closes it.
    const int status = awaitProgram(program);
    killDescendants();
    endWithStatus(status);
}

} // namespace kp
