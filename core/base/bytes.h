#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace kp {

static_assert(std::endian::native == std::endian::little, "Stored formats and GPU memory are little-endian");

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

inline std::string_view asText(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteView asBytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Reads a value from memory of any alignment.
template <typename T>
T loadRaw(const void* source) {
    T value;
    std::memcpy(&value, source, sizeof value);
    return value;
}

template <typename T>
void storeRaw(void* target, const T& value) {
    std::memcpy(target, &value, sizeof value);
}

template <typename T>
void appendRaw(Bytes& target, const T& value) {
    target.resize(target.size() + sizeof value);
    storeRaw(target.data() + target.size() - sizeof value, value);
}

template <typename T>
Bytes rawBytesOf(const T& value) {
    Bytes bytes;
    appendRaw(bytes, value);
    return bytes;
}

} // namespace kp
