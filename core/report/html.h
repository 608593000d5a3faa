#pragma once

#include <fmt/format.h>

#include <string>

namespace kp {

/// Markup that is safe to put in a page. Text becomes markup only by being escaped.
class Html {
public:
    Html() = default;
    /// Bytes that are not UTF-8, and control characters but for tabs and line ends, are replaced.
    static Html text(std::string_view text);

    /// The pattern is the program's own markup. Each argument that is neither Html nor a number is escaped.
    template <typename... Args>
    static Html of(std::string_view pattern, const Args&... args) {
        return Html(fmt::format(fmt::runtime(pattern), safe(args)...));
    }

    template <typename... Args>
    void add(std::string_view pattern, const Args&... args) {
        m_markup += of(pattern, args...).m_markup;
    }

    bool isEmpty() const { return m_markup.empty(); }
    const std::string& markup() const { return m_markup; }

private:
    explicit Html(std::string markup) : m_markup(std::move(markup)) {}

    template <typename Value>
    static auto safe(const Value& value) {
        if constexpr (std::is_same_v<Value, Html>)
            return value.m_markup;
        else if constexpr (std::is_arithmetic_v<Value>)
            return value;
        else
            return text(value).m_markup;
    }

    std::string m_markup;
};

} // namespace kp
