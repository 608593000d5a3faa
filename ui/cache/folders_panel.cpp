#include "ui/cache/folders_panel.h"

#include "ui/cache/cache_library.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/workspace/settings.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

namespace kp::ui {

FoldersPanel::FoldersPanel(const CacheLibrary& library, SettingsStore& settings)
    : SidePanel(tr("Folders")), m_library(library), m_settings(settings) {
    QPushButton* add = makeButton(tr("Add a folder…"), "plus");
    footer().addWidget((new Label(tr("Select an entry to look inside it."), TextRole::Caption, Tone::Faint))->elided(),
                       1);
    footer().addWidget(add);
    setFocusProxy(add);
    connect(add, &QPushButton::clicked, this, &FoldersPanel::chooseAndAdd);
    connect(&library, &CacheLibrary::statusChanged, this, &FoldersPanel::showFolders);
    connect(&library, &CacheLibrary::snapshotChanged, this, &FoldersPanel::showAmounts);
}

void FoldersPanel::chooseAndAdd() {
    const auto chosen = chooseFolder(this, tr("Add a folder of caches or binaries"));
    if (!chosen)
        return;
    m_settings.update([&](Settings& settings) {
        if (std::ranges::count(settings.cacheFolders, *chosen, &CacheRoot::folder) == 0)
            settings.cacheFolders.push_back({*chosen});
    });
}

void FoldersPanel::showFolders() {
    const CacheStatus& caches = m_library.status();
    const std::vector<CacheRoot>& added = m_settings.values().cacheFolders;
    if (caches.roots == m_roots && added == m_added && caches.notices == m_notices)
        return;
    m_roots = caches.roots;
    m_added = added;
    m_notices = caches.notices;
    m_amounts.clear();
    clearLayout(&body());
    for (const CacheRoot& root : m_roots) {
        const auto same = std::ranges::find(m_added, root.folder, &CacheRoot::folder);
        addRow(root, same == m_added.end() ? nullptr : &*same);
    }
    for (const std::string& notice : m_notices)
        addRemark(body(), Tone::Warning, toQt(notice));
    body().addStretch();
    showAmounts();
}

void FoldersPanel::showAmounts() {
    for (std::size_t index = 0; index < m_roots.size(); ++index) {
        const Amount amount = m_library.snapshot()->amountIn(m_roots[index].folder);
        m_amounts[index]->setText(amount.entries == 0 ? tr("No entries") : amountText(amount));
    }
}

void FoldersPanel::addRow(const CacheRoot& root, const CacheRoot* added) {
    constexpr int indent = space::large + space::small;
    const fs::path folder = root.folder;
    QBoxLayout* column = makeColumn(nullptr, 2, {0, 0, 0, space::tiny});
    body().addLayout(column);
    QBoxLayout* top = makeRow(nullptr, space::small);
    column->addLayout(top);
    top->addWidget(new ToolDot(root.tool));
    top->addWidget((new Label(root.tool ? toQt(titleOf(*root.tool)) : oneLine(folder.filename().native())))->elided(),
                   1);
    top->addWidget(m_amounts.emplace_back(new Label({}, TextRole::Body, Tone::Muted)));
    auto* path = new Label(shortPathText(folder), TextRole::Caption, Tone::Faint);
    QBoxLayout* place = makeRow(nullptr, 0, {indent, 0, 0, 0});
    column->addLayout(place);
    place->addWidget(path->elided(Qt::ElideMiddle));
    if (added == nullptr)
        return;

    QComboBox* owner = makeChooser(tr("Owner of %1").arg(pathText(folder)), 16);
    owner->setToolTip(tr("Where a folder's layout does not prove whose cache it is, its files are listed as loose "
                         "binaries, which go only one by one. Name the tool to purge them in bulk."));
    owner->addItem(tr("Tell the tool by the contents"));
    for (const auto& [tool, name] : enumNames(Tool{})) {
        if (tool != Tool::Loose)
            owner->addItem(tr("Belongs to %1").arg(toQt(titleOf(tool))), static_cast<int>(tool));
    }
    owner->setCurrentIndex(added->tool ? std::max(0, owner->findData(static_cast<int>(*added->tool))) : 0);
    connect(owner, &QComboBox::activated, this, [this, owner, folder](int choice) {
        setOwner(folder, choice == 0 ? std::nullopt : std::optional(static_cast<Tool>(owner->currentData().toInt())));
    });
    QPushButton* forget = makeButton(tr("Forget"));
    forget->setAccessibleName(tr("Forget %1").arg(pathText(folder)));
    forget->setToolTip(tr("Stop listing this folder. Nothing in it is removed."));
    connect(forget, &QPushButton::clicked, this, [this, folder] {
        m_settings.update([&](Settings& settings) {
            std::erase_if(settings.cacheFolders, [&](const CacheRoot& each) { return each.folder == folder; });
        });
    });
    QBoxLayout* controls = makeRow(nullptr, space::small, {indent, space::tiny, 0, 0});
    column->addLayout(controls);
    controls->addWidget(owner, 1);
    controls->addWidget(forget);
}

void FoldersPanel::setOwner(const fs::path& folder, std::optional<Tool> tool) {
    m_settings.update([&](Settings& settings) {
        for (CacheRoot& root : settings.cacheFolders) {
            if (root.folder == folder)
                root.tool = tool;
        }
    });
}

} // namespace kp::ui
