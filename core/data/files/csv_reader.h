#pragma once

#include "core/data/files/cell_number.h"
#include "core/data/files/stored_array.h"

namespace kp {

/// What cannot always be told from the text.
struct CsvOptions {
    std::optional<DecimalMark> decimal;
    std::optional<char> separator;
    std::optional<Number> empty;      ///< What an empty cell or NA stands for. Without it, one is an error.
    std::vector<std::string> columns; ///< By header, or by number from 0. Without any, all that hold numbers.
    std::optional<std::size_t> skip;  ///< The lines above the data, of which the last is the header.
    bool skipsEmptyRows = false;
    bool wantsIntegers = false; ///< Then "1,5" is two numbers, since it could not be one.
};

/// Reads a table as a spreadsheet saves it, with a record for each row and a lane for each column. Whatever but the
/// header is passed over gets a note. Throws Error, naming the line.
StoredArray readCsv(std::string_view text, const CsvOptions& options);

} // namespace kp
