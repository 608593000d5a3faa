#pragma once

#include "ui/kit/picker/row_list.h"

namespace kp::ui {

/// The rows that have every word of the query in their text, or in a command's detail, the best first. Headings are
/// left out. An empty query gives all the rows as they are.
std::vector<ListRow> rowsMatching(const QString& query, const std::vector<ListRow>& rows);

} // namespace kp::ui
