#include "core/data/files/csv_rows.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

bool couldBeData(CsvRow row) {
    const auto isValue = [](std::string_view cell) { return isCellNumber(cell) || isMissingValue(cell); };
    const auto isNoName = [](std::string_view cell) { return cell.empty() || resemblesNumber(cell); };
    return std::ranges::any_of(row, isValue) || (!row.empty() && std::ranges::all_of(row, isNoName));
}

/// The first of cells that count up in plain digits.
std::optional<std::uint64_t> startOfCount(CsvRow cells) {
    const auto start = cells.empty() ? std::nullopt : parseUnsigned(cells.front());
    for (std::size_t index = 1; start && index < cells.size(); ++index) {
        if (parseUnsigned(cells[index]) != *start + index)
            return std::nullopt;
    }
    return start;
}

class RowFinder {
public:
    RowFinder(const CsvCells& cells, const CsvOptions& options, std::vector<std::string>& notes)
        : m_cells(cells), m_options(options), m_notes(notes), m_end(cells.rowCount()) {}

    CsvRows find() {
        if (m_options.skip)
            skipLines(*m_options.skip);
        findEnd();
        if (!m_options.skip)
            findStart();
        if (m_first >= m_end)
            throw badInput("It has no row of numbers.");
        for (std::size_t index = m_first; index < m_end; ++index)
            m_rows.width = std::max(m_rows.width, m_cells.row(index).size());
        takeData();
        if (!m_options.skip && m_rows.header.empty())
            questionFirstRow();
        return std::move(m_rows);
    }

private:
    void skipLines(std::size_t lines) {
        for (; m_first < m_end && m_cells.lineOf(m_first) <= lines; ++m_first)
            m_rows.header = m_cells.row(m_first).empty() ? m_rows.header : m_cells.row(m_first);
    }

    void findEnd() {
        while (m_end > m_first && !couldBeData(m_cells.row(m_end - 1)))
            --m_end;
        if (m_end == m_first)
            throw badInput("It has no column of numbers.");
        const std::string label = toLower(m_cells.row(m_end - 1).front());
        if (m_end > m_first + 1 && (label.starts_with("total") || isAmong(label, {"sum", "mean", "average"})))
            --m_end;
        std::size_t footer = m_end;
        while (footer < m_cells.rowCount() && m_cells.row(footer).empty())
            ++footer;
        if (footer < m_cells.rowCount()) {
            m_notes.push_back(fmt::format("Everything from line {} on is taken for a footer.", m_cells.lineOf(footer)));
            while (m_end > m_first && m_cells.row(m_end - 1).empty())
                --m_end;
            return;
        }
        for (std::size_t index = m_end; index < footer; ++index)
            m_end = m_cells.spellingOf(index) == EmptyLine::Blank ? m_end : index + 1;
    }

    /// A title may hold a number, such as a year, so the header is sought down to the first row that is full of them.
    std::size_t findFullRow() const {
        constexpr std::size_t sampleRows = 200;
        const auto numbersIn = [&](std::size_t index) {
            return std::ranges::count_if(m_cells.row(index), isCellNumber);
        };
        std::ptrdiff_t most = 0;
        for (std::size_t index = m_end - std::min(m_end, sampleRows); index < m_end; ++index)
            most = std::max(most, numbersIn(index));
        std::size_t full = 0;
        while (full < m_end && numbersIn(full) < std::max<std::ptrdiff_t>(most, 1))
            ++full;
        if (full == m_end)
            throw badInput("It has no column of numbers.");
        return full;
    }

    /// As pandas heads a table without names, ",0,1,2", or one with a label for each row: ",2019,2020".
    bool isNumberedHeader(std::size_t index) const {
        const CsvRow row = m_cells.row(index);
        if (row.size() < 2 || !row.front().empty() || index + 1 >= m_end || m_cells.row(index + 1).empty())
            return false;
        const std::string_view below = m_cells.row(index + 1).front();
        return !below.empty() &&
               (startOfCount(row.subspan(1)) == 0U || (!isCellNumber(below) && !isMissingValue(below)));
    }

