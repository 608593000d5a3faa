#pragma once

#include "core/data/files/csv_cells.h"
#include "core/data/files/csv_reader.h"

namespace kp {

using CsvRow = std::span<const std::string_view>;

/// Which rows of a table are what.
struct CsvRows {
    CsvRow header;
    std::vector<std::size_t> data; ///< Never empty.
    std::size_t width = 0;         ///< Of the widest of them.
};

/// Notes what it leaves out. Throws Error where a row may or may not be data, naming the option that settles it.
CsvRows findRows(const CsvCells& cells, const CsvOptions& options, std::vector<std::string>& notes);

} // namespace kp
