#pragma once

#include "core/tune/tune_result.h"
#include <QWidget>

class QComboBox;
class QPushButton;
class QStackedWidget;
class QTableView;

namespace kp::ui {

class Label;
class PlotView;
class TextTable;
class TuneHeatMap;
class Workspace;

/// A sweep's results as a table, a heat map and a scaling plot, to apply and to export.
class TuneResultsView : public QWidget {
    Q_OBJECT

public:
    explicit TuneResultsView(Workspace& workspace);

    void display(std::shared_ptr<const TuneResult> result, bool isFinal);

Q_SIGNALS:
    void applied();

private:
    enum View { Table, HeatMap, Scaling };

    void offerAxes();
    void showTable();
    void showChart();
    /// The selected one, or else the winner.
    std::optional<std::size_t> chosenTrial() const;
    void offerApply();
    void apply();
    void save();

    Workspace& m_workspace;
    std::shared_ptr<const TuneResult> m_result;
    std::vector<std::size_t> m_ranking;
    QComboBox* m_view;
    QComboBox* m_figure;
    QComboBox* m_across;
    QComboBox* m_down;
    QPushButton* m_apply;
    QStackedWidget* m_pages;
    TextTable* m_model;
    QTableView* m_table;
    TuneHeatMap* m_heatMap;
    PlotView* m_scaling = nullptr;
    Label* m_outcome;
};

} // namespace kp::ui
