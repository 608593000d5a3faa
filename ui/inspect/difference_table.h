#pragma once

#include "core/analysis/inspect/inspection.h"

#include <QWidget>

class QCheckBox;
class QTableView;

namespace kp::ui {

class TextTable;
class Label;

/// The inputs and the resources of two items, with what differs marked.
class DifferenceTable : public QWidget {
    Q_OBJECT

public:
    DifferenceTable();

    void display(Comparison comparison);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();

    Comparison m_comparison;
    Label* m_count;
    QCheckBox* m_onlyDifferences;
    TextTable* m_model;
    QTableView* m_table;
};

} // namespace kp::ui
