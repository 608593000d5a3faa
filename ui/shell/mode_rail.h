#pragma once

#include "ui/kit/widgets/surface.h"

namespace kp::ui {

struct Actions;

/// Binary is there once a file has been opened in it.

/// The narrow column of modes at the window's left.
class ModeRail : public Surface {
public:
    explicit ModeRail(const Actions& actions);
};

} // namespace kp::ui
