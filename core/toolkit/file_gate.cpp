#include "core/toolkit/file_gate.h"

#include "core/base/user_folders.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <mutex>

namespace kp {

struct FileGate::Hooks {
    static inline std::mutex mutex;
    static inline FileGate* active = nullptr;

    /// What describes the machine. A path such as /proc/self/cwd/x.h leads to an ordinary file, which has to be
    /// recorded.
    static bool isForKernel(std::string_view path) {
        if (!path.starts_with("/proc/") && !path.starts_with("/sys/"))
            return false;
        std::error_code absent;
        const fs::path place = fs::canonical(path, absent);
        return place.parent_path() == "/proc" || place.native().starts_with("/sys/");
    }

    static bool isPrecompiled(std::string_view path) {
        return active != nullptr && active->m_precompiled != nullptr && path == precompiledPath;
    }

    static OpenedFile identify(const std::string& path, const std::string& text) {
        struct stat status {};
        if (::stat(path.c_str(), &status) == 0)
            return {status.st_dev, status.st_ino, text.size()};
        return {0, fs::hash_value(fs::path(path).lexically_normal()), text.size()};
    }

    static std::FILE* open(const char* path, const char* mode) noexcept {
        const std::scoped_lock lock(mutex);
        if (isPrecompiled(path)) {
            active->m_hasOpenedPrecompiled = true;
            return std::fopen(("/proc/self/fd/" + std::to_string(active->m_precompiled->get())).c_str(), mode);
        }
        if (active == nullptr || mode[0] != 'r' || isForKernel(path))
            return std::fopen(path, mode);
        const std::string fullPath = active->m_workingFolder / path;
        const std::string* text = active->provide(fullPath);
        if (text == nullptr) {
            errno = ENOENT;
            return nullptr;
        }
        if (!active->m_opened.contains(fullPath))
            active->m_opened.emplace(fullPath, identify(fullPath, *text));
        // The stream only reads, and the provider's text outlives the compile.
        std::FILE* stream = ::fmemopen(const_cast<char*>(text->data()), text->size(), "r");
        if (stream != nullptr)
            active->m_streams.emplace(stream, fullPath);
        return stream;
    }

    static int close(std::FILE* stream) noexcept {
        const std::scoped_lock lock(mutex);
        if (active != nullptr) {
            auto given = active->m_streams.extract(stream);
            if (given && (std::feof(stream) != 0 || std::ftell(stream) != 0))
                active->m_read.insert(std::move(given.mapped()));
        }
        return std::fclose(stream);
    }

    /// NVRTC checks a file again after opening it. It must find the same one, though the file may have been replaced
    /// since, or exist only in an editor.
    static int status(const char* path, struct stat* result) noexcept {
        const std::scoped_lock lock(mutex);
        if (isPrecompiled(path) && active->m_hasOpenedPrecompiled) // Before that, NVRTC would try to delete it.
            return ::fstat(active->m_precompiled->get(), result);
        if (active == nullptr || isForKernel(path))
            return ::stat(path, result);
        const std::string fullPath = active->m_workingFolder / path;
        if (const auto opened = active->m_opened.find(fullPath); opened != active->m_opened.end()) {
            *result = {};
            result->st_mode = S_IFREG | S_IRUSR;
            result->st_dev = opened->second.device;
            result->st_ino = opened->second.inode;
            result->st_size = static_cast<off_t>(opened->second.bytes);
            return 0;
        }
        const int outcome = ::stat(fullPath.c_str(), result);
        // NVRTC skips a folder without opening it, so a folder that a header replaces later is seen only here.
        if (outcome == 0 && !S_ISREG(result->st_mode))
            active->provide(fullPath);
        return outcome;
    }

    static int versionedStatus(int /*layout*/, const char* path, struct stat* result) noexcept {
        return status(path, result);
    }
};

void FileGate::installIn(const SharedLibrary& nvrtc) {
    for (const char* name : {"fopen", "fopen64"})
        nvrtc.redirectImport(name, reinterpret_cast<void*>(&Hooks::open));
    nvrtc.redirectImport("fclose", reinterpret_cast<void*>(&Hooks::close));
    for (const char* name : {"stat", "stat64"})
        nvrtc.redirectImport(name, reinterpret_cast<void*>(&Hooks::status));
    for (const char* name : {"__xstat", "__xstat64"})
        nvrtc.redirectImport(name, reinterpret_cast<void*>(&Hooks::versionedStatus));
}

FileDescriptor FileGate::namelessFile() {
    FileDescriptor file(::open(temporaryFolder().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR));
    return file ? std::move(file) : FileDescriptor::anonymousFile();
}

FileGate::FileGate(Provider provider, fs::path workingFolder, const FileDescriptor* precompiled)
    : m_provider(std::move(provider)), m_workingFolder(std::move(workingFolder)), m_precompiled(precompiled) {
    const std::scoped_lock lock(Hooks::mutex);
    if (Hooks::active != nullptr)
        throw std::logic_error("Two compiles ran at once in one process");
    Hooks::active = this;
}

FileGate::~FileGate() {
    const std::scoped_lock lock(Hooks::mutex);
    Hooks::active = nullptr;
}

const std::string* FileGate::provide(const std::string& path) noexcept {
    try {
        return m_refusal ? nullptr : m_provider(path);
    } catch (...) {
        m_refusal = std::current_exception();
        return nullptr;
    }
}

std::vector<std::string> FileGate::filesRead() const {
    std::vector<std::string> paths(m_read.begin(), m_read.end());
    for (const auto& [stream, path] : m_streams)
        paths.push_back(path);
    return paths;
}

void FileGate::rethrowRefusal() const {
    if (m_refusal)
        std::rethrow_exception(m_refusal);
}

} // namespace kp
