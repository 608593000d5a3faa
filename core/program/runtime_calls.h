#pragma once

// What the stand-in runtime inside a user's program (resources/runtime) and its RuntimeServer say to each other. Each
// Request and its payload is answered by one Reply and its payload. Both ends come from one build and run on one
// machine, so there is no version. The user's compiler reads this file too, perhaps as C++11.

#include <cstdint>

namespace kp {
namespace runtime { // NOLINT(modernize-concat-nested-namespaces)

constexpr int connectionDescriptor = 3;
constexpr int callersSent = 8;

/// The comments give the arguments and the payload, and after the arrow the reply's value and payload.
enum class Call : std::uint32_t {
    LoadModule,     ///< A fatbin -> the module.
    DescribeKernel, ///< Module; the symbol -> its parameters' sizes, as 64-bit numbers.
    Launch,         ///< Module, grid x y z, block x y z, shared bytes; the symbol, a 0, the parameters -> its printf.
    FindVariable,   ///< Module; the symbol -> its address.
    Allocate,       ///< Bytes -> the address.
    Free,           ///< Address.
    FreeAll,
    Locate, ///< Address, bytes -> a Place.
    Write,  ///< Address; the bytes.
    Read,   ///< Address, bytes -> the bytes.
    Synchronize,
    NoteErrorRead, ///< The program has asked for the last error, and so has not ignored it.
};

enum class Place : std::uint64_t { Host, Device, PastEnd };

struct Request {
    Call call;
    std::uint64_t arguments[8];
    std::uint64_t
        callers[callersSent]; ///< Return addresses, as the executable's file has them. The innermost is first.
    std::uint64_t payloadBytes;
};

struct Reply {
    std::int32_t error; ///< A cudaError_t.
    std::uint64_t value;
    std::uint64_t payloadBytes;
};

} // namespace runtime
} // namespace kp
