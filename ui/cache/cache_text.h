#pragma once

#include "core/cache/listing.h"
#include "ui/kit/theme/theme.h"

namespace kp::ui {

QString stateName(EntryState state);
Tone stateTone(EntryState state);
QString ageText(std::int64_t secondsSinceTheEpoch);

/// Short enough for a column.
QString toolName(Tool tool);
QColor toolColor(Tool tool);
QString targetName(const std::string& target);
/// "1–7 d", and "1 to 7 days ago".
QString ageBandLabel(std::size_t band);
QString ageBandName(std::size_t band);

QString sizeText(std::uint64_t bytes);
QString entriesText(std::size_t count);
/// "12 entries, 3 MiB".
QString amountText(const Amount& amount);
/// A name from a cache, on one line and short enough to lay out at once.
QString oneLine(std::string_view text);

} // namespace kp::ui
