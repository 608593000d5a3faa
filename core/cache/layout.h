#pragma once

#include "core/cache/entry.h"

namespace kp {

/// Where entries lie under a cache's root:
///
///     entries/KK/KKKKKKKKKKKKKKKKKKKKKKKKKKKKKK/PPPPPPPP-IIIIIIIIIIIIIIIIIIIIIIIIIIIIIIII.kpe
///
/// K is the hash of the key, P the hash of the dependencies' paths, and I the entry's id. A key's folder thus lists
/// the header sets seen for it, and no manifest needs a lock.
struct EntryName {
    std::string pathSet;
    std::string id;

    static std::optional<EntryName> parse(std::string_view fileName);
    std::string fileName() const;
};

bool isEntryId(std::string_view text);

fs::path entriesFolder(const fs::path& root);
fs::path keyFolder(const fs::path& root, const CacheKey& key);
fs::path keyFolderOfHash(const fs::path& root, std::string_view hash);
fs::path entryPath(const fs::path& root, const EntryHead& head);

/// All that is kept beside the entries. No hit depends on it.
fs::path upkeepFolder(const fs::path& root);
/// Holds an empty file for each pin, named by the entry's id. The folder's name has the format version.
fs::path pinsFolder(const fs::path& root);
fs::path historyFolder(const fs::path& root);

/// The folders entries/KK, and the keys' folders in one of them. Links are not followed.
std::vector<fs::path> listShards(const fs::path& root);
std::vector<fs::path> listKeyFoldersOf(const fs::path& shard);

} // namespace kp
