#include "app/kpad/report.h"

#include "core/base/text.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <utility>

namespace kp::cli {
namespace {

bool isPrintableAscii(char each) {
    return each >= ' ' && each <= '~';
}

/// The length of the UTF-8 character that starts the text; 0 where it is malformed or would steer a terminal.
std::size_t printableLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0)
        return isPrintableAscii(text.front()) ? 1 : 0;
    if (length == 1 || length > 4 || length > text.size())
        return 0;
    char32_t code = lead & (0x7FU >> length);
    for (const char each : text.substr(1, length - 1)) {
        if ((static_cast<unsigned char>(each) & 0xC0U) != 0x80)
            return 0;
        code = (code << 6U) | (static_cast<unsigned char>(each) & 0x3FU);
    }
    constexpr std::array<char32_t, 3> least{0xA0, 0x800, 0x10000}; // Below 0xA0 lie the C1 controls.
    const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
    const bool reordersText = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code >= least.at(length - 2) && code <= 0x10FFFF && !isSurrogate && !reordersText ? length : 0;
}

/// Names and messages come from other people's files, and must not steer the terminal.
void appendPrintable(std::string_view text, std::string_view alsoAllowed, std::string& plain) {
    while (!text.empty()) {
        const std::size_t run =
            std::find_if(text.begin(), text.end(), [](char each) { return !isPrintableAscii(each); }) - text.begin();
        const bool isAllowed = run == 0 && alsoAllowed.find(text.front()) != std::string_view::npos;
        const std::size_t length = run > 0 ? run : (isAllowed ? 1 : printableLength(text));
        const bool isSpace = text.front() == '\t' || text.front() == '\n';
        plain.append(length > 0 ? text.substr(0, length) : (isSpace ? " " : "?"));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

void write(std::FILE* stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

void writeLine(std::FILE* stream, std::string_view line) {
    std::string plain;
    appendPrintable(line, "\n\t", plain);
    write(stream, plain += '\n');
}

/// In ASCII alone, so that it is as safe for a terminal as for a parser.
std::string dump(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

/// Of the text as singleLine() gives it.
std::size_t widthOf(std::string_view text) {
    std::size_t width = 0;
    for (std::size_t at = 0; at < text.size(); ++width)
        at += isPrintableAscii(text[at]) ? 1 : std::max<std::size_t>(printableLength(text.substr(at)), 1);
    return width;
}

} // namespace

void Report::print(std::string_view line) const {
    if (!m_isJson)
        writeLine(stdout, line);
}

void Report::tell(std::string_view line) {
    writeLine(stderr, line);
}

void Report::streamList(const char* field, std::size_t count,
                        const std::function<void(std::size_t, std::string&)>& appendItem) {
    m_fields.erase(field);
    std::string text = fmt::format("{}  \"{}\": [", std::exchange(m_hasOpenedObject, true) ? "" : "{\n", field);
    for (std::size_t index = 0; index < count; ++index) {
        appendItem(index, text += index == 0 ? "\n    " : ",\n    ");
        if (text.size() > batchBytes) {
            write(stdout, text);
            text.clear();
        }
    }
    write(stdout, text += count == 0 ? "],\n" : "\n  ],\n");
}

void Report::fail(ExitStatus status, std::string message) {
    m_status = status;
    m_fields["ok"] = false;
    m_fields["error"] = std::move(message);
}

void Report::fail(const Error& error) {
    if (error.kind() == ErrorKind::Cancelled)
        return fail(ExitStatus::Interrupted, error.what());
    fail(error.kind() == ErrorKind::BadInput ? ExitStatus::BadInput : ExitStatus::Missing, error.what());
}

int Report::finish() {
    if (m_status != ExitStatus::Done)
        tell("kpad: " + m_fields["error"].get<std::string>());
    if (m_isJson)
        writeLine(stdout, dump(m_fields, 2).substr(m_hasOpenedObject ? std::strlen("{\n") : 0));
    if (std::ferror(stdout) != 0 && m_status == ExitStatus::Done) {
        tell("kpad: Cannot write to standard output.");
        m_status = ExitStatus::Missing;
    }
    return static_cast<int>(m_status);
}

std::string singleLine(std::string_view text) {
    std::string plain;
    appendPrintable(text, "", plain);
    return plain;
}

void appendJsonString(std::string_view value, std::string& text) {
    const auto needsNoEscape = [](char each) { return isPrintableAscii(each) && each != '"' && each != '\\'; };
    if (std::all_of(value.begin(), value.end(), needsNoEscape))
        (text += '"').append(value) += '"';
    else
        text += dump(value, -1);
}

void TableLayout::fit(std::span<const std::string> row) {
    m_widths.resize(std::max(m_widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
        m_widths[column] = std::max(m_widths[column], widthOf(row[column]));
}

std::string TableLayout::line(std::span<const std::string> row) const {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
        const std::size_t padding = m_widths[column] - std::min(m_widths[column], widthOf(row[column]));
        const bool isRight = column < m_alignments.size() && m_alignments[column] == 'r';
        appendPrintable(row[column], "", line.append(isRight ? padding : 0, ' '));
        if (column + 1 < row.size())
            line.append(isRight ? 2 : padding + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
}

std::string formatTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignments) {
    TableLayout layout(alignments);
    for (const auto& row : rows)
        layout.fit(row);
    std::vector<std::string> lines;
    lines.reserve(rows.size());
    for (const auto& row : rows)
        lines.push_back(layout.line(row));
    return join(lines, "\n");
}

} // namespace kp::cli
