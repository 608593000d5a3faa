#pragma once

#include "core/setup/launch_setup.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/widgets/tab_pane.h"

namespace kp::ui {

struct Actions;
class BuildPanel;
class LaunchPanel;
class LiveMode;
class Machine;
class NvccOffer;
class OpenFieldsPanel;
class Session;
class StepsPanel;
class VerifyPanel;
class Workspace;

/// The Launch, Steps, Verify and Build forms. Whatever the source lacks before it can run comes first in Launch.
/// While Run means the whole program, its form takes the place of the first three.
class FormsPane : public TabPane {
    Q_OBJECT

public:
    FormsPane(Workspace& workspace, Session& session, LiveMode& live, const Machine& machine, const Actions& actions,
              QWidget* programForm);

    /// Turns to its form, and puts the cursor into it if that is the Launch form.
    void showField(const FieldId& id);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    void showSubject();
    void countNeeds();
    void turnToNeeds();

    const Workspace& m_workspace;
    const Session& m_session;
    QScrollArea* m_programPage;
    NvccOffer* m_nvccOffer;
    OpenFieldsPanel* m_openFields;
    LaunchPanel* m_launch;
    QScrollArea* m_launchPage;
    StepsPanel* m_steps;
    QScrollArea* m_stepsPage;
    VerifyPanel* m_verify;
    QScrollArea* m_verifyPage;
    BuildPanel* m_build;
    int m_needCount = 0;
    bool m_isLaunchAsked = false;
};

} // namespace kp::ui
