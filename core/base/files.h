#pragma once

#include "core/base/bytes.h"
#include "core/base/file_descriptor.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace kp {

namespace fs = std::filesystem;

/// Reads a regular file of at most `limitBytes`. Throws Error, naming the file, for anything else.
std::string readFile(const fs::path& path, std::uint64_t limitBytes);

/// As readFile, but gives nothing where there is no regular file. Never blocks on a pipe or a device.
std::optional<std::string> readFileIfPresent(const fs::path& path, std::uint64_t limitBytes);

/// A regular file that is read in parts, by any thread. Failures throw Error, and so does a change to the file.
class OpenFile {
public:
    explicit OpenFile(const fs::path& path);

    const fs::path& path() const { return m_path; }
    std::uint64_t bytes() const { return m_bytes; }
    /// Differs between files, and between the versions of one.
    const std::string& stamp() const { return m_stamp; }

    void read(std::uint64_t offset, std::span<std::uint8_t> target) const;
    Bytes readAll(std::uint64_t limitBytes) const;

private:
    fs::path m_path;
    FileDescriptor m_file;
    std::uint64_t m_bytes = 0;
    std::string m_stamp;
};

enum class FileRole {
    /// Someone's work: keep its links, owner and permissions, respect write protection, flush before the rename, and
    /// leave nothing behind on Ctrl-C.
    Document,
    /// Can be made again and carries its own checksum, so none of that is needed.
    Disposable,
};

/// Writes beside the target and renames, so that readers see the old file or the new one and never a part.
/// Where a rename would part a document from its hard links, owner or attributes, the whole copy is written over it.
/// Without commit() the target stays as it was. Failures throw Error.
class AtomicFile {
public:
    explicit AtomicFile(const fs::path& target, FileRole role = FileRole::Document);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(ByteView bytes);
    void commit();

    /// True for the name of a file that a killed writer could have left behind.
    static bool isTemporaryName(std::string_view name);

private:
    class SignalDelay;

    template <typename Action>
    void reportingFailure(Action action);
    void giveName();
    void overwriteFormer();

    std::unique_ptr<SignalDelay> m_delay; ///< Held while the temporary file of a document has a name.
    fs::path m_target;
    fs::path m_temporary;
    FileRole m_role;
    FileDescriptor m_file;
    FileDescriptor m_former; ///< The document that is being replaced.
};

void writeFileAtomically(const fs::path& target, ByteView bytes, FileRole role = FileRole::Document);

struct FileStatus {
    std::uint64_t bytes = 0;
    std::int64_t modifiedAt = 0; ///< Seconds since the epoch.
};

/// Nothing unless `path` itself, not what it links to, is a regular file.
std::optional<FileStatus> regularFileStatus(const fs::path& path);

/// A folder, and no link to one, that belongs to this user.
bool isOwnFolder(const fs::path& path);

/// Sets the modification time to now, where that is allowed. Returns whether the file exists.
bool touchFile(const fs::path& path);

/// What a folder holds, in no order; nothing when it cannot be read.
std::vector<fs::directory_entry> listFolder(const fs::path& folder);

/// Absolute, without "." parts, and without ".." parts except where a link makes them matter.
fs::path absolutePath(const fs::path& path);

} // namespace kp
