#pragma once

#include "core/cache/listing.h"

#include <QTableView>

namespace kp::ui {

class CacheModel;

/// The table of a CacheModel. Its selection and its place stay with the same items when the rows change.
class CacheTable : public QTableView {
    Q_OBJECT

public:
    explicit CacheTable(CacheModel& model);

    /// Sorted by slot. A selected group stands for all of its members. That, like Select All, is a choice in bulk.
    ItemSet selectedItems() const;
    void selectAll() override;

Q_SIGNALS:
    /// Other items are selected than before.
    void selectedItemsChanged();
    /// The rows have changed, and the selection is back.
    void rearranged();
    void pinClicked(kp::Slot slot);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    /// Names a row in any listing: whether it is a group, and its key or slot.
    using RowKey = std::pair<bool, std::uint64_t>;
    struct Place {
        std::vector<bool> isSlotSelected;
        std::vector<std::uint64_t> selectedGroups; ///< Sorted.
        std::size_t selectedCount = 0;
        std::optional<RowKey> current;
        std::optional<RowKey> top;
        int topRow = 0;
        CacheQuery query;
    };

    RowKey keyOf(int row) const;
    void rememberPlace();
    void restorePlace();
    QItemSelection rememberedSelection() const;
    void toggleGroup(int row);

    CacheModel& m_model;
    bool m_isFromSelectAll = false;
    std::optional<Place> m_place; ///< Set while the model resets.
};

} // namespace kp::ui
