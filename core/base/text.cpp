#include "core/base/text.h"

#include "core/base/unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace kp {
namespace {

constexpr std::string_view whiteSpace = " \t\r\n\f\v";

} // namespace

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(whiteSpace);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(whiteSpace) - first + 1);
}

std::string toLower(std::string_view text) {
    std::string lower(text);
    for (char& character : lower) {
        if (character >= 'A' && character <= 'Z')
            character = static_cast<char>(character - 'A' + 'a');
    }
    return lower;
}

std::string withoutSpaces(std::string_view text) {
    std::string result(text);
    std::erase_if(result, [](char character) { return whiteSpace.find(character) != std::string_view::npos; });
    return result;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
    // The first characters mostly differ, and comparing them spares a call.
    return std::ranges::any_of(words, [word](std::string_view each) {
        return each.size() == word.size() && (word.empty() || (each.front() == word.front() && each == word));
    });
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::vector<std::string_view> splitLines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const auto end = text.find('\n');
        auto line = text.substr(0, end);
        if (line.ends_with('\r'))
            line.remove_suffix(1);
        lines.push_back(line);
        text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
    }
    return lines;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string result;
    for (std::size_t index = 0; index < parts.size(); ++index)
        result.append(index == 0 ? "" : separator).append(parts[index]);
    return result;
}

bool isDigit(char character) {
    return character >= '0' && character <= '9';
}

bool isIdentifierCharacter(char character) {
    // Bytes from 0x80 belong to UTF-8 letters, which C++ allows in names.
    return isDigit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z') || static_cast<unsigned char>(character) >= 0x80;
}

bool isIdentifier(std::string_view text) {
    return !text.empty() && !isDigit(text.front()) && std::all_of(text.begin(), text.end(), isIdentifierCharacter);
}

bool hasWord(std::string_view text, std::string_view word) {
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || !isIdentifierCharacter(text[at - 1])) &&
            (end == text.size() || !isIdentifierCharacter(text[end])))
            return true;
    }
    return false;
}

std::optional<std::uint64_t> parseUnsigned(std::string_view text) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

std::string listed(std::span<const std::string> parts) {
    return parts.size() < 2 ? join(parts, "") : join(parts.first(parts.size() - 1), ", ") + " and " + parts.back();
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 100;
    return fmt::format("'{}{}'", firstBytes(text, longest), text.size() > longest ? "..." : "");
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
    if (count == 1)
        return fmt::format("1 {}", singular);
    if (plural.empty())
        return fmt::format("{} {}s", groupDigits(count), singular);
    return fmt::format("{} {}", groupDigits(count), plural);
}

std::string groupDigits(std::uint64_t value) {
    std::string digits = std::to_string(value);
    for (auto at = digits.size(); at > 3; at -= 3)
        digits.insert(at - 3, 1, ',');
    return digits;
}

} // namespace kp
