#include "core/data/files/csv_reader.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/data/files/csv_rows.h"

#include <algorithm>

namespace kp {
namespace {

std::string_view cellAt(CsvRow row, std::size_t column) {
    return column < row.size() ? row[column] : std::string_view();
}

/// A number, even at the end of a list that Python printed.
bool makesColumnNumeric(std::string_view cell) {
    const bool opens = cell.starts_with('[') || cell.starts_with('(') || cell.starts_with('{');
    const bool closes = cell.ends_with(']') || cell.ends_with(')') || cell.ends_with('}');
    return isCellNumber(cell) || (opens != closes && resemblesNumber(cell));
}

class TableReader {
public:
    TableReader(const CsvCells& cells, DecimalMark mark, const CsvOptions& options, std::vector<std::string> notes)
        : m_cells(cells), m_mark(mark), m_options(options), m_notes(std::move(notes)),
          m_rows(findRows(cells, options, m_notes)) {}

    /// `heading` is a comment that may name the columns.
    StoredArray read(CsvRow heading) {
        const CsvRow header = m_rows.header.empty() && heading.size() == m_rows.width ? heading : m_rows.header;
        m_names.assign(header.begin(), header.end());
        if (header.size() > 1 && header.size() + 1 == m_rows.width && numbersItsRows())
            m_names.emplace(m_names.begin());
        m_names.resize(std::max(m_names.size(), m_rows.width));
        const std::vector<std::size_t> columns = m_options.columns.empty() ? numericColumns() : chosenColumns();

        StoredArray table{.shape = {m_rows.data.size()}, .record = {.size = 0}, .notes = m_notes};
        for (const std::size_t column : columns)
            table.record.append(std::string(m_names[column]), Scalar::I64);
        auto records = std::make_shared<Bytes>(table.recordCount() * table.record.size);
        for (std::size_t lane = 0; lane < columns.size(); ++lane)
            readColumn(columns[lane], table.record.lanes[lane], table.record.size, *records);
        table.read = lazyRecords(table.record.size, [records] { return std::move(*records); });
        return table;
    }

private:
    template <typename Test>
    bool anyCellIn(std::size_t column, const Test& test) const {
        return std::ranges::any_of(m_rows.data,
                                   [&](std::size_t row) { return test(cellAt(m_cells.row(row), column)); });
    }

    bool numbersItsRows() const {
        std::uint64_t next = cellAt(m_cells.row(m_rows.data.front()), 0) == "0" ? 0 : 1;
        return !anyCellIn(0, [&](std::string_view cell) { return parseUnsigned(cell) != next++; });
    }

    /// pandas and R write their row labels first, under no name.
    std::size_t countLabelColumns() const {
        const auto named = std::ranges::find_if(
            m_names, [](std::string_view name) { return !name.empty() && !name.starts_with("Unnamed: "); });
        return named == m_names.end() ? 0 : static_cast<std::size_t>(named - m_names.begin());
    }

    /// A single number makes a column one of numbers, so that a word in it is an error and not a reason to drop it.
    std::vector<std::size_t> numericColumns() {
        std::vector<std::size_t> columns;
        const std::size_t labels = countLabelColumns();
        for (std::size_t column = 0; column < m_names.size(); ++column) {
            const auto leaveOut = [&](std::string_view reason) {
                m_notes.push_back(fmt::format("{} {}, and is left out.", describeColumn(column), reason));
            };
            const auto isText = [](std::string_view cell) { return !cell.empty() && !isMissingValue(cell); };
            if (m_names[column].empty() && !anyCellIn(column, [](std::string_view cell) { return !cell.empty(); }))
                leaveOut("is empty");
            else if (!anyCellIn(column, makesColumnNumeric) && anyCellIn(column, isText))
                leaveOut("holds text");
            else if (column < labels)
                leaveOut("has no name, so it is taken for the labels of the rows");
            else
                columns.push_back(column);
        }
        if (columns.empty())
            throw badInput("It has no column of numbers.");
        if (columns.size() > 1 && columns.front() == 0 && !m_names[0].empty() && m_rows.data.size() > 1 &&
            numbersItsRows())
            m_notes.push_back(fmt::format(
                "{} numbers the rows, and is read as data. To leave it out, choose the others with columns=(...).",
                describeColumn(0)));
        if (columns.size() > limits::tableBytes / m_rows.data.size())
            throw badInput("Its {} and {} have more than the limit of {}.", counted(m_rows.data.size(), "row"),
                           counted(columns.size(), "column"), counted(limits::tableBytes, "cell"));
        return columns;
    }

