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

/// Whether two cells, with the comma between them, are one number.
bool joinAsNumber(std::span<const std::string_view> row, DecimalMark mark) {
    return row.size() == 2 && !row[0].empty() && !row[1].empty() &&
           row[0].data() + row[0].size() + 1 == row[1].data() &&
           readCellNumber({row[0].data(), row[0].size() + 1 + row[1].size()}, mark);
}

/// "1,5 2,5", where the commas are no separators.
bool hasSpacedDecimals(std::string_view line) {
    line = trim(line);
    const std::size_t space = line.find(' ');
    const auto isDecimal = [](std::string_view word) {
        return !word.empty() && isDigit(word.back()) && readCellNumber(word, DecimalMark::Comma);
    };
    const std::string_view last = line.substr(line.rfind(' ') + 1);
    return space != npos && contains(line.substr(0, space), ",") && contains(last, ",") &&
           isDecimal(line.substr(0, space)) && isDecimal(last);
}

} // namespace

CsvCells::CsvCells(std::string_view text, char separator) {
    for (std::size_t line = 1; !text.empty(); ++line) {
        const std::string_view whole = text.substr(0, text.find('\n'));
        if (whole.starts_with("# ")) {
            m_heading = m_cells.empty() ? whole.substr(2) : m_heading;
            text.remove_prefix(std::min(whole.size() + 1, text.size()));
            continue;
        }
        Row row{.first = static_cast<std::uint32_t>(m_cells.size()), .line = static_cast<std::uint32_t>(line)};
        while (!text.empty() && text.front() != '\n')
            m_cells.push_back(takeCell(text, separator, line));
        text.remove_prefix(text.empty() ? 0 : 1);
        while (m_cells.size() > row.first && m_cells.back().empty())
            m_cells.pop_back();
        row.count = static_cast<std::uint32_t>(m_cells.size() - row.first);
        if (row.count == 0 && separator != ' ' && whole.find(separator) != npos)
            row.spelling = EmptyLine::Separators;
        else if (row.count == 0 && contains(whole, "\""))
            row.spelling = EmptyLine::Quotes;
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
            return candidate == ',' && inMost(hasSpacedDecimals) ? ' ' : candidate;
    }
    const auto isSpaced = [](std::string_view line) {
        line = trim(line);
        const bool couldBeGrouped = contains(line, "%") || contains(line, "$") || contains(line, "\u20AC");
        return hasOutsideQuotes(line, ' ') && !couldBeGrouped;
    };
    return inMost(isSpaced) ? ' ' : ',';
}

CommaReadings judgeCommas(const CsvCells& cells) {
    CommaReadings readings{npos, true, true, true};
    bool isUnderNames = false;
    for (std::size_t index = 0; index < cells.rowCount(); ++index) {
        const auto row = cells.row(index);
        if (std::ranges::none_of(row, isCellNumber)) {
            isUnderNames = row.empty() ? isUnderNames : row.size() > 1;
        } else if (isUnderNames || (row.size() > 1 && !joinAsNumber(row, DecimalMark::Comma) &&
                                    !joinAsNumber(row, DecimalMark::Point))) {
            return {};
        } else if (row.size() == 1) {
            readings.asColumns = false;
            readings.asDecimals = readings.asDecimals && readCellNumber(row[0], DecimalMark::Comma);
        } else {
            readings.firstPair = std::min(readings.firstPair, index);
            readings.asDecimals = readings.asDecimals && joinAsNumber(row, DecimalMark::Comma);
            readings.asThousands = readings.asThousands && joinAsNumber(row, DecimalMark::Point);
            const bool hasLeadingZero = row[1].size() > 1 && row[1].starts_with('0') && isDigit(row[1][1]);
            readings.asColumns = readings.asColumns && !hasLeadingZero && row[0] != "-0";
        }
    }
    return readings.firstPair != npos && (readings.asDecimals || readings.asThousands) ? readings : CommaReadings();
}

DecimalMark findDecimalMark(const CsvCells& cells, char separator, std::vector<std::string>& notes) {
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
            if ((fitsPoint || fitsComma) && witness.line == 0 && (&witness != &open || hasComma || separator == ';'))
                witness = {cell, cells.lineOf(index)};
        }
    }
    if (forPoint.line != 0 && forComma.line != 0) {
        throw badInput("It has a decimal point in {} on line {}, but a decimal comma in {} on line {}.",
                       quote(forPoint.cell), forPoint.line, quote(forComma.cell), forComma.line);
    }
    if (forPoint.line != 0 || forComma.line != 0 || open.line == 0)
        return forComma.line != 0 ? DecimalMark::Comma : DecimalMark::Point;
    const bool isComma = contains(open.cell, ",");
    if (separator != ';') {
        throw badInput("It is ambiguous: the comma in {} on line {} could mark decimals or thousands. Say which, with "
                       "load(FILE, decimal=comma) or decimal=point.",
                       quote(open.cell), open.line);
    }
    notes.push_back(fmt::format(
        "The {} in {} on line {} is taken to mark decimals. If it marks thousands, write load(FILE, decimal={}).",
        isComma ? "comma" : "point", quote(open.cell), open.line, isComma ? "point" : "comma"));
    return isComma ? DecimalMark::Comma : DecimalMark::Point;
}

} // namespace kp
