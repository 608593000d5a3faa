#include "core/cache/entry.h"

#include "core/base/codec.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"

namespace kp {
namespace {

constexpr std::array<char, 8> magic{'K', 'P', 'A', 'D', 'C', 'A', 'C', 'H'};
constexpr std::size_t idDigits = 32;
constexpr std::size_t pathSetDigits = 8;

struct Preamble {
    std::array<char, 8> magic;
    std::uint32_t version;
    std::uint32_t headBytes;
    std::uint64_t payloadBytes;
    Sha256 headHash;
    Sha256 payloadHash;
};
static_assert(sizeof(Preamble) == 88);

} // namespace

Bytes encodeEntry(const CacheEntry& entry) {
    const Bytes head = encode(entry.head);
    Bytes file;
    appendRaw(file, Preamble{magic, entryFormatVersion, static_cast<std::uint32_t>(head.size()), entry.payload.size(),
                             sha256(head), sha256(entry.payload)});
    file.insert(file.end(), head.begin(), head.end());
    file.insert(file.end(), entry.payload.begin(), entry.payload.end());
    return file;
}

CacheEntry decodeEntry(ByteView file) {
    if (file.size() < sizeof(Preamble))
        throw badInput("The file is {}.", file.empty() ? "empty" : "cut short");
    const auto preamble = loadRaw<Preamble>(file.data());
    if (preamble.magic != magic)
        throw badInput("The file does not start as a cache entry does.");
    if (preamble.version != entryFormatVersion)
        throw badInput("The file has format version {}, which this Kernelpad does not know.", preamble.version);
    const ByteView body = file.subspan(sizeof(Preamble));
    if (preamble.headBytes > body.size() || preamble.payloadBytes != body.size() - preamble.headBytes)
        throw badInput("The file is not as long as it says.");
    const ByteView head = body.first(preamble.headBytes);
    const ByteView payload = body.subspan(preamble.headBytes);
    if (sha256(head) != preamble.headHash || sha256(payload) != preamble.payloadHash)
        throw badInput("The file does not match its checksum.");
    return {decode<EntryHead>(head), Bytes(payload.begin(), payload.end())};
}

CacheEntry readEntry(const fs::path& file) {
    return decodeEntry(asBytes(readFile(file, limits::cacheEntryBytes)));
}

std::uint64_t hashCode(ByteView code) {
    std::uint64_t hash = code.size();
    const auto mix = [&](std::uint64_t word) {
        constexpr std::uint64_t goldenRatio = 0x9E37'79B9'7F4A'7C15;
        hash = (hash ^ word) * goldenRatio;
        hash ^= hash >> 32U;
    };
    for (; code.size() >= sizeof hash; code = code.subspan(sizeof hash))
        mix(loadRaw<std::uint64_t>(code.data()));
    for (const std::uint8_t byte : code)
        mix(byte);
    mix(1);
    return std::max<std::uint64_t>(hash, 1);
}

std::string hashKey(const CacheKey& key) {
    ListHasher hasher;
    for (const KeyField& field : key)
        hasher.add(field.label).add(field.value);
    return hasher.hex().substr(0, idDigits);
}

std::string hashDependencyPaths(std::span<const Dependency> dependencies) {
    ListHasher hasher;
    for (const Dependency& dependency : dependencies)
        hasher.add(dependency.path);
    return hasher.hex().substr(0, pathSetDigits);
}

std::string entryId(const CacheKey& key, std::span<const Dependency> dependencies) {
    ListHasher hasher;
    hasher.add(hashKey(key));
    for (const Dependency& dependency : dependencies)
        hasher.add(dependency.path).add(dependency.hash);
    return hasher.hex().substr(0, idDigits);
}

} // namespace kp
