#include "ui/cache/cache_table.h"

#include "ui/cache/cache_delegate.h"
#include "ui/cache/cache_model.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/controls.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include <numeric>

namespace kp::ui {
namespace {

/// Qt searches every range for every cell that it paints, so a selection that a new order scatters further is dropped.
constexpr qsizetype mostRanges = 500;
constexpr std::array<int, cacheColumnCount> columnWidths{0, 130, 98, 58, 78, 106, 78, 44};
constexpr int narrowestName = 190;

int sectionOf(CacheColumn column) {
    return static_cast<int>(column);
}

} // namespace

CacheTable::CacheTable(CacheModel& model) : m_model(model) {
    setUpTable(*this, tr("Cache entries"));
    // Before setModel(), so that it runs before Qt forgets the selection.
    connect(&model, &CacheModel::modelAboutToBeReset, this, &CacheTable::rememberPlace);
    setModel(&model);
    connect(&model, &CacheModel::modelReset, this, &CacheTable::restorePlace);
    setItemDelegate(new CacheDelegate(model, this));
    setVerticalScrollMode(ScrollPerItem);
    setContextMenuPolicy(Qt::CustomContextMenu);

    QHeaderView* header = horizontalHeader();
    // With the table's own, it would ask of every row whether it is selected each time that it is painted.
    header->setSelectionModel(new QItemSelectionModel(&model, header));
    header->setMinimumSectionSize(columnWidths.back());
    for (int section = 1; section < cacheColumnCount; ++section)
        header->resizeSection(section, columnWidths.at(static_cast<std::size_t>(section)));
    header->setSectionResizeMode(sectionOf(CacheColumn::Kernels), QHeaderView::Stretch);
    const auto showOrder = [this, header] {
        const CacheQuery& query = m_model.query();
        header->setSortIndicator(sectionOf(query.sortColumn),
                                 query.isDescending ? Qt::DescendingOrder : Qt::AscendingOrder);
    };
    showOrder();
    setSortingEnabled(true);
    connect(&model, &CacheModel::queryChanged, this, showOrder);
    connect(this, &QTableView::doubleClicked, this, [this](const QModelIndex& index) { toggleGroup(index.row()); });
}

ItemSet CacheTable::selectedItems() const {
    const CacheListing& listing = m_model.listing();
    ItemSet items{.snapshot = listing.snapshot, .how = m_isFromSelectAll ? Chosen::InBulk : Chosen::OneByOne};
    if (!selectionModel()->hasSelection())
        return items;
    std::vector<bool> isSelected(listing.snapshot->facts.size());
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (const ListingRow& row : std::span(listing.rows).subspan(range.top(), range.height())) {
            if (row.isGroup)
                items.how = Chosen::InBulk;
            for (const Slot slot :
                 row.isGroup ? listing.membersOf(listing.groups[row.index]) : std::span(&row.index, 1))
                isSelected[slot] = true;
        }
    }
    for (Slot slot = 0; slot < isSelected.size(); ++slot) {
        if (isSelected[slot])
            items.slots.push_back(slot);
    }
    return items;
}

void CacheTable::selectAll() {
    m_isFromSelectAll = true;
    QTableView::selectAll();
}

void CacheTable::keyPressEvent(QKeyEvent* event) {
    const int row = currentIndex().row();
    const ItemGroup* group = row >= 0 ? m_model.groupAt(row) : nullptr;
    const int key = event->key();
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        if (group != nullptr && group->isOpen == (key == Qt::Key_Left))
            toggleGroup(row);
    } else if (group != nullptr && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
        toggleGroup(row);
    } else if ((key == Qt::Key_Home || key == Qt::Key_End) && m_model.rowCount() > 0) {
        QKeyEvent toRow(event->type(), key, event->modifiers() | Qt::ControlModifier);
        if (event->modifiers().testFlag(Qt::ShiftModifier))
            QTableView::keyPressEvent(&toRow);
        else
            setCurrentIndex(m_model.index(key == Qt::Key_Home ? 0 : m_model.rowCount() - 1, 0));
    } else if (event->text().isEmpty() || !event->text().front().isPrint() || key == Qt::Key_Space ||
               event->modifiers().testFlag(Qt::ControlModifier)) {
        QTableView::keyPressEvent(event);
    } else {
        event->ignore(); // The page sends it to the search field. Qt's own search would read every row.
    }
}

void CacheTable::mousePressEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    if (!index.isValid() || event->button() != Qt::LeftButton || event->modifiers() != Qt::NoModifier)
        return QTableView::mousePressEvent(event);
    const CacheItem* item = m_model.itemAt(index.row());
    if (item == nullptr && event->pos().x() < CacheDelegate::indent + space::small)
        return toggleGroup(index.row());
    if (item != nullptr && item->tool == Tool::Kernelpad && index.column() == sectionOf(CacheColumn::Pin)) {
        Q_EMIT pinClicked(static_cast<Slot>(keyOf(index.row()).second));
        return;
    }
    QTableView::mousePressEvent(event);
}

