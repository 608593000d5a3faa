#include "ui/learn/start/start_page.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/learn/start/cards.h"
#include "ui/model/examples.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/settings.h"

#include <QGridLayout>
#include <QPushButton>
#include <QScrollArea>

namespace kp::ui {
namespace {

constexpr int cardColumns = 4;
constexpr int widestWelcome = 1080;
constexpr int sidebarWidth = 340;
constexpr std::size_t mostRecentShown = 6;

Tone toneOf(Health health) {
    if (health == Health::Good)
        return Tone::Good;
    return health == Health::Limited ? Tone::Warning : Tone::Danger;
}

QLayout* makeCheckRow(const MachineCheck& check) {
    QBoxLayout* title = makeRow(nullptr, space::small);
    title->addWidget((new Label(toQt(check.found)))->elided(), 1);
    title->addWidget(new Label(toQt(check.subject), TextRole::Caption, Tone::Faint));
    QBoxLayout* text = makeColumn(nullptr, 2);
    text->addLayout(title);
    auto* detail = new Label(toQt(check.detail), TextRole::Caption, Tone::Faint);
    text->addWidget(check.detail.starts_with('/') ? detail->elided(Qt::ElideMiddle) : detail->wrapped());
    if (!check.advice.empty())
        text->addWidget((new Label(toQt(check.advice), TextRole::Caption, Tone::Muted))->wrapped());

    QBoxLayout* row = makeRow(nullptr, space::small);
    row->addWidget(new IconView(statusIcon(toneOf(check.health))), 0, Qt::AlignTop);
    row->addLayout(text, 1);
    return row;
}

QLayout* makeKeyList() {
    const std::array<std::pair<const char*, QString>, 8> keys{{{"Ctrl+Enter", StartPage::tr("Run")},
                                                               {"F6", StartPage::tr("Check for bugs")},
                                                               {"F7", StartPage::tr("Profile")},
                                                               {"Ctrl+K", StartPage::tr("All commands")},
                                                               {"Ctrl+P", StartPage::tr("PTX and SASS")},
                                                               {"Ctrl+L", StartPage::tr("Launch form")},
                                                               {"Alt+1…7", StartPage::tr("Result tabs")},
                                                               {"F1", StartPage::tr("Manual")}}};
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(space::medium);
    grid->setVerticalSpacing(space::small);
    for (int number = 0; const auto& [key, meaning] : keys) {
        auto* name = new Label(key, TextRole::Caption);
        name->setFixedWidth(name->fontMetrics().horizontalAdvance(keys.front().first) + space::tiny);
        QBoxLayout* entry = makeRow(nullptr, space::medium);
        entry->addWidget(name);
        entry->addWidget((new Label(meaning, TextRole::Caption, Tone::Faint))->elided(), 1);
        grid->addLayout(entry, number / cardColumns, number % cardColumns);
        grid->setColumnStretch(number++ % cardColumns, 1);
    }
    return grid;
}

Label* makeIndentedTitle(const QString& text) {
    Label* title = makeSectionTitle(text);
    title->setIndent(space::small);
    return title;
}

} // namespace

StartPage::StartPage(const SettingsStore& settings, const Machine& machine)
    : m_settings(settings), m_machine(machine), m_recentFiles(makeColumn(nullptr)),
      m_checks(makeColumn(nullptr, space::medium, padding(space::small, space::tiny))) {
    QBoxLayout* row = makeRow(this);
    row->addWidget(makeScrolling(makeWelcome(), Layer::Content), 1);
    row->addWidget(makeSidebar());
    connect(&settings, &SettingsStore::changed, this, &StartPage::showRecentFiles);
    connect(&machine, &Machine::checked, this, &StartPage::showChecks);
    showRecentFiles();
    showChecks();
}

QLayout* StartPage::makeCards(bool areDemos) {
    auto* cards = new QGridLayout;
    cards->setSpacing(space::medium);
    for (int number = 0; const Example& example : examples()) {
        if (example.picture().isEmpty() == areDemos)
            continue;
        auto* card = new ExampleCard(example, number);
        connect(card, &Card::clicked, this, [this, &example] { Q_EMIT exampleChosen(example); });
        cards->addWidget(card, number / cardColumns, number % cardColumns);
        cards->setColumnStretch(number++ % cardColumns, 1);
    }
    return cards;
}

QWidget* StartPage::makeWelcome() {
    QPushButton* create = makePrimaryButton(tr("New kernel"), "plus");
    QPushButton* open = makeButton(tr("Open…"), "folder");
    connect(create, &QPushButton::clicked, this, &StartPage::newRequested);
    connect(open, &QPushButton::clicked, this, &StartPage::openRequested);
    QPushButton* learn = makeButton(tr("Take the course"), "learn");
    connect(learn, &QPushButton::clicked, this, &StartPage::courseRequested);
    setFocusProxy(create);

    QBoxLayout* title = makeRow(nullptr, space::small);
    title->addWidget(new IconView(themedIcon("logo", Tone::Accent), 36));
    title->addWidget(new Label("Kernelpad", TextRole::Title), 1);
    for (QPushButton* button : {create, open, learn}) {
        button->setFixedHeight(controlHeight + space::tiny);
        title->addWidget(button);
    }

    auto* content = new QWidget;
    content->setMaximumWidth(widestWelcome);
    QBoxLayout* column = makeColumn(content, space::small, {40, 32, 40, space::huge});
    column->addLayout(title);
    column->addWidget(
        (new Label(tr("Open any .cu file, or write a kernel, and press Run. No build files, and no GPU needed."),
                   TextRole::Body, Tone::Muted))
            ->wrapped());
    column->addSpacing(space::medium);
    for (const bool areDemos : {true, false}) {
        column->addWidget(makeSectionTitle(areDemos ? tr("Demos") : tr("Examples")));
        column->addLayout(makeCards(areDemos));
        column->addSpacing(space::medium);
    }
    column->addWidget(makeSectionTitle(tr("Keys")));
    column->addLayout(makeKeyList());
    column->addStretch();

    auto* centred = new QWidget;
    makeRow(centred)->addWidget(content);
    return centred;
}

QWidget* StartPage::makeSidebar() {
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content, space::tiny, padding(space::large, space::huge));
    column->addWidget(makeIndentedTitle(tr("This machine")));
    column->addLayout(m_checks);
    column->addSpacing(space::large);
    column->addWidget(makeIndentedTitle(tr("Recent")));
    column->addLayout(m_recentFiles);
    column->addStretch();

