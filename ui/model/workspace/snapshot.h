#pragma once

#include "core/source/text_file.h"

namespace kp::ui {

struct UnsavedDocument {
    fs::path path;
    TextFile text;
    std::string baseHash; ///< Of the file that the text was to replace; empty where there was none.
};

/// All of a workspace that a crash would lose. docs/internals/formats.md describes its file.
struct Snapshot {
    fs::path mainFile;
    std::string project; ///< As a .kpad file beside `mainFile` would hold it.
    bool areSettingsModified = false;
    std::vector<std::string> trustedOptions;
    std::vector<UnsavedDocument> documents; ///< The source, if it is among them, comes first.
};

inline constexpr int snapshotFormatVersion = 1;

/// Throws Error.
void writeSnapshot(const Snapshot& snapshot, const fs::path& file);
/// Nothing for a file that is damaged or of another format.
std::optional<Snapshot> readSnapshot(const fs::path& file);

} // namespace kp::ui
