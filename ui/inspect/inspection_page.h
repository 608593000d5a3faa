#pragma once

#include "core/analysis/inspect/inspection.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QToolButton;

namespace kp::ui {

class Banner;
class FindBar;
class IncludeTree;
class InspectionHeading;
class OptionalTabs;
class OverviewPanel;
class SassView;
class SectionTable;
class TextView;

/// One inspection: its heading, what can be done with it, and a tab for each kind of thing that it holds.
class InspectionPage : public QWidget {
    Q_OBJECT

public:
    explicit InspectionPage(const Environment& environment);

    void display(std::shared_ptr<const Inspection> inspection);

Q_SIGNALS:
    void openRequested(const std::shared_ptr<const kp::Inspection>& ownEntry);
    /// `file` is the binary itself, or for one that a cache holds, a copy.
    void launchRequested(const std::filesystem::path& file);

protected:
    bool event(QEvent* event) override;

private:
    /// Null where the tab in view has no text.
    TextView* currentText() const;
    void followTab();
    QWidget* makeSourceTab();
    std::shared_ptr<const BinaryImage> image() const;
    void showImage();
    void showSource();
    void showActions();
    void exportAs(BinaryFormat format);
    void launch(BinaryFormat format);
    void attempt(const std::function<void()>& action);

    std::shared_ptr<const Inspection> m_inspection;
    InspectionHeading* m_heading;
    QBoxLayout* m_actions;
    QComboBox* m_images;
    Banner* m_message;
    OptionalTabs* m_tabs;
    OverviewPanel* m_overview;
    IncludeTree* m_includes;
    QWidget* m_includeTab;
    QComboBox* m_sources;
    TextView* m_source;
    QWidget* m_sourceTab;
    TextView* m_log;
    TextView* m_ptx;
    SassView* m_sass;
    SectionTable* m_sections;
    QWidget* m_sectionTab;
    QToolButton* m_find;
    FindBar* m_findBar;
};

} // namespace kp::ui
