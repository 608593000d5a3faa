#include "ui/cache/cache_page.h"

#include "ui/cache/budget_panel.h"
#include "ui/cache/cache_model.h"
#include "ui/cache/cache_table.h"
#include "ui/cache/cache_text.h"
#include "ui/cache/entry_actions.h"
#include "ui/cache/filter_bar.h"
#include "ui/cache/folders_panel.h"
#include "ui/cache/precompile_panel.h"
#include "ui/cache/purge_panel.h"
#include "ui/cache/selection_panel.h"
#include "ui/cache/space_overview.h"
#include "ui/inspect/inspector_view.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/model/session/machine.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>
#include <QSplitter>
#include <QToolButton>

namespace kp::ui {
namespace {

QToolButton* makeBarButton(const QString& text, const QString& icon, const QString& toolTip) {
    QToolButton* button = makeIconButton(text, icon);
    button->setText(text);
    button->setToolTip(toolTip);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

/// Whether the inspector would show the same. A hit or a new scan reports an item again.
bool isAlike(const std::shared_ptr<const CacheItem>& left, const std::shared_ptr<const CacheItem>& right) {
    const auto essenceOf = [](const CacheItem& item) {
        return std::tie(item.root->folder, item.relativePath, item.tool, item.bytes, item.state, item.codeHash,
                        item.isPinned);
    };
    return essenceOf(*left) == essenceOf(*right);
}

} // namespace

CachePage::CachePage(Machine& machine, SettingsStore& settings)
    : Surface(Layer::Content), m_library(machine.environment().cacheRoot, settings), m_model(new CacheModel(this)),
      m_status(new Label({}, TextRole::Caption, Tone::Faint)), m_enlarge(makeBarButton({}, "enlarge", {})),
      m_overviewToggle(makeBarButton(tr("Overview"), "chart", tr("Show or hide the figures and the charts"))),
      m_banner(new Banner(tr("Cache message"))), m_overview(new SpaceOverview(m_library, *m_model)),
      m_filters(new FilterBar(*m_model)), m_table(new CacheTable(*m_model)),
      m_actions(new EntryActions(*m_table, *m_model, m_library)), m_placeholder(new Placeholder(m_table, "cache")),
      m_list(new QWidget), m_side(new QStackedWidget), m_inspector(new InspectorView(machine)),
      m_summary(new SelectionPanel({m_actions->pinAction(), m_actions->purgeAction()})),
      m_folders(new FoldersPanel(m_library, settings)), m_budget(new BudgetPanel(m_library)),
      m_purge(new PurgePanel(machine)), m_precompile(new PrecompilePanel(machine)) {
    // The first scan runs while the page is laid out.
    m_library.setWatching(true);
    layOut();
    connectPanels();
    setFocusProxy(m_filters->searchField());
    connect(&m_library, &CacheLibrary::snapshotChanged, this, [this] { m_model->setSnapshot(m_library.snapshot()); });
    connect(&m_library, &CacheLibrary::statusChanged, this, &CachePage::followProgress);
    connect(&m_library, &CacheLibrary::failed, this,
            [this](const QString& message) { m_banner->present(Tone::Danger, message); });
    connect(m_table, &CacheTable::rearranged, this, &CachePage::followListing);
    connect(m_table, &CacheTable::selectedItemsChanged, this, [this] {
        if (m_openPanel == m_purge)
            m_purge->revise(purgeOffer());
        else
            m_openPanel = nullptr;
        followSelection();
    });
    new QShortcut(QKeySequence::Find, this, [this] {
        setEnlarged(false);
        m_filters->searchField()->setFocus();
        m_filters->searchField()->selectAll();
    });
    m_model->setSnapshot(m_library.snapshot());
    setEnlarged(false);
    followProgress();
    showSide();
}

CachePage::~CachePage() {
    // The widgets refer to the library and the model, which would otherwise end first.
    m_table->disconnect(this);
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void CachePage::showEvent(QShowEvent* /*event*/) {
    m_library.setWatching(true);
}

void CachePage::hideEvent(QHideEvent* /*event*/) {
    m_library.setWatching(false);
}

void CachePage::keyPressEvent(QKeyEvent* event) {
    QLineEdit* search = m_filters->searchField();
    const int key = event->key();
    if (key == Qt::Key_Escape && m_list->isHidden()) {
        setEnlarged(false);
    } else if (key == Qt::Key_Escape) {
        search->hasFocus() ? search->clear() : m_table->clearSelection();
    } else if (search->hasFocus() && (key == Qt::Key_Down || key == Qt::Key_Return) && m_model->rowCount() > 0) {
        m_table->setFocus();
        m_table->setCurrentIndex(m_model->index(0, 0));
    } else if (m_table->hasFocus() && !event->text().isEmpty() && event->text().front().isPrint()) {
        search->setFocus();
        search->setText(event->text());
    } else {
        Surface::keyPressEvent(event);
    }
}

QWidget* CachePage::makeBar() {
    m_overviewToggle->setCheckable(true);
    m_overviewToggle->setChecked(true);
    QToolButton* folders = makeBarButton(tr("Folders"), "folder", tr("See the folders that are read, and add others"));
    QToolButton* precompile = makeBarButton(tr("Precompile"), "compile", tr("Fill the cache for several targets"));
    QToolButton* refresh = makeIconButton(tr("Read everything again"), "refresh");
    QPushButton* purge = makeButton(tr("Purge…"), "trash");
    connect(m_enlarge, &QToolButton::clicked, this, [this] { setEnlarged(!m_list->isHidden()); });
    connect(m_overviewToggle, &QToolButton::clicked, this, [this] { setEnlarged(false); });
    connect(folders, &QToolButton::clicked, this, [this] { openPanel(m_folders); });
    connect(precompile, &QToolButton::clicked, this, [this] { openPanel(m_precompile); });
    connect(refresh, &QToolButton::clicked, &m_library, &CacheLibrary::readAll);
    connect(purge, &QPushButton::clicked, this, &CachePage::startPurge);

    auto* bar = new Surface(Layer::Panel, Qt::BottomEdge);
    QBoxLayout* row = makeRow(bar, space::small, {space::large, space::small, space::large, space::small + 1});
    row->addWidget(new Label(tr("Cache"), TextRole::Heading));
    row->addSpacing(space::tiny);
    row->addWidget(m_status->elided(), 1);
    for (QWidget* each :
         std::initializer_list<QWidget*>{m_enlarge, m_overviewToggle, folders, precompile, refresh, purge})
        row->addWidget(each);
    return bar;
}

void CachePage::layOut() {
    m_placeholder->setContentsMargins(space::small, 0, space::tiny, 0);
    QBoxLayout* list = makeColumn(m_list);
    list->addWidget(m_filters);
    list->addWidget(m_placeholder, 1);
    for (QWidget* each :
         std::initializer_list<QWidget*>{m_folders, m_inspector, m_summary, m_budget, m_purge, m_precompile})
        m_side->addWidget(each);
    m_side->setMinimumWidth(380);
    QBoxLayout* column = makeColumn(this);
    column->addWidget(makeBar());
    column->addWidget(m_banner);
    column->addWidget(m_overview);
    column->addWidget(makeSplitter(Qt::Horizontal, m_list, m_side, {840, 450}), 1);
}

void CachePage::connectPanels() {
    for (SidePanel* panel : std::initializer_list<SidePanel*>{m_folders, m_budget, m_purge, m_precompile}) {
        connect(panel, &SidePanel::closeRequested, this, [this] {
            openPanel(nullptr);
            m_model->rowCount() > 0 ? m_table->setFocus() : setFocus();
        });
    }
    connect(m_summary, &SidePanel::closeRequested, m_table, &CacheTable::clearSelection);
    connect(m_overview, &SpaceOverview::budgetClicked, this, [this] {
        m_budget->start();
        openPanel(m_budget);
    });
    connect(m_purge, &PurgePanel::finished, this, [this] {
        m_library.refresh();
        openPanel(m_purge);
    });
    connect(m_precompile, &PrecompilePanel::finished, &m_library, &CacheLibrary::refresh);
    connect(m_actions, &EntryActions::purgeRequested, this, &CachePage::startPurge);
    connect(m_actions, &EntryActions::enlargeRequested, this, [this] {
        openPanel(nullptr);
        setEnlarged(true);
    });
    // Its preview would no longer be true.
    connect(m_actions, &EntryActions::pinsChanging, this, [this] {
        if (m_openPanel == m_purge)
            openPanel(nullptr);
    });
}

void CachePage::followProgress() {
    const bool wasComplete = m_isComplete;
    m_isComplete = !m_library.isReadingAll() && (wasComplete || m_model->listing().snapshot == m_library.snapshot());
    const CacheStatus& caches = m_library.status();
    QString status =
        m_isComplete ? tr("Watching %1")
                           .arg(caches.roots.size() == 1 ? tr("1 folder") : tr("%1 folders").arg(caches.roots.size()))
                     : tr("Reading… %1 so far").arg(entriesText(m_library.snapshot()->all.entries));
    if (!caches.notices.empty())
        status += tr(". Not everything could be read: see Folders.");
    m_status->setText(status);
    m_status->setTone(caches.notices.empty() ? Tone::Faint : Tone::Warning);
    if (m_isComplete && wasComplete)
        return;
    showEmptiness();
    if (m_isComplete != wasComplete && m_openPanel == m_purge)
        m_purge->revise(purgeOffer());
}

void CachePage::followListing() {
    const CacheQuery& query = m_model->listing().query;
    const CacheQuery before = std::exchange(m_listedQuery, query);
    // What other processes write never changes a preview, since the user may be about to confirm it.
    if (m_openPanel == m_purge && (query.filter != before.filter || query.grouping != before.grouping))
        m_purge->revise(purgeOffer());
    followProgress();
    showEmptiness();
    followSelection();
}

void CachePage::followSelection() {
    const ItemSet selected = m_table->selectedItems();
    m_selectedCount = selected.slots.size();
    m_actions->follow(selected);
    std::vector<std::shared_ptr<const CacheItem>> inspected;
    if (m_selectedCount > 2) {
        m_summary->showItems(selected);
    } else {
        for (const Slot slot : selected.slots)
            inspected.push_back(selected.snapshot->items[slot]);
    }
    if (!std::ranges::is_permutation(inspected, m_inspected, isAlike)) {
        // A comparison reads from the older to the newer.
        std::ranges::stable_sort(inspected, {}, [](const auto& item) { return item->lastUsedAt; });
        m_inspected = inspected;
        if (inspected.empty())
            m_inspector->clear();
        else if (inspected.size() == 1)
            m_inspector->showItem(*inspected[0]);
        else
            m_inspector->showComparison(*inspected[0], *inspected[1]);
    }
    showSide();
}

void CachePage::showEmptiness() {
    const CacheListing& listing = m_model->listing();
    if (!listing.rows.empty())
        return m_placeholder->showContent();
    if (!m_isComplete)
        return m_placeholder->showNote(tr("Reading the caches…"), {});
    if (listing.snapshot->all.entries == 0) {
        m_placeholder->showNote(tr("No cached kernels"),
                                tr("What you compile here is kept, and the caches of CuPy, Triton, Warp, PyTorch and "
                                   "others are found at their usual places."));
        m_placeholder->offer({{tr("Precompile a project"), [this] { openPanel(m_precompile); }},
                              {tr("Look in another folder…"), [this] { m_folders->chooseAndAdd(); }}});
        return;
    }
    if (listing.query.filter == CacheFilter())
        m_placeholder->showNote(tr("No duplicates"), tr("No two entries hold the same code."));
    else
        m_placeholder->showNote(tr("No entry matches"), tr("Try fewer words, or remove a filter."));
    m_placeholder->offer(
        {{tr("Show everything"), [this] { m_model->changeQuery([](CacheQuery& query) { query = {}; }); }}});
}

void CachePage::openPanel(SidePanel* panel) {
    m_openPanel = panel;
    showSide();
    if (panel != nullptr)
        panel->setFocus();
}

void CachePage::showSide() {
    QWidget* side = m_openPanel;
    if (side == nullptr && m_selectedCount == 0)
        side = m_folders;
    else if (side == nullptr)
        side = m_selectedCount > 2 ? static_cast<QWidget*>(m_summary) : m_inspector;
    m_folders->setClosable(m_selectedCount > 0);
    m_side->setCurrentWidget(side);
    m_enlarge->setVisible(side == m_inspector);
    if (side != m_inspector && m_list->isHidden())
        setEnlarged(false);
}

void CachePage::setEnlarged(bool isEnlarged) {
    const bool wasEnlarged = isVisible() && m_list->isHidden();
    m_list->setHidden(isEnlarged);
    m_overview->setHidden(isEnlarged || !m_overviewToggle->isChecked());
    m_enlarge->setText(isEnlarged ? tr("Back to the table") : tr("Enlarge the details"));
    m_enlarge->setAccessibleName(m_enlarge->text());
    m_enlarge->setToolTip(isEnlarged ? tr("Esc") : tr("Give the details the whole page (Enter)"));
    m_enlarge->setIcon(themedIcon(isEnlarged ? "shrink" : "enlarge"));
    if (isEnlarged)
        m_enlarge->setFocus();
    else if (wasEnlarged)
        m_table->setFocus();
}

PurgeOffer CachePage::purgeOffer() const {
    const CacheListing& listing = m_model->listing();
    return {m_table->selectedItems(), {listing.snapshot, listing.shown}, m_isComplete};
}

void CachePage::startPurge() {
    using enum PurgeKind;
    const CacheQuery& query = m_model->query();
    PurgeKind kind = query.filter == CacheFilter() ? Unused : Shown;
    if (m_selectedCount > 0)
        kind = Selected;
    else if (query.grouping == Grouping::Duplicates)
        kind = ExtraCopies;
    m_purge->start(purgeOffer(), kind);
    openPanel(m_purge);
}

} // namespace kp::ui