    void findStart() {
        const std::size_t full = findFullRow();
        const CsvRow numbers = m_cells.row(full);
        const auto last =
            static_cast<std::size_t>(numbers.rend() - std::find_if(numbers.rbegin(), numbers.rend(), isCellNumber)) - 1;
        std::optional<std::size_t> header;
        for (std::size_t index = 0; index <= full; ++index) {
            const CsvRow row = m_cells.row(index);
            // R writes no cell above its row numbers, and nor does pandas when it prints.
            const bool lacksCorner =
                row.size() > 1 && row.size() + 1 == numbers.size() && isAmong(numbers.front(), {"0", "1"}) && !header;
            if (couldBeData(row) ? !header && isNumberedHeader(index)
                                 : (row.size() > last && !row[last].empty()) || lacksCorner)
                header = index;
        }
        m_rows.header = header ? m_cells.row(*header) : CsvRow();
        m_first = header ? *header + 1 : 0;
        for (std::size_t index = 0; !header && !couldBeData(m_cells.row(index)); ++index)
            m_first = m_cells.row(index).empty() ? m_first : index + 1;
        for (std::size_t index = header.value_or(m_first); index-- > 0;) {
            if (m_cells.row(index).empty())
                continue;
            m_notes.push_back(
                fmt::format("Everything down to line {} is taken for a title{}.", m_cells.lineOf(index),
                            header ? fmt::format(", and line {} for the header", m_cells.lineOf(*header)) : ""));
            break;
        }
    }

    void takeData() {
        std::size_t firstFilled = m_first;
        std::size_t endFilled = m_end;
        while (firstFilled < m_end && m_cells.row(firstFilled).empty())
            ++firstFilled;
        while (endFilled > firstFilled && m_cells.row(endFilled - 1).empty())
            --endFilled;
        std::vector<std::size_t> doubtful;
        for (std::size_t index = m_first; index < m_end; ++index) {
            if (!m_cells.row(index).empty()) {
                m_rows.data.push_back(index);
                continue;
            }
            // Only in a single column can a blank line be a row.
            const EmptyLine spelling = m_cells.spellingOf(index);
            const bool isSpacing =
                spelling == EmptyLine::Blank && (m_rows.width > 1 || (m_first == 0 && index < firstFilled));
            if (m_options.skipsEmptyRows || isSpacing)
                continue;
            if (!m_options.empty && (spelling == EmptyLine::Quotes || (index > firstFilled && index < endFilled))) {
                throw badInput("Line {} is empty, and could be a row of missing values. Keep it with load(FILE, "
                               "empty=nan) or another value, or leave it out with empty_rows=skip.",
                               m_cells.lineOf(index));
            }
            doubtful.push_back(m_cells.lineOf(index));
            if (m_options.empty)
                m_rows.data.push_back(index);
        }
        if (firstFilled == m_end)
            throw badInput("It has no row of numbers.");
        if (!doubtful.empty()) {
            m_notes.push_back(fmt::format(
                "It has {}, {}on line {}. {}", counted(doubtful.size(), "empty row"),
                doubtful.size() > 1 ? "the first " : "", doubtful.front(),
                m_options.empty ? "Such a row is filled in, unless you add empty_rows=skip."
                                : "Such a row is left out, unless you give a value: load(FILE, empty=nan)."));
        }
    }

    /// pandas heads unnamed columns with 0, 1, 2, and people head them with years.
    void questionFirstRow() {
        constexpr std::uint64_t earliestYear = 1900;
        constexpr std::uint64_t latestYear = 2100;
        if (m_rows.data.size() < 2)
            return;
        CsvRow first = m_cells.row(m_rows.data[0]);

        first = first.size() > 2 && !isCellNumber(first.front()) ? first.subspan(1) : first;
        const auto start = startOfCount(first);
        if (!start || (*start > 0 && (first.size() == 1 || *start < earliestYear || *start > latestYear)))
            return;
        const auto hasPoint = [](std::string_view cell) {
            return cell.find_first_of(".,eE") != npos && isCellNumber(cell);
        };
        const auto hasFraction = [&](std::size_t index) { return std::ranges::any_of(m_cells.row(index), hasPoint); };
        const auto rest = std::span(m_rows.data).subspan(1);
        const std::size_t line = m_cells.lineOf(m_rows.data[0]);
        const std::string choice =
            fmt::format("Say which, with load(FILE, skip={}) for a header or skip={} for data.", line, line - 1);
        if (first.size() > 1 && std::ranges::any_of(rest, hasFraction))
            throw badInput("It is ambiguous: line {} could be data, or a header that numbers the columns. {}", line,
                           choice);
        m_notes.push_back(
            fmt::format("Line {} is taken for data, but could be a header that numbers the columns. {}", line, choice));
    }

    const CsvCells& m_cells;
    const CsvOptions& m_options;
    std::vector<std::string>& m_notes;
    CsvRows m_rows;
    std::size_t m_first = 0;
    std::size_t m_end;
};

} // namespace

CsvRows findRows(const CsvCells& cells, const CsvOptions& options, std::vector<std::string>& notes) {
    return RowFinder(cells, options, notes).find();
}

} // namespace kp
