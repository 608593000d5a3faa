#pragma once

#include <string>
#include <string_view>

/// Each of these accepts any bytes.
namespace kp {

bool isAscii(std::string_view text);
bool isUtf8(std::string_view text);

/// Valid UTF-8, with `replacement` for each byte that is malformed or belongs to a character that is not allowed.
std::string withOnlyAllowed(std::string_view text, bool (*isAllowed)(char32_t code), std::string_view replacement);

/// A malformed byte counts as a character.
std::size_t characterCount(std::string_view text);

/// The bytes of the first character, or the first byte where that is malformed.
std::string_view firstCharacter(std::string_view text);

/// The start of the text: at most `bytes`, and not ending inside a character.
std::string_view firstBytes(std::string_view text, std::size_t bytes);

} // namespace kp
