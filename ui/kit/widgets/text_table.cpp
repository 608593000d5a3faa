#include "ui/kit/widgets/text_table.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include <QIcon>

namespace kp::ui {

namespace {

QVariant alignmentOf(const TableColumn& column) {
    return ((column.isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

} // namespace

TextTable::TextTable(QObject* parent) : QAbstractTableModel(parent) {
    followTheme(this, [this] { m_made.clear(); }); // A cell's roles may hold colours and fonts.
}

void TextTable::replaceRows(int rows, std::function<Row(int)> rowAt) {
    beginResetModel();
    m_rows = rows;
    m_rowAt = std::move(rowAt);
    m_made.clear();
    endResetModel();
}

void TextTable::display(std::vector<TableColumn> columns, int rows, std::function<Row(int)> rowAt) {
    const bool onlyGrows =
        std::ranges::equal(columns, m_columns, {}, &TableColumn::title, &TableColumn::title) && rows >= m_rows;
    if (!onlyGrows) {
        beginResetModel();
    } else if (rows > m_rows) {
        // An insertion must leave the earlier rows as they were. They change afterwards.
        beginInsertRows({}, m_rows, rows - 1);
        m_rowAt = [former = std::move(m_rowAt), formerRows = m_rows, rowAt](int row) {
            return row < formerRows ? former(row) : rowAt(row);
        };
        m_rows = rows;
        endInsertRows();
    }
    m_columns = std::move(columns);
    m_rows = rows;
    m_rowAt = std::move(rowAt);
    m_made.clear();
    if (!onlyGrows)
        endResetModel();
    else if (rows > 0)
        Q_EMIT dataChanged(index(0, 0), index(rows - 1, columnCount() - 1));
}

void TextTable::setRowTitles(std::vector<RowTitle> titles) {
    m_rowTitles = std::move(titles);
    if (m_rows > 0)
        Q_EMIT headerDataChanged(Qt::Vertical, 0, m_rows - 1);
}

QVariant TextTable::data(const QModelIndex& index, int role) const {
    constexpr qsizetype longestShown = 400;
    if (!index.isValid())
        return {};
    Row& row = m_made[index.row()];
    if (row.empty())
        row = m_rowAt(index.row());
    const Cell& cell = row.at(static_cast<std::size_t>(index.column()));
    const TableColumn& column = m_columns.at(static_cast<std::size_t>(index.column()));
    if (cell.roles.contains(role))
        return cell.roles[role];
    switch (role) {
    case Qt::DisplayRole:
        return cutShort(cell.text, longestShown);
    case Qt::ToolTipRole:
        return column.isNumber || cell.text.isEmpty() ? QVariant() : plainToolTip(cell.text);
    case Qt::ForegroundRole:
        return theme().color(cell.tone);
    case Qt::DecorationRole:
        return cell.icon.isEmpty() ? QVariant() : themedIcon(cell.icon, Tone::Accent);
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    default:
        return {};
    }
}

QVariant TextTable::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Vertical && section >= 0 && section < std::ssize(m_rowTitles)) {
        const RowTitle& title = m_rowTitles[static_cast<std::size_t>(section)];
        if (role == Qt::ToolTipRole)
            return plainToolTip((title.meaning + ' ' + title.text).trimmed());
        return role == Qt::DisplayRole ? title.text : QVariant();
    }

    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const TableColumn& column = m_columns[static_cast<std::size_t>(section)];
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column);
    if (role == Qt::InitialSortOrderRole)
        return column.isCost ? Qt::DescendingOrder : Qt::AscendingOrder;
    if (role == Qt::ToolTipRole)
        return toQt(column.meaning);
    return role == Qt::DisplayRole ? toQt(column.title) : QVariant();
}

void selectOnly(QTableView& table, int row) {
    table.selectionModel()->setCurrentIndex(table.model()->index(row, 0),
                                            QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

} // namespace kp::ui
