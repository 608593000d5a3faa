#pragma once

#include "ui/playground/forms/setup_panel.h"

class QComboBox;
class QPushButton;
class QToolButton;

namespace kp::ui {

/// The launches that follow the first on the same buffers, and how often each is repeated.
class StepsPanel : public SetupPanel {
    Q_OBJECT

public:
    StepsPanel(Workspace& workspace, const Session& session);

private:
    struct Step {
        QWidget* widget = nullptr;
        QComboBox* kernel = nullptr;
        Label* problem = nullptr;
        FieldList* fields = nullptr;
    };

    void display(LaunchForm form) override;
    Step makeStep(std::size_t index);
    void addStep();

    Label* m_first;
    FieldList* m_repetition;
    QBoxLayout* m_later;
    std::vector<Step> m_steps;
    QPushButton* m_add;
    FieldList* m_cycles;
    Label* m_summary;
};

} // namespace kp::ui
