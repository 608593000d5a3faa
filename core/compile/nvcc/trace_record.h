#pragma once

#include <sys/stat.h>

#include <compare>
#include <cstdint>

/// What the library in core/tracer writes from inside nvcc's programs. This header needs nothing that must be linked.
namespace kp::trace {

/// The variable of the environment that names the file to append to.
inline constexpr const char* fileVariable = "KERNELPAD_TRACE";

enum class Action : std::uint32_t {
    Sought,
    Opened, ///< For reading, as `__has_include` does too.
    Read,   ///< From a descriptor, so that the file is known only by its version.
    Wrote,
    ReadClock,
};

/// Differs between files, and between the versions of one. All zero where there is nothing.
struct Version {
    std::uint64_t inode = 0;
    std::int64_t bytes = 0;
    std::int64_t changedSeconds = 0;
    std::int64_t changedNanoseconds = 0;
    std::uint64_t type = 0; ///< S_IFREG and its like.

    static Version of(const struct stat& status) {
        return {status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_mode & S_IFMT};
    }
    auto operator<=>(const Version&) const = default;
};

/// The absolute path follows it.
struct Record {
    Version version; ///< Just before the action.
    Action action = Action::Sought;
    std::int32_t process = 0;
    std::uint64_t pathBytes = 0;
};

} // namespace kp::trace

/// The library's file, which is built into Kernelpad.
extern "C" const std::uint8_t kernelpadTracerImage[];
extern "C" const std::uint32_t kernelpadTracerBytes;
