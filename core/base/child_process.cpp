#include "core/base/child_process.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <thread>

namespace kp {
namespace {

class SpawnSettings {
public:
    SpawnSettings(const std::vector<int>& descriptors, ProcessGroup group) {
        posix_spawnattr_init(&m_attributes);
        posix_spawnattr_setflags(&m_attributes, group == ProcessGroup::Own ? POSIX_SPAWN_SETPGROUP : 0);
        posix_spawn_file_actions_init(&m_actions);
        int next = 0;
        for (const int descriptor : descriptors)
            posix_spawn_file_actions_adddup2(&m_actions, descriptor, next++);
        posix_spawn_file_actions_addclosefrom_np(&m_actions, next);
    }
    SpawnSettings(const SpawnSettings&) = delete;
    SpawnSettings& operator=(const SpawnSettings&) = delete;
    ~SpawnSettings() {
        posix_spawn_file_actions_destroy(&m_actions);
        posix_spawnattr_destroy(&m_attributes);
    }

    const posix_spawn_file_actions_t* actions() const { return &m_actions; }
    const posix_spawnattr_t* attributes() const { return &m_attributes; }

private:
    posix_spawn_file_actions_t m_actions{};
    posix_spawnattr_t m_attributes{};
};

} // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command, const FileDescriptor& input, ProcessGroup group) {
    start(command, group, [&](int connection) {
        m_errors = FileDescriptor::anonymousFile();
        return std::vector{input ? input.get() : connection, connection, m_errors.get()};
    });
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const ChildStreams& streams) {
    start(command, ProcessGroup::Shared, [&](int connection) {
        return std::vector{streams.input, streams.output, streams.errors, connection};
    });
}

void ChildProcess::start(const std::vector<std::string>& command, ProcessGroup group,
                         const std::function<std::vector<int>(int)>& describe) {
    try {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throwErrno();
        m_connection = FileDescriptor(ends[0]);
        const FileDescriptor childEnd(ends[1]);

        std::vector<std::string> words = command;
        std::vector<char*> arguments;
        arguments.reserve(words.size() + 1);
        for (std::string& word : words)
            arguments.push_back(word.data());
        arguments.push_back(nullptr);

        const SpawnSettings settings(describe(childEnd.get()), group);
        errno = ::posix_spawnp(&m_id, arguments.front(), settings.actions(), settings.attributes(), arguments.data(),
                               environ);
        if (errno != 0)
            throwErrno();
    } catch (const std::system_error& failure) {
        throw missing("Cannot start {}: {}.", command.front(), failure.code().message());
    }
}

ChildProcess::~ChildProcess() {
    killAndWait();
}

int ChildProcess::reap() noexcept {
    int status = 0;
    while (m_id > 0 && ::waitpid(m_id, &status, 0) < 0 && errno == EINTR) {
    }
    m_id = -1;
    return status;
}

int ChildProcess::killAndWait() noexcept {
    if (m_id > 0)
        ::kill(m_id, SIGKILL);
    return reap();
}

ProcessEnding ChildProcess::wait() {
    constexpr int firstSignalStatus = 128;
    const int status = reap();
    if (WIFSIGNALED(status))
        return {firstSignalStatus + WTERMSIG(status), toLower(::strsignal(WTERMSIG(status)))};
    return {WEXITSTATUS(status)};
}

std::optional<bool> ChildProcess::hasSucceeded() const {
    siginfo_t end{};
    if (::waitid(P_PID, static_cast<id_t>(m_id), &end, WEXITED | WNOHANG | WNOWAIT) != 0)
        return false;
    return end.si_pid == 0 ? std::nullopt : std::optional(end.si_code == CLD_EXITED && end.si_status == 0);
}

bool ChildProcess::waitForEnd(std::chrono::milliseconds patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (m_id > 0 && !hasSucceeded().has_value()) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return true;
}

void ChildProcess::closeInput() const {
    ::shutdown(m_connection.get(), SHUT_WR);
}

void ChildProcess::askToEnd() const {
    if (m_id > 0)
        ::kill(m_id, SIGTERM);
}

std::string ChildProcess::errors(std::uint64_t mostBytes) const {
    return m_errors.readAt(0, std::min(m_errors.fileSize(), mostBytes));
}

std::string ChildProcess::finish() {
    const int status = killAndWait();
    std::string account = WIFSIGNALED(status) ? toLower(::strsignal(WTERMSIG(status)))
                                              : fmt::format("exit status {}", WEXITSTATUS(status));
    constexpr std::uint64_t tailBytes = 400;
    const auto size = m_errors.fileSize();
    const std::string tail = m_errors.readAt(size - std::min(size, tailBytes), tailBytes);
    if (!trim(tail).empty())
        account += fmt::format(": {}", trim(tail));
    return account;
}

} // namespace kp
