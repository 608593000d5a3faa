#pragma once

#include <string>
#include <vector>

namespace kp {

struct TableColumn {
    std::string title;
    bool isNumber = false; ///< It is aligned to the right.
    std::string meaning;   ///< For a tooltip.
    bool isCost = false;   ///< More is worse, so sorting puts the largest first.
};

using TableRow = std::vector<std::string>;

/// Cells in words, which the terminal, the HTML page and the window each lay out in their own way.
struct ReportTable {
    std::vector<TableColumn> columns;
    std::vector<TableRow> rows;
};

} // namespace kp
