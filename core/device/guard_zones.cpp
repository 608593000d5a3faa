#include "core/device/guard_zones.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace kp {

Bytes guardPattern(const BufferSpec& buffer, GuardSide side) {
    std::mt19937 random(static_cast<std::uint32_t>(buffer.seed) + static_cast<std::uint32_t>(side));
    // A zone after the buffer starts wherever that ends, but its floats must line up with the buffer's.
    const std::size_t phase = side == GuardSide::After ? buffer.bytes() % sizeof(float) : 0;
    Bytes pattern(guardZoneBytes + sizeof(float));
    for (std::size_t at = 0; at < pattern.size(); at += sizeof(float)) {
        // No byte is small or 0xFF, the values that a stray write most often has.
        const auto fraction = static_cast<std::uint32_t>((random() & 0x3F3F3FU) | 0x004040U);
        storeRaw(pattern.data() + at, 0x3F800000U | fraction);
    }
    pattern.erase(pattern.begin(), pattern.begin() + static_cast<std::ptrdiff_t>(phase));
    pattern.resize(guardZoneBytes);
    return pattern;
}

std::optional<Finding> checkGuardZone(const BufferSpec& buffer, GuardSide side, ByteView contents) {
    const Bytes pattern = guardPattern(buffer, side);
    const auto first = std::mismatch(pattern.begin(), pattern.end(), contents.begin()).first - pattern.begin();
    if (first == std::ssize(pattern))
        return std::nullopt;
    const auto last = pattern.rend() - std::mismatch(pattern.rbegin(), pattern.rend(), contents.rbegin()).first - 1;

    const auto size = static_cast<std::int64_t>(buffer.element.size);
    const bool isAfter = side == GuardSide::After;
    const auto elementAt = [&](std::int64_t byte) {
        const std::int64_t index = isAfter ? static_cast<std::int64_t>(buffer.elementCount()) + byte / size
                                           : -((std::ssize(pattern) - byte + size - 1) / size);
        return fmt::format("{}[{}]", buffer.name, index);
    };
    const bool reachesEdge = isAfter ? last + size >= std::ssize(pattern) : first < size;
    std::string place = elementAt(first);
    if (elementAt(last) != place)
        place += fmt::format(" to {}{}", elementAt(last), reachesEdge ? " and perhaps beyond" : "");
    return Finding{FindingKind::OutOfBounds, fmt::format("The kernel wrote {} of {}: {}, but {} has {} elements.",
                                                         isAfter ? "past the end" : "before the start", buffer.name,
                                                         place, buffer.name, buffer.elementCount())};
}

} // namespace kp
