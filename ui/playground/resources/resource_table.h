#pragma once

#include "core/analysis/occupancy/target_table.h"

#include <QAbstractTableModel>

class QTableView;

namespace kp::ui {

/// A row for each kernel or each target. Rows are worked out only when a view asks, since a binary can hold thousands.
class ResourceModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// After the name, in the order of ResourceColumn.
    enum Column { Name, Registers, Shared, Local, Spills, Threads, Blocks, Share, Limit, ColumnCount };

    struct Entry {
        QString name;
        QString toolTip;
        std::optional<ResourceRow> row; ///< Nothing until it has compiled.
        bool isCurrent = true;
        bool isChosen = false;
    };
    using Source = std::function<Entry(std::size_t row)>;

    ResourceModel(QString nameTitle, QObject* parent);

    /// With as many rows as before, a view keeps its selection and its place.
    void setRows(std::size_t count, Source source);
    const Entry& at(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString m_nameTitle;
    Source m_source;
    mutable std::vector<std::optional<Entry>> m_entries;
};

/// It draws a bar for the occupancy, and a row's problem across the cells that it leaves empty.
QTableView* makeResourceTable(const QString& name, ResourceModel& model);

} // namespace kp::ui
