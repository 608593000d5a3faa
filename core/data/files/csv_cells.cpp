#include "core/data/files/csv_cells.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

bool isBlank(char each, char separator) {
    return each == '\r' || each == ' ' || (each == '\t' && separator != '\t');
}

bool hasOutsideQuotes(std::string_view line, char sought) {
    bool isQuoted = false;
    return std::any_of(line.begin(), line.end(), [&](char each) {
        isQuoted = isQuoted != (each == '"');
        return each == sought && !isQuoted;
    });
}

bool isNumeric(std::string_view cell) {
    return readCellNumber(cell, DecimalMark::Point) || readCellNumber(cell, DecimalMark::Comma);
}

/// Whether two cells, with the comma between them, are one number with a decimal comma.
bool joinsAsDecimal(std::span<const std::string_view> row) {
    return row.size() == 2 && !row[0].empty() && row[0].data() + row[0].size() + 1 == row[1].data() &&
           readCellNumber({row[0].data(), row[0].size() + 1 + row[1].size()}, DecimalMark::Comma);
}

} // namespace

CsvCells::CsvCells(std::string_view text, char separator) {
    for (std::size_t line = 1; !text.empty(); ++line) {
        Row row{.first = m_cells.size(), .line = line};
        if (text.starts_with("# "))
            text.remove_prefix(std::min(text.find('\n'), text.size()));
        while (!text.empty() && text.front() != '\n')
            m_cells.push_back(takeCell(text, separator, line));
        text.remove_prefix(text.empty() ? 0 : 1);
        while (m_cells.size() > row.first && m_cells.back().empty())
            m_cells.pop_back();
        row.count = m_cells.size() - row.first;
        if (row.count > 0)
            m_rows.push_back(row);
    }
}

std::string_view CsvCells::takeCell(std::string_view& text, char separator, std::size_t& line) const {
    while (!text.empty() && isBlank(text.front(), separator))
        text.remove_prefix(1);
    std::size_t end = 0;
    const bool isQuoted = text.starts_with('"');
    for (bool isOpen = isQuoted; isOpen; isOpen = text.substr(end).starts_with('"')) {
        end = text.find('"', end + 1);
        if (end++ == npos)
            throw badInput("The quotation mark on line {} is never closed.", line);
    }
    line += static_cast<std::size_t>(std::count(text.begin(), text.begin() + end, '\n'));
    const std::size_t quotedEnd = end;
    while (end < text.size() && text[end] != '\n' && (text[end] != separator || separator == 0))
        ++end;
    std::string_view cell = trim(text.substr(0, end));
    if (isQuoted && cell.size() == quotedEnd)
        cell = trim(cell.substr(1, cell.size() - 2));
    text.remove_prefix(end < text.size() && text[end] != '\n' ? end + 1 : end);
    return cell;
}

std::span<const std::string_view> CsvCells::row(std::size_t index) const {
    return std::span(m_cells).subspan(m_rows[index].first, m_rows[index].count);
}

char findSeparator(std::string_view& text) {
    const std::string_view first = text.substr(0, text.find('\n'));
    if (toLower(first.substr(0, 4)) == "sep=" && first.size() > 4 && first.size() <= 6) {
        text.remove_prefix(first.size());
        return first[4];
    }
    constexpr std::size_t sampleBytes = 64U << 10U;
    std::vector<std::string_view> lines = splitLines(text.substr(text.size() - std::min(text.size(), sampleBytes)));
    std::erase_if(lines, [](std::string_view line) {
        return std::none_of(line.begin(), line.end(), isDigit) || line.starts_with('#');
    });
    if (lines.empty())
        lines = {first};
    const auto inMost = [&](const auto& has) { return 2 * std::ranges::count_if(lines, has) >= std::ssize(lines); };
    for (const char candidate : {'\t', ';', '|', ','}) {
        if (inMost([&](std::string_view line) { return hasOutsideQuotes(line, candidate); }))
            return candidate;
    }
    const auto isSpaced = [](std::string_view line) {
        line = trim(line);
        const bool couldBeGrouped = contains(line, "%") || contains(line, "$") || contains(line, "\u20AC");
        return hasOutsideQuotes(line, ' ') && !couldBeGrouped;
    };
    return inMost(isSpaced) ? ' ' : ',';
}

CommaReading judgeCommas(const CsvCells& cells) {
    bool hasPair = false;
    bool tellsOfDecimals = false;
    for (std::size_t index = 0; index < cells.rowCount(); ++index) {
        const auto row = cells.row(index);
        if (std::none_of(row.begin(), row.end(), isNumeric)) {
            const bool isHeader = index + 1 < cells.rowCount() && isNumeric(cells.row(index + 1).front());
            if (isHeader && row.size() > 1)
                return CommaReading::Columns;
            tellsOfDecimals = tellsOfDecimals || isHeader;
        } else if (row.size() == 1) {
            tellsOfDecimals = tellsOfDecimals || readCellNumber(row[0], DecimalMark::Comma);
        } else if (joinsAsDecimal(row)) {
            hasPair = true;
            const bool hasLeadingZero = row[1].size() > 1 && row[1].starts_with('0') && isDigit(row[1][1]);
            tellsOfDecimals = tellsOfDecimals || hasLeadingZero || row[0] == "-0";
        } else {
            return CommaReading::Columns;
        }
    }
    if (!hasPair)
        return CommaReading::Columns;
    return tellsOfDecimals ? CommaReading::Decimals : CommaReading::Either;
}

DecimalMark findDecimalMark(const CsvCells& cells, char separator) {
    struct Witness {
        std::string_view cell;
        std::size_t line = 0;
    };
    Witness forPoint;
    Witness forComma;
    Witness open;
    for (std::size_t index = 0; index < cells.rowCount(); ++index) {
        for (const std::string_view cell : cells.row(index)) {
            const bool hasComma = cell.find(',') != npos;
            if (!hasComma && (forPoint.line != 0 || cell.find('.') == npos))
                continue;
            const bool fitsPoint = readCellNumber(cell, DecimalMark::Point).has_value();
            const bool fitsComma = readCellNumber(cell, DecimalMark::Comma).has_value();
            Witness& witness = fitsPoint == fitsComma ? open : (fitsPoint ? forPoint : forComma);
            if ((fitsPoint || fitsComma) && witness.line == 0 && (&witness != &open || hasComma))
                witness = {cell, cells.lineOf(index)};
        }
    }
    if (forPoint.line != 0 && forComma.line != 0) {
        throw badInput("It has a decimal point in {} on line {}, but a decimal comma in {} on line {}.",
                       quote(forPoint.cell), forPoint.line, quote(forComma.cell), forComma.line);
    }
    if (forPoint.line != 0 || (forComma.line == 0 && open.line == 0))
        return DecimalMark::Point;
    // Spreadsheets write semicolons where the comma is taken for decimals.
    if (forComma.line != 0 || separator == ';' || separator == 0)
        return DecimalMark::Comma;
    throw badInput("It is ambiguous: the comma in {} on line {} could mark decimals or thousands. Say which, with "
                   "load(FILE, decimal=comma) or decimal=point.",
                   quote(open.cell), open.line);
}

} // namespace kp
