#pragma once

#include "core/analysis/occupancy/form_shape.h"

#include <QWidget>

class QMenu;
class QPushButton;
class QStackedWidget;
class QTableView;

namespace kp::ui {

class Label;
class Machine;
class Placeholder;
class ResourceModel;
class Session;
class SettingsStore;
class TargetBuilds;
class Workspace;

/// Resources and occupancy side by side: the chosen kernel on several targets, or all the build's kernels.
/// It compiles only while it is shown.
class ComparePanel : public QWidget {
    Q_OBJECT

public:
    ComparePanel(Workspace& workspace, Session& session, Machine& machine, SettingsStore& settings);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeContent();
    void refresh();
    void listTargets(const Kernel& kernel, const std::vector<Target>& targets);
    void listKernels(const Kernel& chosen);
    std::vector<Target> pickedTargets() const;
    std::vector<Target> shownTargets() const;
    void fillMenu();
    void pick(const Target& target, bool isPicked);

    Workspace& m_workspace;
    const Session& m_session;
    const Machine& m_machine;
    SettingsStore& m_settings;
    TargetBuilds* m_builds;
    FormShape m_form;
    ResourceModel* m_targets;
    ResourceModel* m_kernels;
    QTableView* m_targetTable;
    QTableView* m_kernelTable;
    QStackedWidget* m_tables;
    Label* m_caption;
    QPushButton* m_picker;
    QMenu* m_menu;
    Placeholder* m_placeholder;
};

} // namespace kp::ui
