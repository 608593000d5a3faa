#include "core/sim/exec/printf_format.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace kp::sim {
namespace {

constexpr int widestField = static_cast<int>(limits::printfBytes);

/// `%[flags][width][.precision][length]letter`.
class FormatSpecifier {
public:
    /// `rest` starts after the percent sign, and moves past the conversion.
    FormatSpecifier(std::string_view& rest, PrintfSource& source) : m_rest(rest), m_source(source) {
        m_flags = takeAnyOf("-+ #0");
        m_width = takeNumber();
        if (!takeAnyOf(".").empty())
            m_precision = takeNumber();
        m_length = takeAnyOf("hlzjtL");
        m_letter = m_rest.empty() ? '\0' : m_rest.front();
        m_rest.remove_prefix(m_rest.empty() ? 0 : 1);
    }

    int arguments() const { return m_arguments; }

    /// Nothing for a letter that is none of printf's.
    std::optional<std::string> print() {
        const auto isOneOf = [&](std::string_view letters) { return letters.find(m_letter) != std::string_view::npos; };
        if (m_letter == '%')
            return "%";
        if (isOneOf("diouxX"))
            return printInteger();
        if (isOneOf("fFeEgGaA"))
            return withLibrary("", std::bit_cast<double>(take(8)));
        if (m_letter == 'c')
            return withLibrary("", static_cast<int>(take(4)));
        if (m_letter == 'p')
            return withLibrary("", reinterpret_cast<const void*>(take(8)));
        if (m_letter != 's')
            return std::nullopt;
        const std::uint64_t address = take(8);
        return withLibrary("", address == 0
                                   ? "(null)"
                                   : m_source.textAt(address, m_precision < 0 ? widestField : m_precision).c_str());
    }

private:
    std::uint64_t take(unsigned bytes) {
        ++m_arguments;
        return m_source.nextArgument(bytes);
    }

    std::string_view takeAnyOf(std::string_view characters) {
        const std::string_view taken = m_rest.substr(0, m_rest.find_first_not_of(characters));
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    int takeNumber() {
        if (!takeAnyOf("*").empty())
            return std::clamp(static_cast<std::int32_t>(take(4)), -widestField, widestField);
        return static_cast<int>(
            std::min<std::uint64_t>(parseUnsigned(takeAnyOf("0123456789")).value_or(0), widestField));
    }

    std::string printInteger() {
        if (m_length.empty() || m_length == "h" || m_length == "hh")
            return withLibrary(m_length, static_cast<unsigned>(take(4)));
        return withLibrary("ll", static_cast<unsigned long long>(take(8)));
    }

    /// The kernel's own format never reaches the C library: only one that is put together from the checked parts.
    template <typename Value>
    std::string withLibrary(std::string_view length, Value value) const {
        const std::string format = '%' + std::string(m_flags) + "*.*" + std::string(length) + m_letter;
        std::string text(std::max(0, std::snprintf(nullptr, 0, format.c_str(), m_width, m_precision, value)), '\0');
        std::snprintf(text.data(), text.size() + 1, format.c_str(), m_width, m_precision, value);
        return text;
    }

    std::string_view& m_rest;
    PrintfSource& m_source;
    std::string_view m_flags;
    int m_width = 0;
    int m_precision = -1;
    std::string_view m_length;
    char m_letter = 0;
    int m_arguments = 0;
};

} // namespace

int formatPrintf(std::string_view format, PrintfSource& source, std::string& output) {
    int arguments = 0;
    while (!format.empty() && output.size() <= limits::printfBytes) {
        const std::size_t percent = std::min(format.find('%'), format.size());
        output += format.substr(0, percent);
        const std::string_view start = format.substr(percent);
        if (start.empty())
            break;
        format = start.substr(1);
        FormatSpecifier conversion(format, source);
        const auto text = conversion.print();
        output += text ? *text : start.substr(0, start.size() - format.size());
        arguments += conversion.arguments();
    }
    return arguments;
}

} // namespace kp::sim
