#include "core/compile/build_history.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cache/layout.h"

#include <algorithm>
#include <unordered_map>

namespace kp {
namespace {

/// Sorts after every entry's place, which is its key's hash and its file's name.
constexpr std::string_view allIndexed = "z";

std::vector<fs::path> sorted(std::vector<fs::path> paths) {
    std::sort(paths.begin(), paths.end());
    return paths;
}

} // namespace

Journal BuildHistory::journalFor(std::string_view kind, std::string_view text) const {
    return Journal(historyFolder(m_root) / fmt::format("{}-{:02x}", kind, hashCode(asBytes(text)) % 256));
}

Journal BuildHistory::progress() const {
    return Journal(historyFolder(m_root) / "indexed");
}

fs::path BuildHistory::entryFileOf(const BuildInputs& inputs) const {
    return keyFolderOfHash(m_root, inputs.keyHash) / inputs.entryFileName;
}

void BuildHistory::add(const BuildInputs& inputs) const {
    const auto addTo = [&](const Journal& journal, const BuildInputs& record, std::uint64_t shortenEveryBytes) {
        if (journal.append(encodeInputs(record), shortenEveryBytes))
            shorten(journal);
    };
    addTo(journalFor("path", inputs.sourcePath), inputs, 256U << 10U);
    addTo(journalFor("text", inputs.sourceHash),
          {inputs.keyHash, inputs.entryFileName, inputs.builtAt, inputs.sourcePath, inputs.sourceHash}, 64U << 10U);
}

void BuildHistory::shorten(const Journal& journal) const {
    std::unordered_map<std::uint64_t, std::chrono::nanoseconds> latestOfEntry;
    const auto latestOf = [&](const BuildInputs& build) -> std::chrono::nanoseconds& {
        return latestOfEntry[hashCode(asBytes(build.entryFileName))];
    };
    std::int64_t later = 0;
    read(journal, "", [&](const BuildInputs& build) {
        latestOf(build) = std::max(latestOf(build), build.builtAt);
        ++later;
    });
    constexpr std::int64_t latestAlwaysKept = 100;
    std::vector<Bytes> kept;
    read(journal, "", [&](const BuildInputs& build) {
        const bool isRecent = --later < latestAlwaysKept;
        if (build.builtAt < latestOf(build) || !(isRecent || regularFileStatus(entryFileOf(build))))
            return;
        kept.push_back(encodeInputs(build));
        latestOf(build) = std::chrono::nanoseconds::max(); // An entry that was indexed again comes with the same time.
    });
    journal.rewrite(kept);
}

void BuildHistory::read(const Journal& journal, std::string_view mentioning, const Visitor& visit) const {
    const bool isSound = journal.read([&](ByteView record) {
        if (auto inputs = contains(asText(record), mentioning) ? decodeInputs(record) : std::nullopt)
            visit(std::move(*inputs));
    });
    if (!isSound) {
        std::vector<Bytes> sound;
        journal.read([&](ByteView record) { sound.emplace_back(record.begin(), record.end()); });
        journal.rewrite(sound);
        progress().remove();
    }
}

bool BuildHistory::catchUp() const {
    std::string lastIndexed;
    progress().read([&](ByteView record) { lastIndexed = asText(record); });
    const std::vector<fs::path> shards = lastIndexed == allIndexed ? std::vector<fs::path>() : listShards(m_root);
    const auto noteProgress = [&](std::string_view place) {
        return progress().rewrite(std::array{Bytes(place.begin(), place.end())});
    };
    std::error_code ignored;
    if (!shards.empty())
        fs::create_directories(historyFolder(m_root), ignored);
    if (shards.empty() || !noteProgress(lastIndexed)) // Where nothing can be written, every miss would start over.
        return false;
    constexpr std::uint64_t bytesForOneCall = 8U << 20U;
    constexpr std::uint64_t leastBytesCharged = 16U << 10U;
    std::uint64_t spent = 0;
    for (const fs::path& shard : sorted(shards)) {
        if (shard.filename().native() + std::string(allIndexed) < lastIndexed)
            continue;
        for (const fs::path& folder : sorted(listKeyFoldersOf(shard))) {
            std::vector<fs::directory_entry> files;
            const std::string hash = shard.filename().native() + folder.filename().native();
            if (hash + std::string(allIndexed) > lastIndexed)
                files = listFolder(folder);
            std::sort(files.begin(), files.end());
            for (const fs::directory_entry& file : files) {
                const std::string place = hash + file.path().filename().native();
                if (place <= lastIndexed || !EntryName::parse(file.path().filename().native()))
                    continue;
                spent += std::max(leastBytesCharged, index(file));
                if (spent >= bytesForOneCall)
                    return noteProgress(place);
            }
        }
    }
    return noteProgress(allIndexed);
}

std::uint64_t BuildHistory::index(const fs::path& entryFile) const {
    try {
        const CacheEntry entry = readEntry(entryFile);
        add(inputsOf(entry.head, fromCacheEntry(entry)));
        return entry.payload.size();
    } catch (const Error&) {
        return 0;
    }
}

void BuildHistory::visitBuildsOf(const std::string& sourcePath, const Visitor& visit) const {
    read(journalFor("path", sourcePath), sourcePath, [&](BuildInputs build) {
        if (build.sourcePath == sourcePath)
            visit(std::move(build));
    });
}

std::vector<std::string> BuildHistory::pathsOf(const std::string& sourceHash, std::size_t most) const {
    std::vector<std::string> paths;
    read(journalFor("text", sourceHash), sourceHash, [&](BuildInputs build) {
        if (build.sourceHash != sourceHash)
            return;
        std::erase(paths, build.sourcePath);
        paths.insert(paths.begin(), std::move(build.sourcePath));
        paths.resize(std::min(paths.size(), most));
    });
    return paths;
}

} // namespace kp
