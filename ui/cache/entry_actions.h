#pragma once

#include "core/cache/listing.h"

#include <QObject>

class QAction;

namespace kp::ui {

class CacheLibrary;
class CacheModel;
class CacheTable;

/// What can be done with the table's selection, by its keys and by its context menu.
class EntryActions : public QObject {
    Q_OBJECT

public:
    EntryActions(CacheTable& table, CacheModel& model, CacheLibrary& library);

    QAction* pinAction() const { return m_pin; }
    QAction* purgeAction() const { return m_purge; }
    /// Enables and names the actions for these items.
    void follow(const ItemSet& selected);

Q_SIGNALS:
    void purgeRequested();
    void enlargeRequested();
    void pinsChanging();

private:
    QAction* add(const QString& text, const QString& icon, const QKeySequence& keys);
    /// Pins those of our own, or where all are pinned, unpins them.
    void togglePins(ItemSet items);
    void copy(QString (*textOf)(const CacheItem&)) const;
    void showMenu(const QPoint& position);

    CacheTable& m_table;
    CacheModel& m_model;
    CacheLibrary& m_library;
    QAction* m_enlarge;
    QAction* m_pin;
    QAction* m_copyNames;
    QAction* m_copyPaths;
    QAction* m_purge;
};

} // namespace kp::ui
