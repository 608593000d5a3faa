#pragma once

#include "core/cache/cache.h"
#include "core/cache/layout.h"
#include "core/cache/scan.h"
#include "core/compile/build_history.h"

#include <algorithm>

/// Entries that no compiler made, for tests of the store alone.
namespace kp::test {

inline CacheEntry entryNamed(const std::string& name, std::size_t payloadBytes = 10) {
    return {{.key = {{"name", name}}, .summary = {.target = "sm_90", .kernels = {name}, .compileMilliseconds = 25}},
            Bytes(payloadBytes, 7)};
}

/// Looks one up, and gives "memory", "disk" or "miss".
inline std::string levelOf(Cache& cache, const std::string& name) {
    SourceFiles files;
    const CacheLookup lookup = cache.find(entryNamed(name).head.key, files);
    return !lookup.entry ? "miss" : (lookup.isFromMemory ? "memory" : "disk");
}

inline std::vector<CacheItem> ownItems(const fs::path& root) {
    return listItems({{root, Tool::Kernelpad}});
}

inline std::vector<fs::path> listKeyFolders(const fs::path& root) {
    std::vector<fs::path> folders;
    for (const fs::path& shard : listShards(root)) {
        const std::vector<fs::path> inShard = listKeyFoldersOf(shard);
        folders.insert(folders.end(), inShard.begin(), inShard.end());
    }
    return folders;
}

/// The latest of each entry, in the order in which the entries were first added.
inline std::vector<BuildInputs> buildsOf(const BuildHistory& history, const std::string& sourcePath) {
    std::vector<BuildInputs> builds;
    history.visitBuildsOf(sourcePath, [&](BuildInputs build) {
        const auto same = std::ranges::find(builds, build.entryFileName, &BuildInputs::entryFileName);
        if (same == builds.end())
            builds.push_back(std::move(build));
        else if (build.builtAt > same->builtAt)
            *same = std::move(build);
    });
    return builds;
}

} // namespace kp::test
