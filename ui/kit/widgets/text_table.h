#pragma once

#include "core/report/table.h"
#include "ui/kit/theme/theme.h"
#include <QAbstractTableModel>
#include <QTableView>
#include <map>

namespace kp::ui {

/// A model for a table whose rows are made as they come into view.
class TextTable : public QAbstractTableModel {
public:
    struct Cell {
        QString text;
        Tone tone = Tone::Normal;
        QString icon;
        QMap<int, QVariant> roles; ///< Whatever else a view or a delegate asks for.
    };
    using Row = std::vector<Cell>;

    struct RowTitle {
        QString text;
        QString meaning;
    };

    explicit TextTable(QObject* parent);

    /// With the same columns and no fewer rows, a view keeps its place.
    void display(std::vector<TableColumn> columns, int rows, std::function<Row(int row)> rowAt);
    /// As display() with the present columns, but a view forgets its place and its selection.
    void replaceRows(int rows, std::function<Row(int row)> rowAt);

    void setRowTitles(std::vector<RowTitle> titles);

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<TableColumn> m_columns;

    std::vector<RowTitle> m_rowTitles;
    int m_rows = 0;
    std::function<Row(int)> m_rowAt;
    mutable std::map<int, Row> m_made;
};

/// QTableView::selectRow() would heed the Ctrl or Shift of whatever shortcut is being held.
void selectOnly(QTableView& table, int row);

} // namespace kp::ui
