#pragma once

#include "core/data/files/cell_number.h"

#include <span>
#include <string>
#include <vector>

namespace kp {

/// The cells of a delimited text, trimmed and without their quotation marks. They point into the text.
/// Empty rows and lines that start with "# " are left out, and so are the empty cells at the end of a row.
class CsvCells {
public:
    /// A space as the separator stands for any run of them, and 0 for none. Throws Error for a quote left open.
    CsvCells(std::string_view text, char separator);

    std::size_t rowCount() const { return m_rows.size(); }
    std::span<const std::string_view> row(std::size_t index) const;
    std::size_t lineOf(std::size_t index) const { return m_rows[index].line; }

private:
    struct Row {
        std::size_t first = 0;
        std::size_t count = 0;
        std::size_t line = 0;
    };

    std::string_view takeCell(std::string_view& text, char separator, std::size_t& line) const;

    std::vector<std::string_view> m_cells;
    std::vector<Row> m_rows;
};

/// From the last lines, which are the least likely to be titles. Takes away a first line such as "sep=;".
char findSeparator(std::string_view& text);

/// Whether the cells, split at commas, could as well be one column of numbers with decimal commas: "1,5".
enum class CommaReading { Columns, Decimals, Either };
CommaReading judgeCommas(const CsvCells& cells);

/// Throws Error where the cells contradict each other, or where 1,234 could be either.
DecimalMark findDecimalMark(const CsvCells& cells, char separator);

} // namespace kp
