#pragma once

#include "core/cache/listing.h"
#include "ui/kit/task_queue.h"

#include <QAbstractTableModel>

namespace kp::ui {

/// The rows of a listing. It filters, sorts and groups on a thread of its own, and resets when that has an answer.
class CacheModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Role {
        ShareRole = Qt::UserRole, ///< Of the size of the largest item, or group, from 0 to 1.
        NoteRole,                 ///< What follows a name: an item's source, or a group's count.
    };

    using QAbstractTableModel::QAbstractTableModel;

    void setSnapshot(std::shared_ptr<const CacheSnapshot> snapshot);
    /// The latest, which the listing may not have caught up with.
    const CacheQuery& query() const { return m_query; }
    void changeQuery(const std::function<void(CacheQuery&)>& change);

    const CacheListing& listing() const { return m_listing; }
    bool isArranging() const { return m_isArranging; }
    /// Each is null for a row of the other kind.
    const CacheItem* itemAt(int row) const;
    const ItemGroup* groupAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

Q_SIGNALS:
    void queryChanged();

private:
    void arrange();
    QVariant groupData(const ItemGroup& group, CacheColumn column, int role) const;

    CacheListing m_listing;
    std::shared_ptr<const CacheSnapshot> m_snapshot = m_listing.snapshot;
    CacheQuery m_query;
    bool m_isArranging = false;
    CacheListingBuilder m_listingBuilder; ///< Only the queue's thread uses it.
    TaskQueue m_queue;
};

} // namespace kp::ui
