#include "ui/editor/editor_pane.h"

#include "core/base/log.h"
#include "ui/editor/call_tip.h"
#include "ui/editor/completer.h"
#include "ui/editor/name_index.h"
#include "ui/editor/navigator.h"
#include "ui/editor/outline_button.h"
#include "ui/kit/code/find_bar.h"
#include "ui/kit/code/heat_margin.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/code/tint_layer.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/tab_pane.h"
#include "ui/model/workspace/workspace.h"

#include <QBoxLayout>
#include <QRegularExpression>
#include <QTabBar>

namespace kp::ui {
namespace {

template <typename Placed>
std::vector<Placed> thoseIn(const Document& document, const std::vector<Placed>& all) {
    const fs::path path = document.path().lexically_normal();
    std::vector<Placed> own;
    std::copy_if(all.begin(), all.end(), std::back_inserter(own),
                 [&](const Placed& each) { return each.place.file.native() == path.native(); });
    return own;
}

} // namespace

EditorPane::EditorPane(Workspace& workspace)
    : m_workspace(workspace), m_tabs(new TabPane(tr("Open files"), Layer::Content)),
      m_message(new Banner(tr("Editor message"))), m_findBar(new FindBar), m_names(new NameIndex(workspace, this)),
      m_completer(new Completer(*this, *m_names)), m_callTip(new CallTip(*this, *m_names)),
      m_navigator(new Navigator(*this, *m_names)), m_outline(new OutlineButton(*this, *m_names)) {
    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_tabs, 1);
    column->addWidget(m_message);
    column->addWidget(m_findBar);
    auto* corner = new QWidget;
    m_besideTabs = makeRow(corner, space::tiny);
    m_besideTabs->addWidget(m_outline);
    m_tabs->addAtEnd(corner);

    m_tabs->tabBar()->setTabsClosable(true);
    connect(m_tabs->tabBar(), &QTabBar::tabCloseRequested, this,
            [this](int index) { Q_EMIT closeRequested(documentOf(m_tabs->pageAt(index))); });
    connect(m_tabs->tabBar(), &QTabBar::currentChanged, this, [this] {
        m_findBar->setEditor(qobject_cast<SourceEditor*>(m_tabs->currentPage()));
        followCursor();
    });
    connect(&workspace, &Workspace::opened, this, [this] {
        m_offeredHeaders.clear();
        m_history.clear();
        m_message->hide();
    });
    connect(&workspace, &Workspace::textEdited, m_message, &QWidget::hide);
    connect(m_navigator, &Navigator::stayed, this, [this](Tone tone, const QString& reason) {
        m_cursorLine = builtPlaceOfCursor(); // Scintilla tells of a click only when it next paints.
        m_message->present(tone, reason);
    });
    connect(&workspace, &Workspace::documentAdded, this, &EditorPane::addTab);
    connect(&workspace, &Workspace::documentClosing, this,
            [this](Document* document) { m_tabs->removePage(document->editor()); });
    connect(&workspace, &Workspace::stateChanged, this, &EditorPane::nameTabs);
}

Document* EditorPane::current() const {
    return documentOf(m_tabs->currentPage());
}

void EditorPane::addBesideTabs(QWidget* widget) {
    m_besideTabs->insertWidget(m_besideTabs->count() - 1, widget);
}

void EditorPane::setToolkitFolders(std::vector<fs::path> folders) {
    m_names->setToolkitFolders(std::move(folders));
}

void EditorPane::focusEditor() {
    if (QWidget* editor = m_tabs->currentPage())
        editor->setFocus();
}

void EditorPane::showNextTab(int step) {
    QTabBar* bar = m_tabs->tabBar();
    if (bar->count() > 0)
        bar->setCurrentIndex((bar->currentIndex() + step + bar->count()) % bar->count());
    focusEditor();
}

void EditorPane::offerHeaders(std::span<const fs::path> headers) {
    constexpr std::size_t mostOffered = 5;
    for (const fs::path& header : headers) {
        if (m_offeredHeaders.size() == mostOffered || !m_offeredHeaders.insert(header).second)
            continue;
        try {
            m_workspace.openDocument(header);
        } catch (const Error& failure) {
            log::warning("{}", failure.what());
        }
    }
}

