#include "ui/cache/entry_actions.h"

#include "ui/cache/cache_library.h"
#include "ui/cache/cache_model.h"
#include "ui/cache/cache_table.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"

#include <QClipboard>
#include <QDesktopServices>
#include <QGuiApplication>
#include <QMenu>
#include <QUrl>

namespace kp::ui {
namespace {

constexpr std::size_t mostToCopy = 10'000;

bool isOwn(const ItemFacts& facts) {
    return static_cast<Tool>(facts.tool) == Tool::Kernelpad;
}

bool hasOwnUnpinned(const ItemSet& items) {
    return std::ranges::any_of(items.slots, [&](Slot slot) {
        return isOwn(items.snapshot->facts[slot]) && !items.snapshot->facts[slot].isPinned;
    });
}

} // namespace

EntryActions::EntryActions(CacheTable& table, CacheModel& model, CacheLibrary& library)
    : QObject(&table), m_table(table), m_model(model), m_library(library), m_enlarge(add(tr("Inspect"), "enlarge", {})),
      m_pin(add(tr("Pin"), "pin", QKeySequence("Ctrl+D"))),
      m_copyNames(add(tr("Copy name"), "copy", QKeySequence::Copy)),
      m_copyPaths(add(tr("Copy path"), {}, QKeySequence("Ctrl+Shift+C"))),
      m_purge(add(tr("Purge selected…"), "trash", Qt::Key_Delete)) {
    connect(m_enlarge, &QAction::triggered, this, &EntryActions::enlargeRequested);
    connect(m_purge, &QAction::triggered, this, &EntryActions::purgeRequested);
    connect(m_pin, &QAction::triggered, this, [this] { togglePins(m_table.selectedItems()); });
    connect(m_copyNames, &QAction::triggered, this,
            [this] { copy([](const CacheItem& item) { return toQt(nameOfItem(item)); }); });
    connect(m_copyPaths, &QAction::triggered, this,
            [this] { copy([](const CacheItem& item) { return pathText(item.path()); }); });
    connect(&table, &CacheTable::pinClicked, this, [this](Slot slot) {
        togglePins({m_model.listing().snapshot, {slot}});
    });
    connect(&table, &QWidget::customContextMenuRequested, this, &EntryActions::showMenu);
    connect(&table, &CacheTable::activated, this, [this](const QModelIndex& index) {
        if (m_model.itemAt(index.row()) != nullptr)
            m_enlarge->trigger();
    });
    follow({});
}

void EntryActions::follow(const ItemSet& selected) {
    const std::size_t count = selected.slots.size();
    m_enlarge->setEnabled(count == 1 || count == 2);
    m_enlarge->setText(count == 2 ? tr("Compare") : tr("Inspect"));
    m_pin->setEnabled(
        std::ranges::any_of(selected.slots, [&](Slot slot) { return isOwn(selected.snapshot->facts[slot]); }));
    m_pin->setText(!m_pin->isEnabled() || hasOwnUnpinned(selected) ? tr("Pin") : tr("Unpin"));
    m_copyNames->setEnabled(count > 0 && count <= mostToCopy);
    m_copyPaths->setEnabled(m_copyNames->isEnabled());
    m_purge->setEnabled(count > 0);
}

QAction* EntryActions::add(const QString& text, const QString& icon, const QKeySequence& keys) {
    auto* action = new QAction(icon.isEmpty() ? QIcon() : themedIcon(icon), text, this);
    action->setShortcut(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    m_table.addAction(action);
    return action;
}

void EntryActions::togglePins(ItemSet items) {
    Q_EMIT pinsChanging();
    m_library.alter([items = std::move(items)](const std::stop_token& stop) {
        const bool isPinned = hasOwnUnpinned(items);
        for (const Slot slot : items.slots) {
            if (isOwn(items.snapshot->facts[slot]) && !stop.stop_requested())
                setPinned(items.snapshot->item(slot), isPinned);
        }
    });
}

void EntryActions::copy(QString (*textOf)(const CacheItem&)) const {
    const ItemSet items = m_table.selectedItems();
    QStringList lines;
    for (const Slot slot : m_model.listing().shown) {
        if (std::ranges::binary_search(items.slots, slot))
            lines << textOf(items.snapshot->item(slot));
    }
    QGuiApplication::clipboard()->setText(lines.join('\n'));
}

void EntryActions::showMenu(const QPoint& position) {
    auto* menu = new QMenu(&m_table);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions({m_enlarge, m_pin});
    menu->addSeparator();
    menu->addActions({m_copyNames, m_copyPaths});
    const int row = m_table.currentIndex().row();
    if (const CacheItem* item = row >= 0 ? m_model.itemAt(row) : nullptr) {
        menu->addAction(themedIcon("folder"), tr("Open its folder"), this, [folder = item->path().parent_path()] {
            QDesktopServices::openUrl(QUrl::fromLocalFile(pathText(folder)));
        });
        menu->addSeparator();
        const auto addFilter = [&](const QString& name, auto condition, auto value) {
            menu->addAction(tr("Show only %1").arg(withoutMnemonics(cutShort(name, 40))), this,
                            [this, condition, value] {
                                m_model.changeQuery([&](CacheQuery& query) { query.filter.*condition = value; });
                            });
        };
        if (!item->kernels.empty())
            addFilter(oneLine(item->kernels.front()), &CacheFilter::search, item->kernels.front());
        addFilter(toolName(item->tool), &CacheFilter::tool, item->tool);
        if (!item->target.empty())
            addFilter(targetName(item->target), &CacheFilter::target, item->target);
    }
    menu->addSeparator();
    menu->addAction(m_purge);
    menu->popup(m_table.viewport()->mapToGlobal(position));
}

} // namespace kp::ui
