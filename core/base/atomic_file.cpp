#include "core/base/error.h"
#include "core/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <random>

namespace kp {
namespace {

constexpr std::string_view temporaryPrefix = ".kernelpad-";
constexpr std::string_view temporarySuffix = ".tmp";

fs::path temporaryBeside(const fs::path& target) {
    std::random_device random;
    return target.parent_path() / fmt::format("{}{:08x}{:08x}{}", temporaryPrefix, random(), random(), temporarySuffix);
}

/// Follows a link even to a file that does not exist yet.
fs::path endOfLinks(fs::path path) {
    constexpr int mostLinks = 40;
    for (int count = 0; count < mostLinks; ++count) {
        std::error_code noLink;
        const fs::path next = fs::read_symlink(path, noLink);
        if (noLink)
            return path;
        path = path.parent_path() / next;
    }
    throw std::system_error(ELOOP, std::generic_category());
}

/// An access control list is one. SELinux's label is not, since every file gets one.
bool hasExtendedAttributes(const FileDescriptor& file) {
    constexpr std::string_view label = "security.selinux";
    std::array<char, label.size() + 1> names{};
    const ssize_t size = ::flistxattr(file.get(), names.data(), names.size());
    return size < 0 ? errno == ERANGE : size > 0 && names.data() != label;
}

/// Gives `fresh` the owner and the mode of `former`. False where a rename would still lose something.
bool takeIdentity(const FileDescriptor& fresh, const FileDescriptor& former) {
    struct stat own {};
    struct stat wanted {};
    if (::fstat(fresh.get(), &own) != 0 || ::fstat(former.get(), &wanted) != 0)
        throwErrno();
    const bool hasOwner = own.st_uid == wanted.st_uid && own.st_gid == wanted.st_gid;
    return wanted.st_nlink <= 1 && !hasExtendedAttributes(former) && !hasExtendedAttributes(fresh) &&
           (hasOwner || ::fchown(fresh.get(), wanted.st_uid, wanted.st_gid) == 0) &&
           ((own.st_mode == wanted.st_mode && hasOwner) || ::fchmod(fresh.get(), wanted.st_mode & 07777U) == 0);
}

void flushToDisk(const FileDescriptor& file) {
    if (::fsync(file.get()) != 0 && errno != EINVAL)
        throwErrno();
}

} // namespace

/// While one lives, a signal that would end the process waits.
class AtomicFile::SignalDelay {
public:
    SignalDelay() {
        const std::scoped_lock lock(state().mutex);
        if (state().holders++ == 0)
            exchangeHandlers(SIG_DFL, remember);
    }
    SignalDelay(const SignalDelay&) = delete;
    SignalDelay& operator=(const SignalDelay&) = delete;
    ~SignalDelay() {
        const std::scoped_lock lock(state().mutex);
        if (--state().holders > 0)
            return;
        exchangeHandlers(remember, SIG_DFL);
        if (const int signal = state().waiting.exchange(0); signal != 0)
            ::kill(::getpid(), signal);
    }

    static bool isWaiting() { return state().waiting != 0; }

private:
    struct State {
        std::mutex mutex;
        int holders = 0;
        std::atomic<int> waiting = 0;
    };

    static State& state() {
        static constinit State shared;
        return shared;
    }
    static void remember(int signal) { state().waiting = signal; }

    static void exchangeHandlers(sighandler_t from, sighandler_t to) {
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            struct sigaction present {};
            if (::sigaction(signal, nullptr, &present) == 0 && present.sa_handler == from)
                std::signal(signal, to);
        }
    }
};

template <typename Action>
void AtomicFile::reportingFailure(Action action) {
    try {
        action();
    } catch (const std::system_error& failure) {
        const int code = failure.code().value();
        const bool isPathWrong =
            code == ENOENT || code == ENOTDIR || code == ENAMETOOLONG || code == ELOOP || code == EISDIR;
        throw Error(isPathWrong ? ErrorKind::BadInput : ErrorKind::System,
                    fmt::format("Cannot write {}: {}.", m_target.string(), failure.code().message()));
    }
}

AtomicFile::AtomicFile(const fs::path& target, FileRole role) : m_target(target), m_role(role) {
    reportingFailure([&] {
        mode_t mode = 0666;
        if (role == FileRole::Document) {
            m_target = endOfLinks(target);
            if (struct stat existing{}; ::stat(m_target.c_str(), &existing) == 0) {
                if (!S_ISREG(existing.st_mode))
                    throw badInput("Cannot write {}: it is not a regular file.", target.string());
                m_former = FileDescriptor(::open(m_target.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
                if (!m_former)
                    throwErrno();
                mode = 0600;
            }
            // A file without a name vanishes however the process ends. Not every file system has them.
            m_file =
                FileDescriptor(::open((m_target.parent_path() / ".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
            if (m_file)
                return;
            m_delay = std::make_unique<SignalDelay>();
        }
        const fs::path temporary = temporaryBeside(m_target);
        m_file = FileDescriptor(::open(temporary.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        if (!m_file)
            throwErrno();
        m_temporary = temporary;
    });
}

AtomicFile::~AtomicFile() {
    if (!m_temporary.empty())
        ::unlink(m_temporary.c_str());
}

void AtomicFile::write(ByteView bytes) {
    if (m_delay && SignalDelay::isWaiting())
        throw cancelled();
    reportingFailure([&] { m_file.writeAll(bytes); });
}

void AtomicFile::commit() {
    reportingFailure([&] {
        const bool canRename = !m_former || takeIdentity(m_file, m_former);
        if (m_role == FileRole::Document)
            flushToDisk(m_file);
        else if (::close(m_file.release()) != 0)
            throwErrno();
        if (m_temporary.empty())
            giveName();
        if (canRename && ::rename(m_temporary.c_str(), m_target.c_str()) == 0)
            return m_temporary.clear();
        // A file that is mounted by itself, as in a container, cannot be replaced either.
        if (canRename && (!m_former || errno != EBUSY))
            throwErrno();
        overwriteFormer();
    });
    m_delay.reset();
}

void AtomicFile::giveName() {
    m_delay = std::make_unique<SignalDelay>();
    const fs::path temporary = temporaryBeside(m_target);
    const std::string opened = fmt::format("/proc/self/fd/{}", m_file.get());
    if (::linkat(AT_FDCWD, opened.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) != 0)
        throwErrno();
    m_temporary = temporary;
}

/// The room is reserved first, and the whole copy stays until the target is whole too.
void AtomicFile::overwriteFormer() {
    constexpr std::size_t partBytes = 8U << 20U;
    const auto size = static_cast<off_t>(m_file.fileSize());
    if (size > 0 && ::fallocate(m_former.get(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
        throwErrno();
    const fs::path copy = std::exchange(m_temporary, {});
    try {
        for (off_t done = 0; done < size; done += partBytes)
            m_former.writeAll(asBytes(m_file.readAt(done, std::min<std::size_t>(partBytes, size - done))));
        if (::ftruncate(m_former.get(), size) != 0)
            throwErrno();
        flushToDisk(m_former);
    } catch (const std::system_error& failure) {
        throw systemFailure("Cannot write {}: {}. What it should hold is in {}.", m_target.string(),
                            failure.code().message(), copy.string());
    }
    m_file = {};
    ::unlink(copy.c_str());
}

bool AtomicFile::isTemporaryName(std::string_view name) {
    return name.starts_with(temporaryPrefix) && name.ends_with(temporarySuffix);
}

void writeFileAtomically(const fs::path& target, ByteView bytes, FileRole role) {
    AtomicFile file(target, role);
    file.write(bytes);
    file.commit();
}

} // namespace kp
