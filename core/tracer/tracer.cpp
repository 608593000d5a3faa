// A library that is preloaded into nvcc and every program that it starts, and notes each path that they open or seek.
//
// It takes the place of the C library's functions, under their names. It is linked to no library, so that it loads
// with any release of glibc, and it needs no right that a sandbox or a container might withhold.

#include "core/compile/nvcc/trace_record.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <utility>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KP_EXPORTED_AS(name) __asm__(name) __attribute__((visibility("default")))
#define KP_ALSO_EXPORTED_AS(name, original)                                                                            \
    __asm__(".globl " name "\n.type " name ", %function\n.set " name ", " original)
// NOLINTEND(bugprone-macro-parentheses)

namespace kp::trace {

/// glibc's other name for its own fopen().
std::FILE* openStream(const char* path, const char* mode) __asm__("_IO_fopen");

namespace {

using Path = std::array<char, PATH_MAX>;

/// GCC opens a system header by its real path. The name that it sought is what counts, since a link can be changed.
thread_local Path lastResolved;

/// Descriptors that were opened here and have not been read yet.
thread_local std::array<bool, 4096> unread;

int statusOf(const char* path, struct stat* status) {
    return static_cast<int>(::syscall(SYS_newfstatat, AT_FDCWD, path, status, 0));
}

/// With one write, so that the records of several processes cannot mix.
bool append(const char* file, Action action, const char* path, int opened) {
    struct {
        Record record;
        std::array<char, 2 * sizeof(Path)> path;
    } entry;
    std::size_t start = 0;
    if (path[0] != '/') {
        if (::getcwd(entry.path.data(), sizeof(Path)) == nullptr)
            return false;
        start = std::strlen(entry.path.data());
        entry.path[start++] = '/';
    }
    const std::size_t length = ::strnlen(path, sizeof(Path));
    std::memcpy(&entry.path[start], path, length);
    struct stat status {};
    if (opened < 0)
        statusOf(path, &status);
    else
        ::syscall(SYS_fstat, opened, &status);
    entry.record = {Version::of(status), action, ::getpid(), start + length};

    const auto descriptor = static_cast<int>(::syscall(SYS_openat, AT_FDCWD, file, O_WRONLY | O_APPEND | O_CLOEXEC));
    const std::size_t bytes = sizeof(Record) + start + length;
    const bool isWritten = ::write(descriptor, &entry, bytes) == static_cast<ssize_t>(bytes);
    ::close(descriptor);
    return isWritten;
}

void note(Action action, const char* path, int opened = -1) {
    const int error = errno;
    const char* file = std::getenv(fileVariable);
    if (file != nullptr && path != nullptr && path[0] != '\0' && !append(file, action, path, opened))
        ::unlink(file); // A trace with a gap must not pass for a whole one.
    errno = error;
}

void noteReading(int descriptor) {
    if (static_cast<std::size_t>(descriptor) < unread.size() && std::exchange(unread[descriptor], false))
        note(Action::Read, "/", descriptor);
}

__attribute__((constructor)) void noteProgram() {
    Path program{};
    if (::readlink("/proc/self/exe", program.data(), program.size() - 1) > 0)
        note(Action::Sought, program.data());
}

} // namespace

int openAt(int folder, const char* path, int flags, mode_t mode) KP_EXPORTED_AS("openat");
int openAt(int folder, const char* path, int flags, mode_t mode) {
    const bool isResolved = std::strcmp(path, lastResolved.data()) == 0;
    lastResolved[0] = '\0';
    if ((flags & O_ACCMODE) != O_RDONLY)
        note(Action::Wrote, folder == AT_FDCWD ? path : nullptr);
    else if (!isResolved)
        note(Action::Opened, folder == AT_FDCWD || path[0] == '/' ? path : nullptr);
    const auto descriptor = static_cast<int>(::syscall(SYS_openat, folder, path, flags, mode));
    if (static_cast<std::size_t>(descriptor) < unread.size())
        unread[descriptor] = true;
    return descriptor;
}
KP_ALSO_EXPORTED_AS("openat64", "openat");

int openFile(const char* path, int flags, mode_t mode) KP_EXPORTED_AS("open");
int openFile(const char* path, int flags, mode_t mode) {
    return openAt(AT_FDCWD, path, flags, mode);
}
KP_ALSO_EXPORTED_AS("open64", "open");
KP_ALSO_EXPORTED_AS("__open_2", "open");
KP_ALSO_EXPORTED_AS("__open64_2", "open");

ssize_t readSome(int descriptor, void* target, std::size_t bytes) KP_EXPORTED_AS("read");
ssize_t readSome(int descriptor, void* target, std::size_t bytes) {
    noteReading(descriptor);
    return ::syscall(SYS_read, descriptor, target, bytes);
}
KP_ALSO_EXPORTED_AS("__read_chk", "read");

ssize_t readSomeAt(int descriptor, void* target, std::size_t bytes, off_t offset) KP_EXPORTED_AS("pread");
ssize_t readSomeAt(int descriptor, void* target, std::size_t bytes, off_t offset) {
    noteReading(descriptor);
    return ::syscall(SYS_pread64, descriptor, target, bytes, offset);
}
KP_ALSO_EXPORTED_AS("pread64", "pread");

long mapFile(void* address, std::size_t bytes, int rights, int flags, int descriptor, off_t offset)
    KP_EXPORTED_AS("mmap");
long mapFile(void* address, std::size_t bytes, int rights, int flags, int descriptor, off_t offset) {
    noteReading(descriptor);
    return ::syscall(SYS_mmap, address, bytes, rights, flags, descriptor, offset);
}
KP_ALSO_EXPORTED_AS("mmap64", "mmap");

std::FILE* openNotedStream(const char* path, const char* mode) KP_EXPORTED_AS("fopen");
std::FILE* openNotedStream(const char* path, const char* mode) {
    note(mode[0] == 'r' ? Action::Opened : Action::Wrote, path);
    return openStream(path, mode);
}
KP_ALSO_EXPORTED_AS("fopen64", "fopen");

int examine(const char* path, struct stat* status) KP_EXPORTED_AS("stat");
int examine(const char* path, struct stat* status) {
    note(Action::Sought, path);
    return statusOf(path, status);
}
KP_ALSO_EXPORTED_AS("stat64", "stat");

int examineAsOfOld(int layout, const char* path, struct stat* status) KP_EXPORTED_AS("__xstat");
int examineAsOfOld(int /*layout*/, const char* path, struct stat* status) {
    return examine(path, status);
}
KP_ALSO_EXPORTED_AS("__xstat64", "__xstat");

int checkAccess(const char* path, int rights) KP_EXPORTED_AS("access");
int checkAccess(const char* path, int rights) {
    note(Action::Sought, path);
    return static_cast<int>(::syscall(SYS_faccessat, AT_FDCWD, path, rights));
}

char* resolve(const char* path, char* result) KP_EXPORTED_AS("realpath");
char* resolve(const char* path, char* result) {
    note(Action::Sought, path);
    char* resolved = ::canonicalize_file_name(path);
    if (resolved == nullptr)
        return nullptr;
    const std::size_t bytes = std::strlen(resolved) + 1;
    if (bytes <= sizeof(Path) && std::strcmp(path, resolved) != 0)
        std::memcpy(lastResolved.data(), resolved, bytes);
    if (result == nullptr)
        return resolved;
    result[0] = '\0';
    std::strncat(result, resolved, sizeof(Path) - 1);
    std::free(resolved);
    return result;
}
KP_ALSO_EXPORTED_AS("__realpath_chk", "realpath");

/// A preprocessor calls this for __TIME__, __DATE__ and __TIMESTAMP__, however they were spelled, and for nothing else.
std::tm* splitTime(const std::time_t* time) KP_EXPORTED_AS("localtime");
std::tm* splitTime(const std::time_t* time) {
    static std::tm parts;
    note(Action::ReadClock, "/");
    ::tzset();
    return ::localtime_r(time, &parts);
}

} // namespace kp::trace
