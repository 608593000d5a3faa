#include "core/base/private_folders.h"

#include "core/base/user_folders.h"

#include <sys/stat.h>
#include <unistd.h>

namespace kp {

void createPrivateFolder(const fs::path& folder) {
    if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT)
        return;
    std::error_code ignored;
    fs::create_directories(folder.parent_path(), ignored);
    ::mkdir(folder.c_str(), S_IRWXU);
}

void makePrivate(const fs::path& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) == 0 && !S_ISLNK(status.st_mode) && status.st_uid == ::geteuid() &&
        (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        ::chmod(path.c_str(), status.st_mode & S_IRWXU);
}

void keepOwnFoldersPrivate() {
    for (const fs::path& folder : {configFolder(), dataFolder(), stateFolder()}) {
        createPrivateFolder(folder);
        makePrivate(folder);
    }
    const fs::path usualCache = userCacheFolder() / "kernelpad";
    std::error_code absent;
    if (!environmentVariable("KERNELPAD_CACHE_DIR") || !fs::equivalent(cacheFolder(), usualCache, absent))
        makePrivate(usualCache);
}

} // namespace kp
