#include "core/data/files/csv_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/csv_cells.h"

#include <algorithm>
#include <map>

namespace kp {
namespace {

using Row = std::span<const std::string_view>;

std::string_view cellAt(Row row, std::size_t column) {
    return column < row.size() ? row[column] : std::string_view();
}

class TableReader {
public:
    TableReader(const CsvCells& cells, DecimalMark mark, const CsvOptions& options)
        : m_cells(cells), m_mark(mark), m_options(options), m_end(cells.rowCount()) {}

    StoredArray read() {
        findNumericColumns();
        findRows();
        if (m_options.columns.empty())
            takeAllColumns();
        else
            takeChosenColumns();

        StoredArray table{.shape = {m_end - m_first}, .record = {.size = 0}, .notes = m_notes};
        for (const std::size_t column : m_columns)
            table.record.append(std::string(cellAt(m_header, column)), Scalar::I64);
        auto records = std::make_shared<Bytes>(table.recordCount() * table.record.size);
        for (std::size_t lane = 0; lane < m_columns.size(); ++lane)
            readColumn(m_columns[lane], table.record.lanes[lane], table.record.size, *records);
        table.read = lazyRecords(table.record.size, [records] { return std::move(*records); });
        return table;
    }

private:
    bool isNumber(std::string_view cell) const { return readCellNumber(cell, m_mark).has_value(); }

    std::size_t numbersIn(std::size_t index) const {
        const Row row = m_cells.row(index);
        return std::ranges::count_if(m_columns, [&](std::size_t column) { return isNumber(cellAt(row, column)); });
    }

    /// Those with more numbers than words, among the last rows that have any number.
    void findNumericColumns() {
        constexpr std::size_t sampleRows = 200;
        std::vector<int> balance;
        std::vector<bool> hasNumber;
        for (std::size_t index = m_end, seen = 0; index-- > 0 && seen < sampleRows;) {
            const Row row = m_cells.row(index);
            if (std::ranges::none_of(row, [&](std::string_view cell) { return isNumber(cell); })) {
                if (seen > 0 && row.size() > 1)
                    break; // The header: what stands above it is no data.
                continue;
            }
            ++seen;
            balance.resize(std::max(balance.size(), row.size()));
            hasNumber.resize(balance.size());
            for (std::size_t column = 0; column < row.size(); ++column) {
                const bool isNumeric = isNumber(row[column]);
                hasNumber[column] = hasNumber[column] || isNumeric;
                balance[column] += isNumeric ? 1 : (row[column].empty() ? 0 : -1);
            }
        }
        for (std::size_t column = 0; column < balance.size(); ++column) {
            if (hasNumber[column] && balance[column] >= 0)
                m_columns.push_back(column);
        }
        m_width = balance.size();
        if (m_columns.empty())
            throw badInput("It has no column of numbers.");
    }

    /// As pandas heads a table without names: ",0,1,2".
    bool isNumberedHeader(std::size_t index) const {
        const Row row = m_cells.row(index);
        for (std::size_t column = 1; column < row.size(); ++column) {
            if (row[column] != std::to_string(column - 1))
                return false;
        }
        return row.size() > 1 && row.front().empty() && index + 1 < m_end && m_cells.row(index + 1).front() == "0";
    }

    void findRows() {
        while (numbersIn(m_end - 1) == 0 && !isErrorValue(m_cells.row(m_end - 1)))
            --m_end;
        const std::string label = toLower(m_cells.row(m_end - 1).front());
        if (m_end > 1 && (label.starts_with("total") || label == "sum" || label == "mean" || label == "average"))
            --m_end;
        if (m_end < m_cells.rowCount())
            m_notes.push_back(fmt::format("Everything from line {} on is taken for a footer.", m_cells.lineOf(m_end)));

        // A title may hold a number, such as a year, so the data starts after the last header before a full row.
        for (std::size_t index = 0; index < m_end; ++index) {
            const std::size_t numbers = numbersIn(index);
            if (isNumberedHeader(index) || (numbers == 0 && !isErrorValue(m_cells.row(index))))
                m_first = index + 1;
            else if (numbers == m_columns.size())
                break;
        }
        if (m_first >= m_end)
            throw badInput("It has no row of numbers.");
        for (std::size_t index = m_first; index-- > 0 && m_header.size() <= m_columns.back();) {
            if (m_cells.row(index).size() > m_columns.back())
                m_header = m_cells.row(index);
        }
    }

