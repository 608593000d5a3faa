#pragma once

#include "ui/kit/widgets/banner.h"

namespace kp::ui {

class Session;
class Workspace;

/// Shown while the source fails on something that only nvcc has. One click changes the project's compiler.
class NvccOffer : public Callout {
    Q_OBJECT

public:
    NvccOffer(Workspace& workspace, const Session& session, bool isInstalled);

Q_SIGNALS:
    /// The project now names nvcc.
    void accepted();
};

} // namespace kp::ui
