#include "ui/kit/widgets/text_table.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include <QIcon>

namespace kp::ui {

namespace {

QVariant alignmentOf(const TextTable::Cell& cell) {
    return ((cell.isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

} // namespace

void TextTable::display(Row headers, int rows, std::function<Row(int)> rowAt) {
    const bool onlyGrows = std::ranges::equal(headers, m_headers, {}, &Cell::text, &Cell::text) && rows >= m_rows;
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
    m_headers = std::move(headers);
    m_rows = rows;
    m_rowAt = std::move(rowAt);
    m_lastRow.first = -1;
    if (!onlyGrows)
        endResetModel();
    else if (rows > 0)
        Q_EMIT dataChanged(index(0, 0), index(rows - 1, columnCount() - 1));
}

QVariant TextTable::data(const QModelIndex& index, int role) const {
    constexpr qsizetype longestShown = 400;
    if (!index.isValid())
        return {};
    if (m_lastRow.first != index.row())
        m_lastRow = {index.row(), m_rowAt(index.row())};
    const Cell& cell = m_lastRow.second.at(static_cast<std::size_t>(index.column()));
    switch (role) {
    case Qt::DisplayRole:
        return cutShort(cell.text, longestShown);
    case Qt::ToolTipRole:
        return cell.isNumber || cell.text.isEmpty() ? QVariant() : plainToolTip(cell.text);
    case Qt::ForegroundRole:
        return theme().color(cell.tone);
    case Qt::DecorationRole:
        return cell.icon.isEmpty() ? QVariant() : themedIcon(cell.icon, Tone::Accent);
    case Qt::TextAlignmentRole:
        return alignmentOf(m_headers.at(static_cast<std::size_t>(index.column())));
    default:
        return {};
    }
}

QVariant TextTable::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Cell& cell = m_headers[static_cast<std::size_t>(section)];
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(cell);
    return role == Qt::DisplayRole ? cell.text : QVariant();
}

void selectOnly(QTableView& table, int row) {
    table.selectionModel()->setCurrentIndex(table.model()->index(row, 0),
                                            QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

} // namespace kp::ui
