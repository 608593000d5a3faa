#pragma once

#include "ui/playground/forms/setup_panel.h"

class QCheckBox;

namespace kp::ui {

/// What makes a result right, and what its time is set against.
class VerifyPanel : public SetupPanel {
    Q_OBJECT

public:
    VerifyPanel(Workspace& workspace, const Session& session);

private:
    void display(LaunchForm form) override;

    FieldList* m_expected;
    FieldList* m_reference;
    QCheckBox* m_failsOnNotFinite;
    FieldList* m_baseline;
};

} // namespace kp::ui