    auto* sidebar = new Surface(Layer::Panel, Qt::LeftEdge);
    sidebar->setFixedWidth(sidebarWidth);
    makeColumn(sidebar, 0, {1, 0, 0, 0})->addWidget(makeScrolling(content, Layer::Panel));
    return sidebar;
}

void StartPage::showRecentFiles() {
    const std::span files = m_settings.values().recentFiles;
    clearLayout(m_recentFiles);
    for (const fs::path& file : files.first(std::min(files.size(), mostRecentShown))) {
        auto* card = new RecentFileCard(file);
        connect(card, &Card::clicked, this, [this, file] { Q_EMIT fileChosen(file); });
        m_recentFiles->addWidget(card);
    }
    if (files.empty()) {
        auto* note = new Label(tr("Files that you open appear here. You can drop a source or a binary on this window."),
                               TextRole::Caption, Tone::Faint);
        note->setContentsMargins(padding(space::small, space::tiny));
        m_recentFiles->addWidget(note->wrapped());
    }
}

void StartPage::showChecks() {
    clearLayout(m_checks);
    for (const MachineCheck& check : m_machine.checks())
        m_checks->addLayout(makeCheckRow(check));
    if (m_machine.checks().empty())
        m_checks->addWidget(new Label(tr("Looking for the compiler and a GPU…"), TextRole::Caption, Tone::Faint));
}

} // namespace kp::ui
