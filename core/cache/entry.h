#pragma once

#include "core/base/members.h"
#include "core/source/source_files.h"

namespace kp {

/// One labelled input of a cache key, such as {"define", "BLOCK=256"}.
struct KeyField {
    std::string label;
    std::string value;

    bool operator==(const KeyField&) const = default;
};
KP_MEMBERS(KeyField, label, value)

using CacheKey = std::vector<KeyField>;

/// What a browser shows without understanding the payload.
struct EntrySummary {
    Dependency source;
    std::string target;
    std::vector<std::string> kernels;
    double compileMilliseconds = 0;
    std::int64_t createdAt = 0;  ///< Seconds since the epoch.
    std::uint32_t registers = 0; ///< The most that any kernel has; 0 for PTX and in older entries.
    std::uint64_t codeHash = 0;  ///< hashCode() of the CUBIN, or else of the PTX; 0 in older entries.
};
KP_MEMBERS(EntrySummary, source, target, kernels, compileMilliseconds, createdAt, registers, codeHash)

struct EntryHead {
    CacheKey key;
    std::vector<Dependency> dependencies; ///< In the order in which the compiler met them.
    EntrySummary summary;
};
KP_MEMBERS(EntryHead, key, dependencies, summary)

struct CacheEntry {
    EntryHead head;
    Bytes payload;
};

/// The file, little-endian:
///
///     0  "KPADCACH"            16  u64 payload length      88  head: EntryHead as CBOR
///     8  u32 format version    24  SHA-256 of the head         payload
///    12  u32 head length       56  SHA-256 of the payload
inline constexpr std::uint32_t entryFormatVersion = 1;

Bytes encodeEntry(const CacheEntry& entry);
/// Throws Error, saying what is wrong, unless every byte is as it was written.
CacheEntry decodeEntry(ByteView file);
CacheEntry readEntry(const fs::path& file);

/// Quick, never 0, and the same in every release. It tells contents apart, but does not resist an attacker.
std::uint64_t hashCode(ByteView code);

std::string hashKey(const CacheKey& key);
/// Names which paths were looked at, whatever they held.
std::string hashDependencyPaths(std::span<const Dependency> dependencies);
/// Names a build: its key together with what its dependencies held.
std::string entryId(const CacheKey& key, std::span<const Dependency> dependencies);

} // namespace kp
