#include "core/compile/build.h"

#include "core/base/codec.h"
#include "core/base/sha256.h"
#include "core/base/units.h"

namespace kp {

CacheEntry toCacheEntry(const Build& build, CacheKey key, std::vector<Dependency> dependencies) {
    EntrySummary summary{.source = {build.sourcePath.string(), sha256Hex(build.source)},
                         .target = build.target.name(),
                         .compileMilliseconds = build.compileMilliseconds,
                         .createdAt = secondsSinceEpoch(),
                         .codeHash = hashCode(build.cubin.empty() ? asBytes(build.ptx) : build.cubin)};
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
