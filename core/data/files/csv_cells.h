#pragma once

#include "core/data/files/cell_number.h"

#include <span>
#include <string>
#include <vector>

namespace kp {

/// How a line without any value was written.
enum class EmptyLine : std::uint8_t {
    Blank,
    Separators, ///< As a spreadsheet writes an empty row, and pandas one of missing values.
    Quotes,     ///< As pandas writes a missing value in a single column.
};

/// The cells of a delimited text, trimmed and without their quotation marks. They point into the text.
/// Lines that start with "# " are left out, and so are the empty cells at the end of a row.
class CsvCells {
public:
    /// A space as the separator stands for any run of them, and 0 for none. Throws Error for a quote left open.
    CsvCells(std::string_view text, char separator);

    std::size_t rowCount() const { return m_rows.size(); }
    std::span<const std::string_view> row(std::size_t index) const;
    std::size_t lineOf(std::size_t index) const { return m_rows[index].line; }

    EmptyLine spellingOf(std::size_t emptyRow) const { return m_rows[emptyRow].spelling; }
    /// The last comment before the first value, which is where NumPy puts a header.
    std::string_view heading() const { return m_heading; }

private:
    struct Row {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        std::uint32_t line = 0;
        EmptyLine spelling = EmptyLine::Blank;
    };

    std::string_view takeCell(std::string_view& text, char separator, std::size_t& line) const;

    std::vector<std::string_view> m_cells;
    std::vector<Row> m_rows;
    std::string_view m_heading;
};

/// From the last lines, which are the least likely to be titles. Takes away a first line such as "sep=;".
char findSeparator(std::string_view& text);

/// What the cells, split at commas, could be: "1,5" on each line may as well be one column.
struct CommaReadings {
    std::size_t firstPair = 0; ///< The row that the message shows.
    bool asColumns = true;
    bool asDecimals = false;
    bool asThousands = false;
};
CommaReadings judgeCommas(const CsvCells& cells);

/// Throws Error where the cells contradict each other, or where 1,234 could be either. Between semicolons, that gets
/// a note instead.
DecimalMark findDecimalMark(const CsvCells& cells, char separator, std::vector<std::string>& notes);

} // namespace kp