void EditorPane::goTo(const SourcePlace& place) {
    const Document& document = open(place.file);
    m_history.leave(*current());
    showPlace(document, place);
}

void EditorPane::jumpTo(const SourcePlace& place) {
    try {
        goTo(place);
    } catch (const Error& failure) {
        m_message->present(Tone::Danger, failure.what());
    }
}

void EditorPane::jumpToName(const SourcePlace& place, const QString& name) {
    jumpTo(place);
    const Document* document = m_workspace.findDocument(place.file);
    if (document == nullptr)
        return;
    const QRegularExpression word("\\b" + QRegularExpression::escape(name) + "\\b");
    if (const qsizetype index = document->editor()->text(place.line - 1).indexOf(word); index >= 0)
        document->editor()->goTo(place.line, static_cast<int>(index) + 1);
}

void EditorPane::goToDefinition() {
    m_navigator->follow();
}

void EditorPane::complete() {
    m_completer->openOnRequest();
}

void EditorPane::showCallTip() {
    m_callTip->openOnRequest();
}

void EditorPane::showOutline() {
    m_outline->open();
}

void EditorPane::reveal(const SourcePlace& place) {
    if (const Document* document = place.line > 0 ? m_workspace.findDocument(place.file) : nullptr) {
        m_tabs->showPage(document->editor());
        document->editor()->reveal(place.line);
    }
}

void EditorPane::mark(std::vector<Problem> problems) {
    m_problems = std::move(problems);
    for (const auto& document : m_workspace.documents())
        markIn(*document);
}

void EditorPane::showHeat(std::vector<LineHeat> heat) {
    m_heat = std::move(heat);
    for (const auto& document : m_workspace.documents())
        heatIn(*document);
}

std::optional<SourcePlace> EditorPane::selectHeat(const SourcePlace& profiledPlace) {
    for (const auto& document : m_workspace.documents())
        document->editor()->heatMargin().select(0);
    if (m_heat.empty() || !profiledPlace.file.is_absolute())
        return std::nullopt;
    SourceEditor* editor = open(profiledPlace.file).editor();
    const int line = editor->heatMargin().select(profiledPlace.line);
    if (line == 0)
        return std::nullopt;
    return SourcePlace{profiledPlace.file, line};
}

void EditorPane::dimHostLines(std::vector<HostLines> lines) {
    m_hostLines = std::move(lines);
    for (const auto& document : m_workspace.documents())
        dimIn(*document);
}

void EditorPane::showTints(std::vector<LineTint> tints) {
    for (const auto& document : m_workspace.documents())
        document->editor()->tints().startNumbering();
    changeTints(std::move(tints));
    m_cursorLine = builtPlaceOfCursor();
}

void EditorPane::changeTints(std::vector<LineTint> tints) {
    m_tints = std::move(tints);
    for (const auto& document : m_workspace.documents())
        tintIn(*document);
}

void EditorPane::linkLine(const SourcePlace& builtPlace) {
    m_linked = builtPlace;
    for (const auto& document : m_workspace.documents())
        document->editor()->tints().link(builtPlace.file == document->path().lexically_normal() ? builtPlace.line : 0);
}

SourcePlace EditorPane::presentPlaceOf(const SourcePlace& builtPlace) const {
    SourcePlace place = builtPlace;
    if (const Document* document = m_workspace.findDocument(place.file))
        place.line = document->editor()->tints().lineOf(place.line);
    return place;
}

SourcePlace EditorPane::builtPlaceOfCursor() const {
    const Document* document = current();
    if (document == nullptr)
        return {};
    const SourceEditor& editor = *document->editor();
    return {document->path().lexically_normal(), editor.tints().builtLineOf(editor.cursorLine())};
}

