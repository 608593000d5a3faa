#include "core/program/confinement.h"

#include "core/base/error.h"
#include "core/base/this_process.h"
#include "core/program/confine/call_filter.h"
#include "core/program/confine/file_access.h"

#include <algorithm>

namespace kp {

std::uint64_t ConfinementLimits::defaultMemoryBytes() {
    return std::min<std::uint64_t>(8ULL << 30U, usableMemoryBytes() / 2);
}

std::uint64_t ConfinementLimits::defaultThreads() {
    return std::max(256U, 4 * usableCores());
}

std::optional<std::string> whyNoSandbox() {
    static const std::optional<std::string> reason = [] {
        auto noLandlock = whyNoLandlock();
        return noLandlock ? noLandlock : whyNoCallFilter();
    }();
    return reason;
}

void requireSandbox() {
    if (const auto reason = whyNoSandbox())
        throw missing("The program was not run, because it cannot be confined. {}", *reason);
}

std::vector<fs::path> filesWrittenIn(const fs::path& scratchFolder) {
    std::vector<fs::path> files;
    for (std::vector folders{absolutePath(scratchFolder)}; !folders.empty();) {
        const std::vector<fs::directory_entry> entries = listFolder(folders.back());
        folders.pop_back();
        for (const fs::directory_entry& entry : entries) {
            std::error_code gone;
            const fs::file_status status = entry.symlink_status(gone);
            if (fs::is_directory(status))
                folders.push_back(entry.path());
            else if (fs::is_regular_file(status))
                files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

} // namespace kp
