#pragma once

#include "core/base/error.h"
#include "core/report/table.h"

#include <nlohmann/json.hpp>

#include <functional>
#include <span>

namespace kp::cli {

using Json = nlohmann::ordered_json;

enum class ExitStatus { Done = 0, KernelAtFault = 1, BadInput = 2, Missing = 3, Interrupted = 130 };

/// What a command prints: text for people as it goes, or one JSON object at the end.
class Report {
public:
    /// Long output is written in pieces of about this size.
    static constexpr std::size_t batchBytes = 64U << 10U;

    explicit Report(bool isJson) : m_isJson(isJson) {}

    bool isJson() const { return m_isJson; }
    Json& operator[](const char* field) { return m_fields[field]; }

    /// A result, for standard output; nothing with --json.
    void print(std::string_view line) const;
    /// A message, for standard error, with --json too.
    static void tell(std::string_view line);

    /// Writes a list of the JSON object now, rather than hold it. `appendItem` adds the text of one value.
    void streamList(const char* field, std::size_t count,
                    const std::function<void(std::size_t index, std::string& text)>& appendItem);

    void fail(ExitStatus status, std::string message);
    void fail(const Error& error);

    /// Prints the error and the object, and gives the exit status.
    int finish();

private:
    bool m_isJson;
    bool m_hasOpenedObject = false;
    Json m_fields = {{"ok", true}};
    ExitStatus m_status = ExitStatus::Done;
};

/// With a space for each line end and tab, and '?' for each other control character and byte that is not UTF-8.
std::string singleLine(std::string_view text);
void appendJsonString(std::string_view value, std::string& text);

/// Sets cells in columns. A column whose letter in `alignments` is 'r' is aligned to the right.
class TableLayout {
public:
    explicit TableLayout(std::string_view alignments) : m_alignments(alignments) {}

    /// Every row is fitted before the first is laid out.
    void fit(std::span<const std::string> row);
    std::string line(std::span<const std::string> row) const;

private:
    std::string m_alignments;
    std::vector<std::size_t> m_widths;
};

std::string formatTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignments = {});

inline std::string formatTable(ReportTable table) {
    TableRow titles;
    std::string alignments;
    for (const TableColumn& column : table.columns) {
        titles.push_back(column.title);
        alignments += column.isNumber ? 'r' : 'l';
    }
    table.rows.insert(table.rows.begin(), std::move(titles));
    return formatTable(table.rows, alignments);
}

} // namespace kp::cli
