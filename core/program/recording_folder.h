#pragma once

#include "core/base/files.h"

namespace kp {

/// Where a recording goes. It gives out only the names of files that do not exist, and unless it is kept, it removes
/// them again with the folders that it made. Failures throw Error.
class RecordingFolder {
public:
    /// The project is `name`.kpad, or `name`-2.kpad and so on where that is taken.
    RecordingFolder(const fs::path& folder, const std::string& name);
    RecordingFolder(const RecordingFolder&) = delete;
    RecordingFolder& operator=(const RecordingFolder&) = delete;
    ~RecordingFolder() { removeSince(0); }

    const fs::path& projectFile() const { return m_projectFile; }
    /// For the sources and the data: the folder itself where that was empty, and else a new one in it.
    const fs::path& contents() const { return m_contents; }

    /// Call it just before writing a file.
    const fs::path& claim(const fs::path& file);
    std::size_t mark() const { return m_made.size(); }
    void removeSince(std::size_t mark);
    void keep() { m_made.clear(); }

private:
    void makeFolder(const fs::path& folder);

    fs::path m_projectFile;
    fs::path m_contents;
    std::vector<fs::path> m_made;
};

/// The text with '_' for each character that an identifier cannot have, and no longer than suits a file's name.
std::string plainNameOf(std::string_view text);

} // namespace kp