void CacheTable::resizeEvent(QResizeEvent* event) {
    // In a narrow table the names keep their room, and the least telling columns give way.
    int spare = width() - narrowestName - std::reduce(columnWidths.begin(), columnWidths.end());
    for (const CacheColumn column : {CacheColumn::Registers, CacheColumn::Target, CacheColumn::LastUsed}) {
        setColumnHidden(sectionOf(column), spare < 0);
        spare += columnWidths.at(static_cast<std::size_t>(column));
    }
    QTableView::resizeEvent(event);
}

void CacheTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    // Qt tells a screen reader of the first cell, but lists them all to find it.
    const auto firstRowOf = [this](const QItemSelection& selection) {
        return selection.isEmpty() ? selection
                                   : QItemSelection(selection.first().topLeft(),
                                                    m_model.index(selection.first().top(), cacheColumnCount - 1));
    };
    QTableView::selectionChanged(firstRowOf(selected), firstRowOf(deselected));
    viewport()->update();
    if (m_place)
        return;
    if (const QItemSelection now = selectionModel()->selection(); now.size() <= 1 && now.value(0).height() <= 1)
        m_isFromSelectAll = false;
    Q_EMIT selectedItemsChanged();
}

CacheTable::RowKey CacheTable::keyOf(int row) const {
    const CacheListing& listing = m_model.listing();
    const ListingRow& found = listing.rows[static_cast<std::size_t>(row)];
    return {found.isGroup, found.isGroup ? listing.groups[found.index].key : found.index};
}

void CacheTable::rememberPlace() {
    Place place{.selectedCount = selectedItems().slots.size(),
                .topRow = verticalScrollBar()->value(),
                .query = m_model.listing().query};
    place.isSlotSelected.resize(m_model.listing().snapshot->facts.size());
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(), last = range.bottom(); row <= last; ++row) {
            if (const auto [isGroup, key] = keyOf(row); isGroup)
                place.selectedGroups.push_back(key);
            else
                place.isSlotSelected[key] = true;
        }
    }
    std::ranges::sort(place.selectedGroups);
    if (currentIndex().isValid())
        place.current = keyOf(currentIndex().row());
    // A table that is at its top stays there, so that new entries come into view.
    if (place.topRow > 0 && place.topRow < m_model.rowCount())
        place.top = keyOf(place.topRow);
    m_place = std::move(place);
}

void CacheTable::restorePlace() {
    const Place& place = m_place.value();
    const auto rowOf = [this](const std::optional<RowKey>& key) -> std::optional<int> {
        for (int row = 0, count = key ? m_model.rowCount() : 0; row < count; ++row) {
            if (keyOf(row) == *key)
                return row;
        }
        return std::nullopt;
    };
    const CacheQuery& query = m_model.listing().query;
    CacheQuery before = place.query;
    before.toggledGroups = query.toggledGroups;

    executeDelayedItemsLayout();
    if (const auto current = rowOf(place.current))
        selectionModel()->setCurrentIndex(m_model.index(*current, 0), QItemSelectionModel::NoUpdate);
    if (place.selectedCount > 0)
        selectionModel()->select(rememberedSelection(), QItemSelectionModel::ClearAndSelect);
    verticalScrollBar()->setValue(before == query ? rowOf(place.top).value_or(place.topRow) : 0);

    const bool isSelectionChanged = selectedItems().slots.size() != place.selectedCount;
    m_place.reset();
    if (isSelectionChanged)
        Q_EMIT selectedItemsChanged();
    Q_EMIT rearranged();
}

QItemSelection CacheTable::rememberedSelection() const {
    const auto wasSelected = [&place = *m_place, this](int row) {
        const auto [isGroup, key] = keyOf(row);
        return isGroup ? std::ranges::binary_search(place.selectedGroups, key)
                       : key < place.isSlotSelected.size() && place.isSlotSelected[key];
    };
    QItemSelection selection;
    for (int row = 0, count = m_model.rowCount(); row < count; ++row) {
        const int first = row;
        while (row < count && wasSelected(row))
            ++row;
        if (row > first)
            selection.select(m_model.index(first, 0), m_model.index(row - 1, cacheColumnCount - 1));
        if (selection.size() > mostRanges)
            return {};
    }
    return selection;
}

void CacheTable::toggleGroup(int row) {
    if (const ItemGroup* group = m_model.groupAt(row)) {
        m_model.changeQuery([key = group->key](CacheQuery& query) {
            if (query.toggledGroups.erase(key) == 0)
                query.toggledGroups.insert(key);
        });
    }
}

} // namespace kp::ui
