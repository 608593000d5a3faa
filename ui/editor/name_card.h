#pragma once

#include "core/source/language/names.h"

#include <QString>
#include <span>

class QLabel;

namespace kp::ui {

/// Rich text that explains a name: the signatures of a few of its meanings, and a built-in's help or where the
/// user's own is declared. `argument`, from 0, is stressed in each.
QString cardFor(std::span<const language::Name* const> meanings, int argument = -1);

/// Shows such a text, wrapped.
QLabel* makeCardLabel(const QString& name);

} // namespace kp::ui
