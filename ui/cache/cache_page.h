#pragma once

#include "ui/cache/cache_library.h"
#include "ui/cache/side_panel.h"

class QStackedWidget;

namespace kp::ui {

class Banner;
class BudgetPanel;
class CacheModel;
class CacheTable;
class EntryActions;
class FilterBar;
class FoldersPanel;
class InspectorView;
class Machine;
class SpaceOverview;
class Placeholder;
class PrecompilePanel;
class PurgePanel;
class SelectionPanel;
struct PurgeOffer;

/// The Cache mode. It reads the disk only while it is in view.
class CachePage : public Surface {
    Q_OBJECT

public:
    CachePage(Machine& machine, SettingsStore& settings);
    ~CachePage() override;

    InspectorView* inspector() const { return m_inspector; }
    const CacheModel& model() const { return *m_model; }
    /// Every cache has been read once, and the table shows it.
    bool isComplete() const { return m_isComplete; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* makeBar();
    void layOut();
    void connectPanels();
    void followProgress();
    void followListing();
    void followSelection();
    void showEmptiness();
    /// Null gives the side back to the selection, or without one to the folders.
    void openPanel(SidePanel* panel);
    void showSide();
    void setEnlarged(bool isEnlarged);
    PurgeOffer purgeOffer() const;
    void startPurge();

    CacheLibrary m_library;
    CacheModel* m_model;
    Label* m_status;
    QToolButton* m_enlarge;
    QToolButton* m_overviewToggle;
    Banner* m_banner;
    SpaceOverview* m_overview;
    FilterBar* m_filters;
    CacheTable* m_table;
    EntryActions* m_actions;
    Placeholder* m_placeholder;
    QWidget* m_list;
    QStackedWidget* m_side;
    InspectorView* m_inspector;
    SelectionPanel* m_summary;
    FoldersPanel* m_folders;
    BudgetPanel* m_budget;
    PurgePanel* m_purge;
    PrecompilePanel* m_precompile;

    SidePanel* m_openPanel = nullptr;
    std::size_t m_selectedCount = 0;
    std::vector<std::shared_ptr<const CacheItem>> m_inspected;
    CacheQuery m_listedQuery;
    bool m_isComplete = false;
};

} // namespace kp::ui
