#pragma once

#include "core/data/files/cell_number.h"
#include "core/data/files/stored_array.h"

namespace kp {

/// What cannot always be told from the text.
struct CsvOptions {
    std::optional<DecimalMark> decimal;
    std::optional<char> separator;
    std::optional<Number> empty;      ///< What an empty cell stands for. Without it, one is an error.
    std::vector<std::string> columns; ///< By header, or by number from 0. Without any, all that hold numbers.
    bool wantsIntegers = false;       ///< Then "1,5" is two numbers, since it could not be one.
};

/// Reads a table as a spreadsheet saves it, with a record for each row and a lane for each column. Titles, the
/// header, columns of labels and footnotes are passed over. Throws Error, naming the line.
StoredArray readCsv(std::string_view text, const CsvOptions& options);

} // namespace kp
