#include "ui/playground/resources/resource_table.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/report/resource_columns.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/controls.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace kp::ui {
namespace {

using Entry = ResourceModel::Entry;
using enum ResourceModel::Column;

QVariant cellAlignment(int column) {
    return ((column == Name || column == Limit ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
}

/// What stands in place of figures, and the column where it starts; ColumnCount where all are there.
std::pair<QString, int> noteOf(const Entry& entry) {
    if (!entry.row)
        return {ResourceModel::tr("Compiling…"), Registers};
    if (entry.row->problem.empty())
        return {{}, ColumnCount};
    return {toQt(entry.row->problem).simplified(), entry.row->resources ? Blocks : Registers};
}

ResourceColumn figureIn(int column) {
    return static_cast<ResourceColumn>(column - Registers);
}

QString textOf(const Entry& entry, int column) {
    if (column == Name)
        return entry.name;
    const auto [note, start] = noteOf(entry);
    if (column >= start || !entry.row)
        return column == start ? note : QString();
    return toQt(cellOf(*entry.row, figureIn(column)));
}

QString toolTipOf(const Entry& entry, int column) {
    if (column == Name || !entry.row)
        return entry.toolTip;
    const ResourceRow& row = *entry.row;
    if (row.resources && (column == Local || column == Spills))
        return toQt(describeLocalMemory(*row.resources, row.knowsSpills));
    if (!row.input || column < ResourceModel::Blocks)
        return toQt(row.problem);
    const OccupancyAdvice advice = adviseOn(*row.input);
    return toQt(advice.cause + '\n' + advice.remedy).trimmed();
}

Tone toneOf(const Entry& entry, int column) {
    if (column == Name)
        return entry.isChosen ? Tone::Accent : Tone::Normal;
    if (!entry.row || !entry.isCurrent)
        return Tone::Faint;
    const ResourceRow& row = *entry.row;
    if (column >= noteOf(entry).second)
        return Tone::Warning;
    if (row.resources && column <= Spills)
        return amountOf(row, figureIn(column)).value_or(0) == 0 ? Tone::Faint
                                                                : (column >= Local ? Tone::Warning : Tone::Normal);
    if (row.occupancy && row.occupancy->blocks == 0)
        return Tone::Danger;
    return column == Limit && row.occupancy && row.occupancy->isFull() ? Tone::Faint : Tone::Normal;
}

class ResourceDelegate : public QStyledItemDelegate {
public:
    ResourceDelegate(QTableView& table, const ResourceModel& model)
        : QStyledItemDelegate(&table), m_table(table), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const Entry& entry = m_model.at(index.row());
        painter->save();
        painter->setClipRect(option.rect);
        if (const auto [note, start] = noteOf(entry); index.column() >= start) {
            QRect across = option.rect;
            across.setLeft(m_table.columnViewportPosition(start) + space::large);
            across.setRight(m_table.viewport()->width() - space::small);
            painter->setFont(fontFor(TextRole::Body));
            painter->setPen(theme().color(toneOf(entry, start)));
            painter->drawText(across, Qt::AlignLeft | Qt::AlignVCenter,
                              painter->fontMetrics().elidedText(note, Qt::ElideRight, across.width()));
        } else if (index.column() == Share && entry.row && entry.row->occupancy) {
            paintBar(*painter, option, entry.row->occupancy->fraction(), entry.isCurrent);
        }
        painter->restore();
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.column() >= noteOf(m_model.at(index.row())).second)
            option->text.clear();
    }

private:
    static void paintBar(QPainter& painter, const QStyleOptionViewItem& option, double fraction, bool isCurrent) {
        const int forText = option.fontMetrics.horizontalAdvance("00.0%") + space::large;
        QRect bar(option.rect.left() + space::large, option.rect.center().y() - 2,
                  option.rect.width() - forText - space::large, 6);
        drawBox(painter, bar, theme().faintStroke, Qt::transparent, 2);
        bar.setWidth(qRound(bar.width() * fraction));
        if (!bar.isEmpty())
            drawBox(painter, bar, isCurrent ? theme().accent : theme().strongStroke, Qt::transparent, 2);
    }

    const QTableView& m_table;
    const ResourceModel& m_model;
};

} // namespace

ResourceModel::ResourceModel(QString nameTitle, QObject* parent)
    : QAbstractTableModel(parent), m_nameTitle(std::move(nameTitle)) {}

void ResourceModel::setRows(std::size_t count, Source source) {
    const bool isReset = count != m_entries.size();
    if (isReset)
        beginResetModel();
    m_source = std::move(source);
    m_entries.assign(count, std::nullopt);
    if (isReset)
        endResetModel();
    else if (count > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

const Entry& ResourceModel::at(int row) const {
    std::optional<Entry>& entry = m_entries.at(static_cast<std::size_t>(row));
    return entry ? *entry : entry.emplace(m_source(static_cast<std::size_t>(row)));
}

int ResourceModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_entries.size());
}

int ResourceModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ResourceModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole:
        return textOf(at(index.row()), column);
    case Qt::ToolTipRole: {
        const QString text = toolTipOf(at(index.row()), column);
        return text.isEmpty() ? QVariant() : plainToolTip(text);
    }
    case Qt::ForegroundRole:
        return theme().color(toneOf(at(index.row()), column));
    case Qt::FontRole:
        return column == Limit ? fontFor(TextRole::Body) : QVariant();
    case Qt::TextAlignmentRole:
        return cellAlignment(column);
    default:
        return {};
    }
}

QVariant ResourceModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return cellAlignment(section);
    if (role != Qt::DisplayRole || section < 0 || section >= ColumnCount)
        return {};
    return section == Name ? m_nameTitle : toQt(headingOf(figureIn(section)).title);
}

QTableView* makeResourceTable(const QString& name, ResourceModel& model) {
    QTableView* table = makeTable(name);
    table->setModel(&model);
    table->setItemDelegate(new ResourceDelegate(*table, model));
    table->setFont(fontFor(TextRole::Code));
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->verticalHeader()->setDefaultSectionSize(space::huge + 1);
    table->horizontalHeader()->setSectionsClickable(false);
    for (int column = 0; const int width : {170, 74, 84, 74, 74, 68, 80, 132, 124})
        table->setColumnWidth(column++, width);
    return table;
}

} // namespace kp::ui
