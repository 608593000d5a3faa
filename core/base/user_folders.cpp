#include "core/base/user_folders.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

namespace kp {
namespace {

fs::path xdgFolder(const char* variable, const char* underHome) {
    const fs::path base = environmentVariable(variable).value_or("");
    return base.is_absolute() ? base : homeFolder() / underHome;
}

} // namespace

std::optional<std::string> environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0')
        return std::nullopt;
    return value;
}

fs::path homeFolder() {
    if (const auto home = environmentVariable("HOME"))
        return *home;
    const passwd* user = ::getpwuid(::getuid());
    return user != nullptr ? user->pw_dir : "/nonexistent";
}

fs::path userCacheFolder() {
    return xdgFolder("XDG_CACHE_HOME", ".cache");
}

std::string userName() {
    for (const char* variable : {"LOGNAME", "USER", "LNAME", "USERNAME"}) {
        if (auto name = environmentVariable(variable))
            return std::move(*name);
    }
    const passwd* user = ::getpwuid(::getuid());
    return user != nullptr ? user->pw_name : "uid_" + std::to_string(::getuid());
}

fs::path temporaryFolder() {
    for (const char* variable : {"TMPDIR", "TEMP", "TMP"}) {
        if (const auto folder = environmentVariable(variable))
            return absolutePath(*folder);
    }
    return "/tmp";
}

fs::path cacheFolder() {
    if (const auto chosen = environmentVariable("KERNELPAD_CACHE_DIR"))
        return absolutePath(*chosen);
    return userCacheFolder() / "kernelpad";
}

fs::path configFolder() {
    return xdgFolder("XDG_CONFIG_HOME", ".config") / "kernelpad";
}

fs::path dataFolder() {
    return xdgFolder("XDG_DATA_HOME", ".local/share") / "kernelpad";
}

fs::path stateFolder() {
    return xdgFolder("XDG_STATE_HOME", ".local/state") / "kernelpad";
}

fs::path executablePath() {
    fs::path program = fs::read_symlink("/proc/self/exe");
    const auto launcher = environmentVariable("KERNELPAD_LAUNCHER"); // A portable copy runs inside its own loader.
    return launcher && program.filename().string().starts_with("ld-") ? fs::path(*launcher) : program;
}

} // namespace kp