    /// Such as #DIV/0!, which stands where a number should.
    static bool isErrorValue(Row row) {
        return std::ranges::any_of(row, [](std::string_view cell) {
            return cell == "#N/A" || (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
        });
    }

    /// Row numbers under an empty header, as pandas and R write them.
    bool isRowNumbers(std::size_t column) const {
        if (m_columns.size() < 2 || m_header.size() < 2 || !m_header[column].empty())
            return false;
        const auto start = parseUnsigned(m_cells.row(m_first).front());
        for (std::size_t index = m_first; start && index < m_end; ++index) {
            if (parseUnsigned(m_cells.row(index).front()) != *start + index - m_first)
                return false;
        }
        return start && *start <= 1;
    }

    void takeAllColumns() {
        if (m_columns.front() == 0 && isRowNumbers(0)) {
            m_columns.erase(m_columns.begin());
            m_notes.emplace_back("The first column only numbers the rows, and is left out.");
        }
        for (std::size_t index = m_first; index < m_end; ++index) {
            if (m_cells.row(index).size() > m_width && isNumber(m_cells.row(index).back()))
                throw badInput("Line {} has {}, but the last lines have {}.", m_cells.lineOf(index),
                               counted(m_cells.row(index).size(), "cell"), m_width);
        }
        const Row first = m_cells.row(m_first);
        for (std::size_t column = 0; column < first.size(); ++column) {
            if (!isNumber(first[column]) && !first[column].empty() && !std::ranges::binary_search(m_columns, column))
                m_notes.push_back(fmt::format("{} holds text, and is left out.", describeColumn(column)));
        }
    }

    void takeChosenColumns() {
        m_columns.clear();
        for (const std::string& wanted : m_options.columns) {
            const auto named = std::find(m_header.begin(), m_header.end(), wanted);
            const auto column = named != m_header.end() ? std::optional<std::uint64_t>(named - m_header.begin())
                                                        : parseUnsigned(wanted);
            if (!column || *column >= std::max(m_width, m_header.size())) {
                throw badInput("It has no column {}. Its columns are {}.", quote(wanted),
                               m_header.empty() ? fmt::format("0 to {}", m_width - 1)
                                                : fmt::format("{}", fmt::join(m_header, ", ")));
            }
            m_columns.push_back(*column);
        }
    }

    std::string describeColumn(std::size_t column) const {
        const std::string_view name = cellAt(m_header, column);
        return name.empty() ? fmt::format("Column {}", column + 1) : fmt::format("Column {}", quote(name));
    }

    Number numberAt(std::size_t index, std::size_t column) const {
        const std::string_view cell = cellAt(m_cells.row(index), column);
        if (const auto value = cell.empty() ? m_options.empty : readCellNumber(cell, m_mark))
            return *value;
        if (cell.empty()) {
            throw badInput("{} is empty on line {}. Fill it in, or say what it stands for: load(FILE, empty=0).",
                           describeColumn(column), m_cells.lineOf(index));
        }
        throw badInput("{} has {} on line {}, which is not a number.", describeColumn(column), quote(cell),
                       m_cells.lineOf(index));
    }

    /// Integers stay exact, so the lane becomes a double only once a cell needs that.
    void readColumn(std::size_t column, Lane& lane, std::uint64_t stride, Bytes& records) const {
        std::vector<Number> values;
        values.reserve(m_end - m_first);
        bool hasNegative = false;
        for (std::size_t index = m_first; index < m_end; ++index) {
            const Number& value = values.emplace_back(numberAt(index, column));
            hasNegative = hasNegative || value.toDouble() < 0;
            if (!value.isInteger())
                lane.scalar = Scalar::F64;
            else if (value.toWhole() > INT64_MAX && lane.scalar == Scalar::I64)
                lane.scalar = Scalar::U64;
        }
        if (lane.scalar == Scalar::U64 && hasNegative)
            lane.scalar = Scalar::F64;
        for (std::size_t index = 0; index < values.size(); ++index)
            storeScalar(lane.scalar, values[index], &records[index * stride + lane.offset]);
    }

    const CsvCells& m_cells;
    DecimalMark m_mark;
    const CsvOptions& m_options;
    std::vector<std::size_t> m_columns;
    std::size_t m_width = 0;
    Row m_header;
    std::size_t m_first = 0;
    std::size_t m_end;
    std::vector<std::string> m_notes;
};

bool areCommasDecimal(const CsvCells& cells, const CsvOptions& options) {
    const CommaReading reading = judgeCommas(cells);
    if (reading == CommaReading::Columns || options.decimal == DecimalMark::Point)
        return false;
    if (reading == CommaReading::Decimals || options.decimal == DecimalMark::Comma)
        return true;
    if (options.wantsIntegers)
        return false;
    const std::size_t last = cells.rowCount() - 1;
    throw badInput("It is ambiguous: '{}' on line {} could be two numbers, or one with a decimal comma. Say which, "
                   "with load(FILE, decimal=point) or decimal=comma.",
                   fmt::join(cells.row(last), ","), cells.lineOf(last));
}

} // namespace

StoredArray readCsv(std::string_view text, const CsvOptions& options) {
    char separator = findSeparator(text);
    separator = options.separator.value_or(separator);
    CsvCells cells(text, separator);
    if (separator == ',' && !options.separator && areCommasDecimal(cells, options)) {
        separator = 0;
        cells = CsvCells(text, separator);
    }
    return TableReader(cells, options.decimal ? *options.decimal : findDecimalMark(cells, separator), options).read();
}

} // namespace kp
