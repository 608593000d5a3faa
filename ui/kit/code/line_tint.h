#pragma once

#include "ui/kit/source_lines.h"

#include <QColor>

namespace kp::ui {

/// A faint background that ties a source line to the code made from it.
struct LineTint {
    SourcePlace place;
    int tint = 0; ///< Any number from 0: the colours repeat.

    bool operator==(const LineTint&) const = default;
};

/// Translucent, to lie over the content layer. The linked line's is stronger.
QColor tintColor(int tint, bool isLinked = false);
/// Opaque, for the bar beside the linked line.
QColor tintBarColor(int tint);

} // namespace kp::ui
