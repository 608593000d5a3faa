#pragma once

#include "ui/kit/widgets/surface.h"

class QComboBox;

namespace kp::ui {

struct Actions;
class Label;
class Machine;
class Session;
class Workspace;

/// Above the editor: what is open, what of it runs where, and the ways to run it.
class RunBar : public Surface {
    Q_OBJECT

public:
    RunBar(Workspace& workspace, const Session& session, Machine& machine, const Actions& actions);

private:
    void showTitle();
    void showKernels();
    void chooseSubject(int index);

    Workspace& m_workspace;
    const Session& m_session;

    Label* m_title;
    Label* m_subjectName;
    QComboBox* m_kernel;

    QStringList m_items;
};

} // namespace kp::ui
