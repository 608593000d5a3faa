#include "core/cache/layout.h"

#include "core/cache/foreign/names.h"

#include <fmt/format.h>

namespace kp {
namespace {

using foreign::isHex;

constexpr std::string_view extension = ".kpe";
constexpr std::size_t shardDigits = 2;

std::vector<fs::path> hexFolders(const fs::path& parent, std::size_t digits) {
    std::vector<fs::path> folders;
    for (const fs::directory_entry& child : listFolder(parent)) {
        std::error_code ignored;
        if (isHex(child.path().filename().native(), digits) && !child.is_symlink(ignored) &&
            child.is_directory(ignored))
            folders.push_back(child.path());
    }
    return folders;
}

} // namespace

std::optional<EntryName> EntryName::parse(std::string_view fileName) {
    const auto dash = fileName.find('-');
    if (dash == std::string_view::npos || !fileName.ends_with(extension))
        return std::nullopt;
    fileName.remove_suffix(extension.size());
    EntryName name{std::string(fileName.substr(0, dash)), std::string(fileName.substr(dash + 1))};
    return isHex(name.pathSet, 8) && isEntryId(name.id) ? std::optional(name) : std::nullopt;
}

std::string EntryName::fileName() const {
    return fmt::format("{}-{}{}", pathSet, id, extension);
}

bool isEntryId(std::string_view text) {
    return isHex(text, 32);
}

fs::path entriesFolder(const fs::path& root) {
    return root / "entries";
}

fs::path keyFolder(const fs::path& root, const CacheKey& key) {
    return keyFolderOfHash(root, hashKey(key));
}

fs::path keyFolderOfHash(const fs::path& root, std::string_view hash) {
    return entriesFolder(root) / hash.substr(0, shardDigits) / hash.substr(shardDigits);
}

fs::path entryPath(const fs::path& root, const EntryHead& head) {
    const EntryName name{hashDependencyPaths(head.dependencies), entryId(head.key, head.dependencies)};
    return keyFolder(root, head.key) / name.fileName();
}

fs::path upkeepFolder(const fs::path& root) {
    return root / "upkeep";
}

fs::path pinsFolder(const fs::path& root) {
    return upkeepFolder(root) / "pins-v1";
}

fs::path historyFolder(const fs::path& root) {
    return upkeepFolder(root) / "history";
}

std::vector<fs::path> listShards(const fs::path& root) {
    std::error_code ignored;
    if (fs::is_symlink(entriesFolder(root), ignored))
        return {};
    return hexFolders(entriesFolder(root), shardDigits);
}

std::vector<fs::path> listKeyFoldersOf(const fs::path& shard) {
    return hexFolders(shard, 32 - shardDigits);
}

} // namespace kp
