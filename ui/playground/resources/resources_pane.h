#pragma once

#include "core/analysis/occupancy/form_shape.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;

namespace kp::ui {

class Remark;
class CurveView;
class FigureRow;
class Label;
class Machine;
class OccupancyView;
class Placeholder;
class Session;
class TargetBuilds;
class Workspace;

/// What the chosen kernel uses, and its occupancy at the launch form's block, on the build's target or another.
/// It follows the session by itself, and works only while it is shown.
class ResourcesPane : public QWidget {
    Q_OBJECT

public:
    ResourcesPane(Workspace& workspace, Session& session, Machine& machine);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeContent();
    void refresh();
    Target offerTargets();
    void showKernel(const Kernel& kernel, const Target& target);

    const Workspace& m_workspace;
    const Session& m_session;
    TargetBuilds* m_builds;
    FormShape m_form;
    std::optional<int> m_chosenCapability; ///< Without one, the pane follows the build.
    Label* m_subject;
    QComboBox* m_target;
    FigureRow* m_figures;
    Remark* m_estimate;
    Remark* m_warning;
    OccupancyView* m_occupancy;
    std::array<CurveView*, 3> m_curves;
    QBoxLayout* m_curveLayout;
    Placeholder* m_placeholder;
};

} // namespace kp::ui
