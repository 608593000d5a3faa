#pragma once

#include "ui/kit/theme/theme.h"
#include <QAbstractTableModel>
#include <QTableView>

namespace kp::ui {

/// A model for a table whose rows are made as they come into view.
class TextTable : public QAbstractTableModel {
public:
    struct Cell {
        QString text;
        Tone tone = Tone::Normal;
        bool isNumber = false; ///< Of a header: its column is aligned to the right.
        QString icon;
    };
    using Row = std::vector<Cell>;

    using QAbstractTableModel::QAbstractTableModel;

    /// With the same headers, a view keeps its place.
    void display(Row headers, int rows, std::function<Row(int row)> rowAt);

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_headers.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Row m_headers;
    int m_rows = 0;
    std::function<Row(int)> m_rowAt;
    mutable std::pair<int, Row> m_lastRow{-1, {}};
};

/// QTableView::selectRow() would heed the Ctrl or Shift of whatever shortcut is being held.
void selectOnly(QTableView& table, int row);

} // namespace kp::ui
