#pragma once

#include "core/toolkit/shared_library.h"

#include <cstdio>
#include <exception>
#include <functional>
#include <unordered_map>
#include <unordered_set>

namespace kp {

/// Stands between NVRTC and the file system for as long as it lives; one can live at a time.
///
/// NVRTC has no dependency output. Its time trace lists the headers that it read, but neither the paths that it tried
/// in vain nor what the files held at that moment, and a cache needs both. So its own `fopen` and `stat` calls are
/// redirected here, and it reads only what `Provider` gives it.
class FileGate {
public:
    /// Gives the text of the file at a path, or null where there is none. It may throw to refuse the file.
    using Provider = std::function<const std::string*(const std::string& path)>;

    /// Call once after loading the library.
    static void installIn(const SharedLibrary& nvrtc);

    /// The name by which NVRTC writes and reads a precompiled header. No file has it.
    static constexpr std::string_view precompiledPath = "/nonexistent/kernelpad.pch";
    /// An empty file for that, on the disk of temporary files where it can be, and otherwise in memory.
    static FileDescriptor namelessFile();

    /// Relative paths start from `workingFolder`, and reach the provider joined to it.
    explicit FileGate(Provider provider, fs::path workingFolder = {}, const FileDescriptor* precompiled = nullptr);
    FileGate(const FileGate&) = delete;
    FileGate& operator=(const FileGate&) = delete;
    ~FileGate();

    /// Throws the provider's first exception, which could not travel through NVRTC.
    void rethrowRefusal() const;

    /// The provider's files whose text NVRTC took in. For `__has_include`, it closes a file unread.
    std::vector<std::string> filesRead() const;

private:
    struct Hooks;

    /// `#pragma once` knows a file by its device and inode.
    struct OpenedFile {
        std::uint64_t device = 0;
        std::uint64_t inode = 0;
        std::size_t bytes = 0;
    };

    const std::string* provide(const std::string& path) noexcept;

    Provider m_provider;
    fs::path m_workingFolder;
    const FileDescriptor* m_precompiled;
    bool m_hasOpenedPrecompiled = false;
    std::unordered_map<std::string, OpenedFile> m_opened;
    std::unordered_map<std::FILE*, std::string> m_streams; ///< Those that are open, with their paths.
    std::unordered_set<std::string> m_read;
    std::exception_ptr m_refusal;
};

} // namespace kp
