#pragma once

#include "core/analysis/occupancy/target_table.h"
#include "ui/kit/widgets/text_table.h"

namespace kp::ui {

/// A row for each kernel or each target. Rows are worked out only when a view asks, since a binary can hold thousands.
class ResourceModel : public TextTable {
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

    ResourceModel(const QString& nameTitle, QObject* parent);

    /// With no fewer rows than before, a view keeps its selection and its place.
    void setRows(std::size_t count, const Source& source);

private:
    std::vector<TableColumn> m_headings;
};

/// It draws a bar for the occupancy, and a row's problem across the cells that it leaves empty.
QTableView* makeResourceTable(const QString& name, ResourceModel& model);

} // namespace kp::ui
