#pragma once

#include "core/analysis/inspect/inspection.h"

#include <QWidget>

class QBoxLayout;

namespace kp::ui {

class Label;
class Paragraph;

/// What an inspection is of: its kernels, tool, target and state, with the reason for a state that is not sound.
class InspectionHeading : public QWidget {
    Q_OBJECT

public:
    InspectionHeading();

    void display(const Inspection& inspection);

private:
    Label* m_title;
    QBoxLayout* m_chips;
    Paragraph* m_reason;
};

} // namespace kp::ui