    std::vector<std::size_t> chosenColumns() const {
        std::vector<std::size_t> columns;
        for (const std::string& wanted : m_options.columns) {
            const std::optional<std::uint64_t> named = findField(m_names, wanted);
            const auto column = named ? named : parseUnsigned(wanted);
            if (!column || *column >= m_names.size()) {
                throw badInput("It has no column {}. Its columns are {}.", quote(wanted),
                               m_rows.header.empty() ? fmt::format("0 to {}", m_names.size() - 1)
                                                     : fmt::format("{}", fmt::join(m_names, ", ")));
            }
            columns.push_back(*column);
        }
        return columns;
    }

    std::string describeColumn(std::size_t column) const {
        return m_names[column].empty() ? fmt::format("Column {}", column + 1) : "Column " + quote(m_names[column]);
    }

    Number numberAt(std::size_t row, std::size_t column) const {
        const std::string_view cell = cellAt(m_cells.row(row), column);
        if (const auto value = readCellNumber(cell, m_mark))
            return *value;
        const bool isMissing = cell.empty() || isMissingValue(cell);
        if (isMissing && m_options.empty)
            return *m_options.empty;
        const std::size_t line = m_cells.lineOf(row);
        throw badInput(
            "{} {} on line {}{}. {}, or choose the columns with columns=(...).{}", describeColumn(column),
            cell.empty() ? "is empty" : "has " + quote(cell), line, cell.empty() ? "" : ", which is not a number",
            isMissing ? "Say what it stands for with load(FILE, empty=0)" : "Correct it",
            row == m_rows.data.front() ? fmt::format(" If that line is a title or the header, add skip={}.", line)
                                       : "");
    }

    /// Integers stay exact, so the lane becomes a double only once a cell needs that.
    void readColumn(std::size_t column, Lane& lane, std::uint64_t stride, Bytes& records) const {
        std::vector<Number> values;
        values.reserve(m_rows.data.size());
        bool hasNegative = false;
        for (const std::size_t row : m_rows.data) {
            const Number& value = values.emplace_back(numberAt(row, column));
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
    std::vector<std::string> m_notes;
    CsvRows m_rows;
    std::vector<std::string_view> m_names; ///< One for each column.
};

bool areCommasInNumbers(const CsvCells& cells, const CsvOptions& options, std::vector<std::string>& notes) {
    const CommaReadings can = judgeCommas(cells);
    if (options.decimal)
        return options.decimal == DecimalMark::Comma ? can.asDecimals : can.asThousands && !can.asColumns;
    if (!can.asThousands && (!can.asDecimals || (can.asColumns && options.wantsIntegers)))
        return false;
    const std::string example =
        fmt::format("'{}' on line {}", fmt::join(cells.row(can.firstPair), ","), cells.lineOf(can.firstPair));
    if (can.asColumns) {
        throw badInput("It is ambiguous: {} could be two numbers, or one with {}. Say which, with load(FILE, "
                       "decimal=point) for two{}{}.",
                       example, can.asDecimals ? "a decimal comma" : "grouped thousands",
                       can.asDecimals ? ", or decimal=comma for one" : "",
                       can.asThousands ? ". For thousands, write separator=\";\", decimal=point" : "");
    }
    notes.push_back(fmt::format("{} is taken for one number. For two, write load(FILE, separator=\",\").", example));
    return true;
}

} // namespace

StoredArray readCsv(std::string_view text, const CsvOptions& options) {
    char separator = findSeparator(text);
    separator = options.separator.value_or(separator);
    CsvCells cells(text, separator);
    std::vector<std::string> notes;
    if (separator == ',' && !options.separator && areCommasInNumbers(cells, options, notes)) {
        separator = 0;
        cells = CsvCells(text, separator);
    }
    const DecimalMark mark = options.decimal ? *options.decimal : findDecimalMark(cells, separator, notes);
    const CsvCells heading(contains(cells.heading(), "\"") ? "" : cells.heading(), separator);
    return TableReader(cells, mark, options, std::move(notes)).read(heading.rowCount() > 0 ? heading.row(0) : CsvRow());
}

} // namespace kp
