#pragma once

#include "core/base/files.h"
#include "core/base/members.h"

#include <unordered_map>

namespace kp {

/// An editor's text, which stands in for the file of that path.
struct UnsavedFile {
    fs::path path;
    std::string text;
};
KP_MEMBERS(UnsavedFile, path, text)

/// One thing that a compile learned from the file system.
struct Dependency {
    static constexpr std::string_view folder = "folder";

    std::string path;
    /// The SHA-256 of a text, and empty where the compiler looked and found nothing. Anything else has a word for its
    /// kind: "folder", "names" and their hash for a path such as "/src/*.cu", and "file" and the size and times of a
    /// program or a library.
    std::string hash;

    bool isAbsent() const { return hash.empty(); }
    bool isText() const { return !isAbsent() && hash != folder && hash.find(' ') == std::string::npos; }
    bool operator==(const Dependency&) const = default;
};

// A pair, not a map: an entry of a CUB kernel holds two thousand of these, and a hit reads them all.
void writeValue(CborWriter& writer, const Dependency& value);
void readValue(CborReader& reader, Dependency& value);

/// Source files as one compile, or one cache look-up, sees them. Each is read once and then stays as it was read,
/// so a save in the meantime cannot make a hash disagree with the text that was compiled.
class SourceFiles {
public:
    explicit SourceFiles(std::span<const UnsavedFile> unsaved = {}) : m_unsaved(unsaved) {}

    /// Its sourceText(), or null where there is no regular file. Throws Error for one that is unreadable, not
    /// text, or over the size limit.
    const std::string* text(const std::string& path);

    /// What `path` is now.
    Dependency observe(const std::string& path);
    bool isUnchanged(const Dependency& dependency) { return observe(dependency.path) == dependency; }
    bool isUnsaved(const fs::path& path) { return findUnsaved(path) != nullptr; }

private:
    using FileId = std::pair<std::uint64_t, std::uint64_t>; ///< Device and inode.

    static std::optional<FileId> idOf(const fs::path& path);
    const UnsavedFile* findUnsaved(const fs::path& path);
    std::optional<std::string> load(const std::string& path);
    std::string hashOf(const std::string& path);

    std::span<const UnsavedFile> m_unsaved;
    std::vector<std::optional<FileId>> m_unsavedIds;
    std::unordered_map<std::string, std::optional<std::string>> m_texts;
    std::unordered_map<std::string, std::string> m_hashes;
};

} // namespace kp
