#pragma once

#include "core/base/files.h"

namespace kp::ui {

enum class DiskState {
    Unchanged,
    Changed, ///< Another program has written other bytes.
    Gone,    ///< Deleted, moved away or no longer readable.
};

/// A file, and the bytes that it held when we last read or wrote it. Comparing bytes rather than times means that
/// neither our own saves nor a mere touch count as changes, and that no real change is missed.
class TrackedFile {
public:
    /// It starts out as a file that does not exist.
    TrackedFile(fs::path path, std::uint64_t limitBytes) : m_path(std::move(path)), m_limitBytes(limitBytes) {}

    const fs::path& path() const { return m_path; }
    bool exists() const { return !m_hash.empty(); }
    /// Of the bytes last seen; empty where there was no file.
    const std::string& hash() const { return m_hash; }
    /// Those last seen, even if the file has gone since.
    const std::string& bytes() const { return m_bytes; }

    /// These two throw Error.
    std::string read();
    void write(std::string_view bytes);

    /// What happened since the last call, read() or write().
    DiskState poll();

private:
    fs::path m_path;
    std::uint64_t m_limitBytes;
    std::string m_hash;
    std::string m_bytes;
};

} // namespace kp::ui
