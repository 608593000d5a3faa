#include "core/compile/build.h"

#include "core/base/codec.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/toolkit/cutlass.h"
#include "core/toolkit/toolkit.h"
#include <set>

namespace kp {

void addUserHeaders(const CompileOutput& output, const Toolkit& toolkit, Build& build) {
    std::set<fs::path> included;
    for (const std::string& path : output.includedFiles) {
        build.usesCutlass = build.usesCutlass || isCutlassHeader(path);
        if (!toolkit.ownsHeader(path))
            included.insert(absolutePath(path));
    }
    for (const Dependency& dependency : output.dependencies) {
        const std::string folder = dependency.path.substr(0, dependency.path.rfind('/'));
        if (!dependency.isText() || toolkit.ownsHeader(dependency.path) || isCutlassHeader(dependency.path) ||
            std::binary_search(output.libraryFolders.begin(), output.libraryFolders.end(), folder))
            continue;
        const fs::path header = absolutePath(dependency.path);
        std::vector<fs::path>& files = included.contains(header) ? build.headers : build.probedFiles;
        if (header != build.sourcePath && std::ranges::count(files, header) == 0)
            files.push_back(header);
    }
    // What nvcc reaches by a whole path counts as a library's, but no library is made of tables.
    for (const fs::path& file : included) {
        if (isAmong(toLower(file.extension().native()), {".csv", ".tsv", ".txt", ".dat"}) &&
            std::ranges::count(build.headers, file) == 0)
            build.headers.push_back(file);
    }
}

CacheEntry toCacheEntry(const Build& build, CacheKey key, std::vector<Dependency> dependencies) {
    const ByteView deviceCode = build.cubin.empty() ? asBytes(build.ptx) : build.cubin;
    EntrySummary summary{.source = {build.sourcePath.string(), sha256Hex(build.source)},
                         .target = build.target.name(),
                         .compileMilliseconds = build.compileMilliseconds,
                         .createdAt = secondsSinceEpoch(),
                         .codeHash = hashCode(build.host ? build.host->file : deviceCode)};
    for (const Kernel& kernel : build.kernels) {
        summary.kernels.push_back(kernel.name);
        summary.registers = std::max(summary.registers, kernel.resources ? kernel.resources->registers : 0);
    }
    return {{std::move(key), std::move(dependencies), std::move(summary)}, encode(build)};
}

Build fromCacheEntry(const CacheEntry& entry) {
    return decode<Build>(entry.payload);
}

} // namespace kp
