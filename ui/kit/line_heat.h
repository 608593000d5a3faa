#pragma once

#include "ui/kit/source_lines.h"

namespace kp::ui {

/// What the editor's margin shows of one profiled line.
struct LineHeat {
    SourcePlace place;
    QString source;   ///< As SourceLines keeps it. The heat is hidden while the line reads otherwise.
    double level = 0; ///< From 0 to 1.
    bool isWasteful = false;
    QString label;
    QString toolTip;
};

} // namespace kp::ui
