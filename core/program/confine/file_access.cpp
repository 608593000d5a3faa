#include "core/program/confine/file_access.h"

#include "core/base/user_folders.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace kp {
namespace {

// Debian 12's headers know only the first two versions of Landlock.
constexpr std::uint64_t landlockTruncate = 1U << 14U;
constexpr std::uint64_t landlockControlDevice = 1U << 15U;

struct LandlockRuleset {
    std::uint64_t files = 0;
    std::uint64_t network = 0;
    std::uint64_t scopes = 0;
};

fs::path realHomeFolder() {
    std::error_code ignored;
    return fs::canonical(homeFolder(), ignored);
}

long landlockVersion() {
    return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

/// All that this kernel can restrict. The call filter refuses by itself what the later versions added.
LandlockRuleset restrictableBy(long version) {
    constexpr std::uint64_t tcp = 0b11;
    constexpr std::uint64_t signalsAndAbstractSockets = 0b11;
    return {.files = (LANDLOCK_ACCESS_FS_REFER - 1) | (version >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0) |
                     (version >= 3 ? landlockTruncate : 0) | (version >= 5 ? landlockControlDevice : 0),
            .network = version >= 4 ? tcp : 0,
            .scopes = version >= 6 ? signalsAndAbstractSockets : 0};
}

std::uint64_t landlockRights(FileRight right, bool isFolder) {
    const std::uint64_t read = LANDLOCK_ACCESS_FS_READ_FILE | (isFolder ? LANDLOCK_ACCESS_FS_READ_DIR : 0);
    const std::uint64_t write = LANDLOCK_ACCESS_FS_WRITE_FILE | landlockTruncate;
    switch (right) {
    case FileRight::Read:
        return read;
    case FileRight::Run:
        return read | LANDLOCK_ACCESS_FS_EXECUTE;
    case FileRight::Device:
        return read | write | landlockControlDevice;
    case FileRight::Scratch:
        return read | write | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR |
               LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REFER;
    case FileRight::Links:
        return LANDLOCK_ACCESS_FS_MAKE_SYM;
    case FileRight::List:
        return LANDLOCK_ACCESS_FS_READ_DIR;
    }
    return 0;
}

} // namespace

std::vector<FileGrant> systemGrants(bool usesGpu) {
    std::vector<FileGrant> grants;
    const auto grant = [&](FileRight right, std::initializer_list<const char*> paths) {
        for (const char* path : paths)
            grants.push_back({path, right});
    };
    grant(FileRight::Run, {"/usr", "/lib", "/lib64"});
    grant(FileRight::Read,
          {"/etc/ld.so.cache", "/etc/localtime", "/etc/locale.alias", "/dev/random", "/dev/urandom", "/proc/self",
           "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/sys/vm", "/sys/devices/system"});
    grant(FileRight::Device, {"/dev/null", "/dev/zero"});
    // On a cluster, the compiler's own libraries are often found only there.
    std::istringstream libraryPath(environmentVariable("LD_LIBRARY_PATH").value_or(""));
    for (std::string folder; std::getline(libraryPath, folder, ':');) {
        std::error_code absent;
        const fs::path place = fs::canonical(folder, absent);
        if (!absent && folder.starts_with('/') && !liesWithin(realHomeFolder(), place))
            grants.push_back({place, FileRight::Read});
    }
    if (usesGpu) {
        grant(FileRight::Read,
              {"/proc/driver/nvidia", "/proc/devices", "/proc/modules", "/sys/bus/pci", "/sys/devices", "/sys/module"});
        // The driver does not start unless it can name its threads there.
        grant(FileRight::Device, {"/proc/self/task"});
        for (const fs::directory_entry& device : listFolder("/dev")) {
            const std::string name = device.path().filename();
            if (name.starts_with("nvidia") && name != "nvidia-modeset")
                grants.push_back({device.path(), FileRight::Device});
        }
    }
    return grants;
}

bool liesWithin(const fs::path& path, const fs::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::vector<fs::directory_entry> visibleEntries(const fs::path& programFolder) {
    std::error_code ignored;
    const fs::path home = realHomeFolder();
    const bool isAboveHome = programFolder == "/" || (home != programFolder && liesWithin(home, programFolder));
    std::vector<fs::directory_entry> entries = listFolder(programFolder);
    std::erase_if(entries, [&](const fs::directory_entry& entry) {
        const fs::file_status status = entry.symlink_status(ignored);
        const bool isWanted =
            fs::is_regular_file(status) || fs::is_symlink(status) || (fs::is_directory(status) && !isAboveHome);
        return !isWanted || entry.path().filename().native().starts_with('.');
    });
    return entries;
}

std::vector<FileGrant> programFolderGrants(const fs::path& programFolder) {
    std::vector<FileGrant> grants;
    std::error_code gone;
    for (const fs::directory_entry& entry : visibleEntries(fs::canonical(programFolder, gone))) {
        if (!entry.is_symlink(gone) && !gone)
            grants.push_back({entry.path(), FileRight::Read});
    }
    return grants;
}

std::optional<std::string> whyNoLandlock() {
    if (landlockVersion() >= 1)
        return std::nullopt;
    if (errno == EOPNOTSUPP)
        return "This machine's kernel has Landlock switched off. Add it to the kernel's lsm= option.";
    return "Landlock is not available here. It needs Linux 5.13 or later, and a container must allow it.";
}

void restrictFilesTo(std::span<const FileGrant> grants) {
    const LandlockRuleset restricted = restrictableBy(landlockVersion());
    const FileDescriptor rules(
        static_cast<int>(::syscall(SYS_landlock_create_ruleset, &restricted, sizeof restricted, 0)));
    if (!rules)
        throwErrno();
    for (const FileGrant& grant : grants) {
        const FileDescriptor place(::open(grant.path.c_str(), O_PATH | O_CLOEXEC));
        struct stat status {};
        if (!place || ::fstat(place.get(), &status) != 0)
            continue;
        const landlock_path_beneath_attr rule{landlockRights(grant.right, S_ISDIR(status.st_mode)) & restricted.files,
                                              place.get()};
        if (::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
            throwErrno();
    }
    if (::syscall(SYS_landlock_restrict_self, rules.get(), 0) != 0)
        throwErrno();
}

} // namespace kp
