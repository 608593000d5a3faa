#include "core/data/files/cell_number.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kp {
namespace {

/// Of text with a decimal point and nothing else but an exponent.
std::optional<Number> readPlain(std::string_view text) {
    const char* const end = text.data() + text.size();
    std::int64_t whole = 0;
    if (const auto [stop, error] = std::from_chars(text.data(), end, whole); stop == end && error == std::errc())
        return whole == 0 && text.starts_with('-') ? Number::real(-0.0) : Number::integer(whole);
    if (std::uint64_t hex = 0; text.size() > 2 && (text.starts_with("0x") || text.starts_with("0X"))) {
        const auto [stop, error] = std::from_chars(text.data() + 2, end, hex, 16);
        return stop == end && error == std::errc() ? std::optional(Number::integer(hex)) : std::nullopt;
    }
    if (const auto large = text.size() >= 19 ? parseUnsigned(text) : std::nullopt)
        return Number::integer(*large);
    double real = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, real);
    return stop == end && error == std::errc() ? std::optional(Number::real(real)) : std::nullopt;
}

bool takeAround(std::string_view& text, std::initializer_list<std::string_view> signs, bool mayLead = true) {
    for (const std::string_view sign : signs) {
        if (mayLead && text.starts_with(sign))
            text = trim(text.substr(sign.size()));
        else if (text.ends_with(sign))
            text = trim(text.substr(0, text.size() - sign.size()));
        else
            continue;
        return true;
    }
    return false;
}

/// Takes the marks out of "1,234,567". The last group must have three digits, so that a date is no number.
bool ungroup(std::string& digits, char groupMark) {
    const auto isMark = [groupMark](char each) { return each == groupMark || each == ' ' || each == '\''; };
    std::size_t groups = 0;
    std::size_t run = 0;
    for (const char each : digits) {
        if (!isMark(each) && !isDigit(each))
            return groups == 0 && std::none_of(digits.begin(), digits.end(), isMark);
        if (isMark(each) && (run == 0 || run > 3 || (groups > 0 && run < 2) || digits.front() == '0'))
            return false;
        groups += isMark(each) ? 1 : 0;
        run = isMark(each) ? 0 : run + 1;
    }
    std::erase_if(digits, isMark);
    return groups == 0 || run == 3;
}

std::optional<Number> readFormatted(std::string_view cell, DecimalMark mark) {
    std::string plain = toLower(cell);
    for (const auto& [from, to] : {std::pair{"\u00A0", " "}, {"\u202F", " "}, {"\u2212", "-"}, {"\u2019", "'"}})
        plain = replaceAll(plain, from, to);
    std::string_view text = trim(plain);
    if (text == "true" || text == "false")
        return Number::integer(text == "true" ? 1 : 0);
    bool isNegative = text.size() > 2 && text.starts_with('(') && text.ends_with(')');
    text = isNegative ? text.substr(1, text.size() - 2) : text;
    const auto takeSign = [&] {
        if (text.starts_with('-') || text.starts_with('+')) {
            isNegative = isNegative || text.front() == '-';
            text.remove_prefix(1);
        }
    };
    takeSign();
    if (takeAround(text, {"$", "\u20AC", "\u00A3", "\u00A5"}))
        takeSign();
    const bool isPercent = takeAround(text, {"%"}, false);

    const auto markAt = std::min(text.find(mark == DecimalMark::Point ? '.' : ','), text.size());
    std::string digits(text.substr(0, markAt));
    if (text.starts_with('-') || !ungroup(digits, mark == DecimalMark::Point ? ',' : '.'))
        return std::nullopt;
    if (markAt < text.size())
        (digits += '.') += text.substr(markAt + 1);
    const auto value = readPlain(isNegative ? '-' + digits : digits);
    return value && isPercent ? Number::real(value->toDouble() / 100) : value;
}

} // namespace

std::optional<Number> readCellNumber(std::string_view cell, DecimalMark mark) {
    constexpr std::size_t longest = 400;
    if (cell.empty() || cell.size() > longest)
        return std::nullopt;
    if (mark == DecimalMark::Point || !contains(cell, ".")) {
        if (const auto value = readPlain(cell))
            return value;
    }
    return readFormatted(cell, mark);
}

bool isCellNumber(std::string_view cell) {
    return readCellNumber(cell, DecimalMark::Point) || readCellNumber(cell, DecimalMark::Comma);
}

bool isMissingValue(std::string_view cell) {
    const std::string word = toLower(cell);
    const bool isError =
        word.starts_with('#') && (word.ends_with('!') || word.ends_with('?') || word.starts_with("###"));
    return isError || word.starts_with("err:") ||
           isAmong(word, {"na", "n/a", "n.a.", "#n/a", "<na>", "null", "\\n", "none", "missing", "-", "--", "?", ".",
                          "\u2013", "\u2014"});
}

bool resemblesNumber(std::string_view cell) {
    constexpr std::ptrdiff_t longestUnit = 3;
    const std::size_t start = cell.find_first_not_of("+-.<>~[({' ");
    const auto isLetter = [](char each) { return isIdentifierCharacter(each) && !isDigit(each); };
    const bool isIndex = cell.starts_with('[') && cell.ends_with(']'); // As an array's elements are named.
    return start != npos && isDigit(cell[start]) && !isIndex && std::ranges::count_if(cell, isLetter) <= longestUnit;
}

} // namespace kp
