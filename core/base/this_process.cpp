#include "core/base/this_process.h"

#include "core/base/user_folders.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <thread>

namespace kp {
namespace {

FileDescriptor duplicate(int descriptor) {
    FileDescriptor copy(::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!copy)
        throwErrno();
    return copy;
}

void redirect(int stream, int target) {
    std::fflush(nullptr);
    ::dup2(target, stream);
}

} // namespace

StandardStreams claimStandardStreams() {
    StandardStreams streams{duplicate(STDIN_FILENO), duplicate(STDOUT_FILENO)};
    redirect(STDOUT_FILENO, STDERR_FILENO);
    return streams;
}

bool canAskUser() {
    return ::isatty(STDIN_FILENO) == 1 && isStandardErrorTerminal();
}

bool isStandardErrorTerminal() {
    return ::isatty(STDERR_FILENO) == 1;
}

void keepOnlyEnvironment(std::initializer_list<const char*> kept) {
    std::vector<std::pair<const char*, std::string>> values;
    for (const char* name : kept) {
        if (auto value = environmentVariable(name))
            values.emplace_back(name, std::move(*value));
    }
    ::clearenv();
    for (const auto& [name, value] : values)
        setEnvironmentVariable(name, value);
}

void setEnvironmentVariable(const char* name, const std::string& value) {
    if (::setenv(name, value.c_str(), 1) != 0)
        throwErrno();
}

void limitMemory([[maybe_unused]] std::uint64_t bytes) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // Their shadow memory would count.
    rlimit limit{};
    if (::getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > bytes) {
        limit.rlim_cur = bytes;
        ::setrlimit(RLIMIT_DATA, &limit);
    }
#endif
}

std::uint64_t usableMemoryBytes() {
    const auto physical =
        static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
    std::uint64_t limit = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> limit;
    return limit > 0 ? std::min(limit, physical) : physical;
}

unsigned usableCores() {
    cpu_set_t cores;
    const int count = ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
    return std::max(1U, count > 0 ? static_cast<unsigned>(count) : std::thread::hardware_concurrency());
}

void surviveFileSizeLimit() {
    std::signal(SIGXFSZ, SIG_IGN);
}

InterruptWatch::InterruptWatch() {
    static std::atomic<bool> wasInterrupted;
    wasInterrupted = false;
    std::signal(SIGINT, [](int /*signal*/) {
        wasInterrupted = true;
        std::signal(SIGINT, SIG_DFL);
    });
    // A handler may not take the locks that a stop does.
    m_watcher = std::jthread([this](const std::stop_token& closing) {
        while (!closing.stop_requested() && !wasInterrupted)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        if (wasInterrupted)
            m_source.request_stop();
    });
}

InterruptWatch::~InterruptWatch() {
    std::signal(SIGINT, SIG_DFL);
}

void ignoreInterrupts() {
    std::signal(SIGINT, SIG_IGN);
}

OutputCapture::OutputCapture() : m_formerOutput(duplicate(STDOUT_FILENO)), m_formerErrors(duplicate(STDERR_FILENO)) {
    redirect(STDOUT_FILENO, m_output.get());
    redirect(STDERR_FILENO, m_errors.get());
}

OutputCapture::~OutputCapture() {
    redirect(STDOUT_FILENO, m_formerOutput.get());
    redirect(STDERR_FILENO, m_formerErrors.get());
}

std::string OutputCapture::read(const FileDescriptor& file, std::size_t limitBytes) {
    std::fflush(nullptr);
    return file.readAt(0, std::min<std::uint64_t>(file.fileSize(), limitBytes));
}

} // namespace kp
