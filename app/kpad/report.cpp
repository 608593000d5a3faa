#include "app/kpad/report.h"

#include "core/base/text.h"
#include "core/base/unicode.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

namespace kp::cli {
namespace {

bool isPrintableAscii(char each) {
    return each >= ' ' && each <= '~';
}

/// Names and messages come from other people's files, and must not steer the terminal.
std::string printable(std::string_view text) {
    const auto isAllowed = [](char32_t code) {
        const bool isControl = (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
        const bool reordersText = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        return !isControl && !reordersText;
    };
    return withOnlyAllowed(text, isAllowed, "?");
}

void write(std::FILE* stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

void writeLine(std::FILE* stream, std::string_view line) {
    write(stream, printable(line) + '\n');
}

/// In ASCII alone, so that it is as safe for a terminal as for a parser.
std::string dump(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

std::size_t widthOf(std::string_view text) {
    return isAscii(text) ? text.size() : characterCount(singleLine(text));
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
    if (std::ranges::all_of(text, isPrintableAscii))
        return std::string(text);
    std::string plain = printable(text);
    std::ranges::replace(plain, '\n', ' ');
    std::ranges::replace(plain, '\t', ' ');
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
        line.append(isRight ? padding : 0, ' ').append(singleLine(row[column]));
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
