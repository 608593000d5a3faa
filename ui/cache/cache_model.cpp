#include "ui/cache/cache_model.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"

namespace kp::ui {
namespace {

bool isNumeric(CacheColumn column) {
    return column == CacheColumn::Registers || column == CacheColumn::Size || column == CacheColumn::LastUsed;
}

QVariant alignmentOf(CacheColumn column) {
    return ((isNumeric(column) ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
}

QString textOf(const CacheItem& item, CacheColumn column) {
    switch (column) {
    case CacheColumn::Kernels:
        return oneLine(nameOfItem(item));
    case CacheColumn::Tool:
        return toolName(item.tool);
    case CacheColumn::Target:
        return oneLine(item.target);
    case CacheColumn::Registers:
        return item.registers == 0 ? QString() : QString::number(item.registers);
    case CacheColumn::Size:
        return sizeText(item.bytes);
    case CacheColumn::LastUsed:
        return ageText(item.lastUsedAt);
    case CacheColumn::State:
        return stateName(item.state);
    default:
        return item.isPinned ? CacheModel::tr("Pinned") : QString();
    }
}

QString toolTipOf(const CacheItem& item, CacheColumn column) {
    switch (column) {
    case CacheColumn::Kernels:
        return toQt(join(item.kernels, "\n"));
    case CacheColumn::Tool:
        return shortPathText(item.path());
    case CacheColumn::Target:
        return toQt(item.target);
    case CacheColumn::State:
        return toQt(item.problem);
    case CacheColumn::Pin:
        return item.tool == Tool::Kernelpad ? CacheModel::tr("A pinned entry is never evicted or purged") : QString();
    default:
        return {};
    }
}

Tone toneOf(const CacheItem& item, CacheColumn column) {
    if (column == CacheColumn::State)
        return item.state == EntryState::Ok ? Tone::Faint : stateTone(item.state);
    return column == CacheColumn::Kernels && !item.kernels.empty() ? Tone::Normal : Tone::Muted;
}

double shareOf(std::uint64_t bytes, std::uint64_t largest) {
    return static_cast<double>(bytes) / static_cast<double>(largest);
}

} // namespace

void CacheModel::setSnapshot(std::shared_ptr<const CacheSnapshot> snapshot) {
    m_snapshot = std::move(snapshot);
    arrange();
}

void CacheModel::changeQuery(const std::function<void(CacheQuery&)>& change) {
    const CacheQuery before = m_query;
    change(m_query);
    if (m_query == before)
        return;
    arrange();
    Q_EMIT queryChanged();
}

const CacheItem* CacheModel::itemAt(int row) const {
    const ListingRow& found = m_listing.rows.at(static_cast<std::size_t>(row));
    return found.isGroup ? nullptr : &m_listing.snapshot->item(found.index);
}

const ItemGroup* CacheModel::groupAt(int row) const {
    const ListingRow& found = m_listing.rows.at(static_cast<std::size_t>(row));
    return found.isGroup ? &m_listing.groups[found.index] : nullptr;
}

int CacheModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_listing.rows.size());
}

int CacheModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : cacheColumnCount;
}

QVariant CacheModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const auto column = static_cast<CacheColumn>(index.column());
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column);
    if (const ItemGroup* group = groupAt(index.row()))
        return groupData(*group, column, role);
    const CacheItem& item = *itemAt(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return textOf(item, column);
    case NoteRole:
        if (m_listing.query.grouping == Grouping::Duplicates)
            return shortPathText(item.root->folder);
        return item.kernels.empty() || item.sourceName == item.kernels.front() ? QString()
                                                                               : oneLine(fileNameOf(item.sourceName));
    case ShareRole:
        return shareOf(item.bytes, m_listing.largestItemBytes);
    case Qt::ForegroundRole:
        return theme().color(toneOf(item, column));
    case Qt::ToolTipRole:
        return plainToolTip(toolTipOf(item, column));
    default:
        return {};
    }
}

QVariant CacheModel::groupData(const ItemGroup& group, CacheColumn column, int role) const {
    const Grouping grouping = m_listing.query.grouping;
    const std::string_view name = groupNameOf(m_listing.snapshot->item(m_listing.shown[group.first]), grouping);
    switch (role) {
    case Qt::DisplayRole:
        if (column == CacheColumn::Kernels)
            return name.empty() ? tr("Unknown") : oneLine(grouping == Grouping::Source ? fileNameOf(name) : name);
        if (column == CacheColumn::Tool) {
            return grouping == Grouping::Duplicates ? tr("%1 wasted").arg(sizeText(group.wastedBytes)) : QString();
        }
        if (column == CacheColumn::Size)
            return sizeText(group.amount.bytes);
        return column == CacheColumn::LastUsed ? ageText(group.lastUsedAt) : QString();
    case NoteRole:
        return grouping == Grouping::Duplicates ? toQt(counted(group.amount.entries, "copy", "copies"))
                                                : entriesText(group.amount.entries);
    case ShareRole:
        return shareOf(group.amount.bytes, m_listing.largestGroupBytes);
    case Qt::ForegroundRole:
        if (column == CacheColumn::Tool)
            return theme().warning;
        return column == CacheColumn::LastUsed ? theme().mutedText : theme().text;
    case Qt::ToolTipRole:
        return column == CacheColumn::Kernels ? plainToolTip(toQt(name)) : QString();
    default:
        return {};
    }
}

QVariant CacheModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(static_cast<CacheColumn>(section));
    if (role == Qt::InitialSortOrderRole)
        return isNumeric(static_cast<CacheColumn>(section)) ? Qt::DescendingOrder : Qt::AscendingOrder;
    if (role == Qt::ToolTipRole && static_cast<CacheColumn>(section) == CacheColumn::Registers)
        return tr("The most registers that any of its kernels has");
    if (role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Kernels"), tr("Tool"),      tr("Target"), tr("Regs"),
                       tr("Size"),    tr("Last used"), tr("State"),  tr("Pin")}
        .value(section);
}

void CacheModel::sort(int column, Qt::SortOrder order) {
    if (column < 0 || column >= cacheColumnCount)
        return;
    changeQuery([&](CacheQuery& query) {
        query.sortColumn = static_cast<CacheColumn>(column);
        query.isDescending = order == Qt::DescendingOrder;
    });
}

void CacheModel::arrange() {
    // One at a time and never cancelled, so that a stream of snapshots or keys cannot starve the table.
    if (std::exchange(m_isArranging, true))
        return;
    m_queue.post(
        {},
        [this, snapshot = m_snapshot, query = m_query] {
            return m_listingBuilder.arrange(snapshot, query, secondsSinceEpoch());
        },
        [this](CacheListing listing) {
            m_isArranging = false;
            if (listing.snapshot != m_snapshot || listing.query != m_query)
                arrange();
            beginResetModel();
            m_listing = std::move(listing);
            endResetModel();
        });
}

} // namespace kp::ui
