#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

inline constexpr std::size_t npos = std::string_view::npos;

std::string_view trim(std::string_view text);
std::string toLower(std::string_view text);
std::string withoutSpaces(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool isAmong(std::string_view word, std::initializer_list<std::string_view> words);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// Lines without their ends. A final line end does not start another line.
std::vector<std::string_view> splitLines(std::string_view text);
std::string join(std::span<const std::string> parts, std::string_view separator);
/// "a, b and c".
std::string listed(std::span<const std::string> parts);

bool isDigit(char character);
bool isIdentifierCharacter(char character);
bool isIdentifier(std::string_view text);
/// Whether `word` stands in the text, and not merely as part of a longer name.
bool hasWord(std::string_view text, std::string_view word);

/// The whole text as a decimal number, or nothing.
std::optional<std::uint64_t> parseUnsigned(std::string_view text);

/// `text` in single quotes for a message, cut short when it is long.
std::string quote(std::string_view text);

/// "1 entry", "1,024 entries". Without `plural`, an s is added.
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

/// "1,048,576", whatever the locale.
std::string groupDigits(std::uint64_t value);

} // namespace kp