void EditorPane::setZoom(int zoom) {
    constexpr int smallest = -4;
    constexpr int largest = 20;
    const int former = std::exchange(m_zoom, std::clamp(zoom, smallest, largest));
    for (const auto& document : m_workspace.documents()) {
        if (document->editor()->zoom() != m_zoom)
            document->editor()->zoomTo(m_zoom);
    }
    if (former != m_zoom)
        Q_EMIT zoomChanged();
}

Document& EditorPane::open(const fs::path& file) {
    return m_names->includePath().isInToolkit(file) ? m_workspace.openReadOnly(file) : m_workspace.openDocument(file);
}

void EditorPane::showPlace(const Document& document, const SourcePlace& place) {
    m_message->hide();
    m_tabs->showPage(document.editor());
    if (place.line > 0)
        document.editor()->goTo(place.line, place.column);
    document.editor()->setFocus();
}

void EditorPane::retrace(JumpHistory::Direction direction) {
    const std::optional<SourcePlace> place =
        current() != nullptr ? m_history.step(direction, *current()) : std::nullopt;
    try {
        if (place)
            showPlace(open(place->file), *place);
    } catch (const Error& failure) {
        m_message->present(Tone::Danger, failure.what());
    }
}

void EditorPane::addTab(Document* document) {
    SourceEditor* editor = document->editor();
    editor->zoomTo(m_zoom);
    connect(editor, &QsciScintillaBase::SCN_ZOOM, this, [this, editor] { setZoom(editor->zoom()); });
    connect(editor, &QsciScintilla::cursorPositionChanged, this, &EditorPane::followCursor);
    connect(&editor->heatMargin(), &HeatMargin::lineClicked, this, &EditorPane::heatClicked);
    m_navigator->attach(*editor);
    m_callTip->attach(*editor);
    m_completer->attach(*editor); // The last to be attached is the first to hear Escape.
    m_tabs->addPage(editor, {});
    if (document == &m_workspace.source()) {
        m_tabs->setBadge(editor, {}, Tone::Normal); // Takes the place of the button that closes it.
    } else {
        markIn(*document);
        heatIn(*document);
        dimIn(*document);
        editor->tints().startNumbering();
        tintIn(*document);
    }
    nameTabs();
}

void EditorPane::nameTabs() {
    for (const auto& document : m_workspace.documents()) {
        const int index = m_tabs->indexOf(document->editor());
        m_tabs->tabBar()->setTabText(index, withoutMnemonics(document->title()) + (document->isModified() ? " •" : ""));
        m_tabs->tabBar()->setTabToolTip(index, document->isUntitled() ? "" : plainToolTip(pathText(document->path())));
    }
}

void EditorPane::markIn(const Document& document) const {
    document.editor()->mark(thoseIn(document, m_problems));
}

void EditorPane::heatIn(const Document& document) const {
    document.editor()->showHeat(thoseIn(document, m_heat));
}

void EditorPane::dimIn(const Document& document) const {
    const fs::path path = document.path().lexically_normal();
    std::vector<HostLines> own;
    const std::string* file = nullptr;
    bool isOwn = false;
    for (const HostLines& each : m_hostLines) {
        if (file == nullptr || *file != each.file)
            isOwn = fs::path(each.file).lexically_normal() == path;
        file = &each.file;
        if (isOwn)
            own.push_back(each);
    }
    document.editor()->dim(own);
}

void EditorPane::tintIn(const Document& document) const {
    TintLayer& layer = document.editor()->tints();
    layer.setTints(thoseIn(document, m_tints));
    layer.link(m_linked.file == document.path().lexically_normal() ? m_linked.line : 0);
}

void EditorPane::followCursor() {
    Q_EMIT cursorMoved();
    if (const SourcePlace place = builtPlaceOfCursor(); std::exchange(m_cursorLine, place) != place) {
        m_message->hide();
        Q_EMIT cursorLineChanged(place);
    }
}

Document* EditorPane::documentOf(const QWidget* editor) const {
    for (const auto& document : m_workspace.documents()) {
        if (document->editor() == editor)
            return document.get();
    }
    return nullptr;
}

} // namespace kp::ui
