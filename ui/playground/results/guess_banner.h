#pragma once

#include "core/setup/launch_setup.h"
#include "ui/kit/widgets/banner.h"

namespace kp::ui {

class Session;
class Workspace;

/// Above the results: the guesses that the last run's findings or its wrong result may rest on, and the ways to replace
/// them.
class GuessBanner : public Banner {
    Q_OBJECT

public:
    GuessBanner(const Workspace& workspace, const Session& session);

Q_SIGNALS:
    void fieldChosen(const kp::FieldId& id);
    /// The program is to run, so that one of its launches can be recorded.
    void programChosen();

private:
    void refresh();

    const Workspace& m_workspace;
    const Session& m_session;
};

} // namespace kp::ui
