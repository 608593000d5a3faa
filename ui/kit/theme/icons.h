#pragma once

#include "ui/kit/theme/theme.h"

#include <QIcon>

namespace kp::ui {

/// One of resources/icons, by its name without the ending. It takes its colour from the theme whenever it is drawn.
QIcon themedIcon(const QString& name, Tone tone = Tone::Muted);

/// The symbol for Good, Info, Warning or Danger, in that colour.
QIcon statusIcon(Tone tone);

} // namespace kp::ui
