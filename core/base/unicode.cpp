#include "core/base/unicode.h"

#include "core/base/bytes.h"

#include <utf8cpp/utf8.h>

#include <utility>

namespace kp {

bool isAscii(std::string_view text) {
    // Eight bytes at a time, since every header of a cache hit passes through here.
    std::uint64_t seen = 0;
    for (; text.size() >= sizeof(seen); text.remove_prefix(sizeof(seen)))
        seen |= loadRaw<std::uint64_t>(text.data());
    for (const std::uint8_t byte : asBytes(text))
        seen |= byte;
    return (seen & 0x8080808080808080ULL) == 0;
}

bool isUtf8(std::string_view text) {
    return isAscii(text) || utf8::is_valid(text.begin(), text.end());
}

std::string withOnlyAllowed(std::string_view text, bool (*isAllowed)(char32_t code), std::string_view replacement) {
    std::string result;
    const char* malformed = utf8::find_invalid(text.begin(), text.end());
    for (const char* next = text.begin(); next != text.end();) {
        const char* start = next;
        if (start == malformed)
            malformed = utf8::find_invalid(++next, text.end());
        else if (isAllowed(utf8::unchecked::next(next)))
            result.append(std::exchange(start, next), next);
        for (; start != next; ++start)
            result += replacement;
    }
    return result;
}

std::size_t characterCount(std::string_view text) {
    if (isAscii(text))
        return text.size();
    const std::string valid = withOnlyAllowed(
        text, [](char32_t /*code*/) { return true; }, "?");
    return utf8::unchecked::distance(valid.begin(), valid.end());
}

std::string_view firstCharacter(std::string_view text) {
    constexpr std::size_t longestCharacter = 4;
    for (std::size_t length = 1; length <= longestCharacter; ++length) {
        if (isUtf8(text.substr(0, length)))
            return text.substr(0, length);
    }
    return text.substr(0, 1);
}

std::string_view firstBytes(std::string_view text, std::size_t bytes) {
    constexpr std::ptrdiff_t longestCharacter = 4;
    const std::string_view start = text.substr(0, bytes);
    const char* cut = utf8::find_invalid(start.begin(), start.end());
    return text.size() > bytes && start.end() - cut < longestCharacter ? std::string_view(start.begin(), cut) : start;
}

} // namespace kp
