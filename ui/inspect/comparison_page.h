#pragma once

#include "core/analysis/inspect/inspection.h"

#include <QWidget>

namespace kp::ui {

class DifferenceTable;
class DiffView;
class InspectionHeading;
class OptionalTabs;

struct ComparedPair {
    Inspection left;
    Inspection right;
    Comparison comparison;
};

/// Two inspections side by side. Of an item with several images, the first is compared.
class ComparisonPage : public QWidget {
    Q_OBJECT

public:
    explicit ComparisonPage(Environment environment);

    void display(const std::shared_ptr<const ComparedPair>& pair);

private:
    Environment m_environment;
    InspectionHeading* m_left;
    InspectionHeading* m_right;
    OptionalTabs* m_tabs;
    DifferenceTable* m_summary;
    DiffView* m_source;
    DiffView* m_ptx;
    DiffView* m_sass;
};

} // namespace kp::ui
