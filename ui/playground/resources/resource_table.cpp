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

enum ResourceRole {
    NoteAcross = Qt::UserRole, ///< A text that runs from NoteColumn to the right edge, in place of figures.
    NoteColumn,
    BarShare,
    BarColor,
};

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

TextTable::Row cellsOf(const Entry& entry) {
    const auto [note, start] = noteOf(entry);
    TextTable::Row cells;
    for (int column = 0; column < ColumnCount; ++column) {
        TextTable::Cell cell{column == Name ? entry.name : QString(), toneOf(entry, column)};
        cell.roles[Qt::ToolTipRole] = plainToolTip(toolTipOf(entry, column));
        if (column >= start) {
            cell.text = column == start ? note : QString();
            cell.roles.insert({{NoteAcross, note}, {NoteColumn, start}});
        } else if (column != Name && entry.row) {
            cell.text = toQt(cellOf(*entry.row, figureIn(column)));
        }
        if (column == Share && entry.row && entry.row->occupancy)
            cell.roles.insert({{BarShare, entry.row->occupancy->fraction()},
                               {BarColor, entry.isCurrent ? theme().accent : theme().strongStroke}});
        cells.push_back(std::move(cell));
    }
    cells.back().roles[Qt::FontRole] = fontFor(TextRole::Body);
    return cells;
}

class ResourceDelegate : public QStyledItemDelegate {
public:
    explicit ResourceDelegate(QTableView& table) : QStyledItemDelegate(&table), m_table(table) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        painter->save();
        painter->setClipRect(option.rect);
        if (const QVariant note = index.data(NoteAcross); note.isValid()) {
            QRect across = option.rect;
            across.setLeft(m_table.columnViewportPosition(index.data(NoteColumn).toInt()) + space::large);
            across.setRight(m_table.viewport()->width() - space::small);
            painter->setFont(fontFor(TextRole::Body));
            painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
            painter->drawText(across, Qt::AlignLeft | Qt::AlignVCenter,
                              painter->fontMetrics().elidedText(note.toString(), Qt::ElideRight, across.width()));
        } else if (const QVariant share = index.data(BarShare); share.isValid()) {
            paintBar(*painter, option, share.toDouble(), index.data(BarColor).value<QColor>());
        }
        painter->restore();
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.data(NoteAcross).isValid())
            option->text.clear();
    }

private:
    static void paintBar(QPainter& painter, const QStyleOptionViewItem& option, double fraction, const QColor& color) {
        const int forText = option.fontMetrics.horizontalAdvance("00.0%") + space::large;
        QRect bar(option.rect.left() + space::large, option.rect.center().y() - 2,
                  option.rect.width() - forText - space::large, 6);
        drawBox(painter, bar, theme().faintStroke, Qt::transparent, 2);
        bar.setWidth(qRound(bar.width() * fraction));
        if (!bar.isEmpty())
            drawBox(painter, bar, color, Qt::transparent, 2);
    }

    const QTableView& m_table;
};

} // namespace

ResourceModel::ResourceModel(const QString& nameTitle, QObject* parent)
    : TextTable(parent), m_headings{{nameTitle.toStdString()}} {
    for (int column = Registers; column < ColumnCount; ++column)
        m_headings.push_back(headingOf(figureIn(column)));
    setRows(0, {});
}

void ResourceModel::setRows(std::size_t count, const Source& source) {
    display(m_headings, static_cast<int>(count),
            [source](int row) { return cellsOf(source(static_cast<std::size_t>(row))); });
}

QTableView* makeResourceTable(const QString& name, ResourceModel& model) {
    QTableView* table = makeTable(name);
    table->setModel(&model);
    table->setItemDelegate(new ResourceDelegate(*table));
    table->setFont(fontFor(TextRole::Code));
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->verticalHeader()->setDefaultSectionSize(space::huge + 1);
    table->horizontalHeader()->setSectionsClickable(false);
    for (int column = 0; const int width : {170, 74, 84, 74, 74, 68, 80, 132, 124})
        table->setColumnWidth(column++, width);
    return table;
}

} // namespace kp::ui
