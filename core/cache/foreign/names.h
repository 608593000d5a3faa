#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace kp::foreign {

/// Takes a file's name apart from its end. Each step that matches drops what it matched, and one that fails drops
/// nothing.
class NameEnd {
public:
    explicit NameEnd(std::string_view name) : m_rest(name) {}

    bool drop(std::string_view text);
    bool dropOneOf(std::initializer_list<std::string_view> texts);
    /// Exactly so many lower-case digits.
    bool dropHex(std::size_t digits);
    /// One or more decimal digits, and what must stand before them.
    bool dropNumberAfter(std::string_view prefix);

    std::string_view rest() const { return m_rest; }

private:
    std::string_view m_rest;
};

bool isHex(std::string_view text, std::size_t digits);
bool isNumber(std::string_view text);

} // namespace kp::foreign
