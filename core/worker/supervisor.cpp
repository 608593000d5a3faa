#include "core/worker/supervisor.h"

#include "core/base/file_descriptor.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace kp {

namespace {

constexpr int restartStatus = 75;
/// Covers a link that is lost between a restart and the client's next word.
constexpr unsigned secondsAfterRestart = 120;

} // namespace

void superviseChildren() {
    std::signal(SIGCHLD, SIG_DFL);
    for (bool isFirst = true;; isFirst = false) {
        const pid_t child = ::fork();
        if (child < 0)
            throwErrno();
        if (child == 0) {
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);
            return endUnlessRenewed(isFirst ? 0 : secondsAfterRestart);
        }
        int status = 0;
        while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
        }
        if (WIFSIGNALED(status)) {
            std::fprintf(stderr, "The worker ended: %s\n",
                         WTERMSIG(status) == SIGALRM ? "its client fell silent" : ::strsignal(WTERMSIG(status)));
            std::_Exit(128 + WTERMSIG(status));
        }
        if (WEXITSTATUS(status) != restartStatus)
            std::_Exit(WEXITSTATUS(status));
    }
}

void restartSupervised() {
    std::_Exit(restartStatus);
}

void endUnlessRenewed(unsigned seconds) {
    std::signal(SIGALRM, SIG_DFL);
    ::alarm(seconds);
}

} // namespace kp
