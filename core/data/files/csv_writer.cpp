#include "core/data/files/csv_writer.h"

#include "core/base/text.h"

#include <charconv>
#include <cmath>

namespace kp {

std::string csvCell(std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool isNumber = error == std::errc() && end == text.data() + text.size() && std::isfinite(number);
    const auto startsFormula = [](std::string_view rest) {
        return !rest.empty() && contains("=+-@\t\r\n", rest.substr(0, 1));
    };
    std::string cell(!isNumber && (startsFormula(text) || startsFormula(trim(text))) ? "'" : "");
    cell += text;
    // Another locale splits at semicolons and tabs, which would let a formula start in the middle.
    if (cell.find_first_of(",;\t\"\r\n") == std::string::npos)
        return cell;
    return '"' + replaceAll(cell, "\"", "\"\"") + '"';
}

} // namespace kp
