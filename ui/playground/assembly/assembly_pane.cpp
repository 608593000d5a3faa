#include "ui/playground/assembly/assembly_pane.h"

#include "core/base/log.h"
#include "ui/editor/editor_pane.h"
#include "ui/kit/widgets/controls.h"
#include "ui/model/session/outdated_tag.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/assembly/listing_page.h"
#include "ui/playground/assembly/listing_view.h"

#include <QScopedValueRollback>
#include <QTabBar>
#include <QToolButton>

namespace kp::ui {

AssemblyPane::AssemblyPane(Workspace& workspace, Session& session, EditorPane& editor, const Environment& environment)
    : TabPane(tr("Generated code"), Layer::Content), m_workspace(workspace), m_session(session), m_editor(editor),
      m_ptx(new ListingPage(AssemblyLanguage::Ptx, environment)),
      m_sass(new ListingPage(AssemblyLanguage::Sass, environment)),
      m_wholeModule(makeToggle(tr("All"), tr("Whole module"))) {
    addPage(m_ptx, tr("PTX"));
    addPage(m_sass, tr("SASS"));
    m_wholeModule->setToolTip(tr("Show the whole module, not only the chosen kernel and what it calls"));
    addBesideTabs(new QWidget);
    addAtEnd(new OutdatedTag(session));
    addAtEnd(m_wholeModule);
    connectPage(m_ptx);
    connectPage(m_sass);

    // Not at once, since a page is also hidden while the window is being destroyed.
    m_relinkSoon.setSingleShot(true);
    connect(&m_relinkSoon, &QTimer::timeout, this, &AssemblyPane::relink);
    connect(tabBar(), &QTabBar::currentChanged, this, [this] {
        m_wholeModule->setVisible(currentPage() == m_ptx || currentPage() == m_sass);
        m_owesCursor = true;
    });
    connect(m_wholeModule, &QToolButton::toggled, this, [this](bool isWhole) {
        m_owesKernel = isWhole;
        requestListings();
    });
    connect(&session, &Session::compileChanged, this, &AssemblyPane::followCompile);
    connect(&session, &Session::kernelChanged, this, &AssemblyPane::requestListings);
    connect(&workspace, &Workspace::opened, this, [this] { pin(false); });
    connect(&editor, &EditorPane::cursorLineChanged, this, &AssemblyPane::followSourceCursor);
    followCompile();
}

void AssemblyPane::connectPage(ListingPage* page) {
    ListingView* view = &page->view();
    connect(page, &ListingPage::changed, &m_relinkSoon, qOverload<>(&QTimer::start));
    connect(page, &ListingPage::pinToggled, this, &AssemblyPane::pin);
    connect(view, &ListingView::loaded, this, &AssemblyPane::relink); // Before it is painted without its tints.
    connect(view, &ListingView::lineChosen, this, &AssemblyPane::followListingCursor);
    connect(view, &ListingView::sourceRequested, this, &AssemblyPane::goToSource);
    view->zoomTo(m_editor.zoom());
    connect(&m_editor, &EditorPane::zoomChanged, view, [this, view] { view->zoomTo(m_editor.zoom()); });
    connect(view, &QsciScintillaBase::SCN_ZOOM, this,
            [this, view] { m_editor.setZoom(static_cast<int>(view->send(QsciScintillaBase::SCI_GETZOOM))); });
}

void AssemblyPane::focusPtx() {
    focusPage(m_ptx);
}

void AssemblyPane::focusSass() {
    focusPage(m_sass);
}

void AssemblyPane::stepToChange(int step) {
    if (ListingPage* page = pageInView())
        page->view().stepToChange(step);
}

ListingPage* AssemblyPane::pageInView() const {
    return m_ptx->isVisible() ? m_ptx : m_sass->isVisible() ? m_sass : nullptr;
}

void AssemblyPane::followCompile() {
    const std::shared_ptr<const Build>& build = m_session.build();
    if (m_session.isOutdated())
        return;
    if (const std::string id = build ? build->id : ""; std::exchange(m_buildId, id) != id) {
        // The old tints stay where edits have moved them, until the new listing is ready.
        for (LineTint& each : m_tints)
            each.place = m_editor.presentPlaceOf(each.place);
        std::erase_if(m_tints, [&](const LineTint& each) { return !build || each.place.line == 0; });
    }
    m_editor.showTints(m_tints);
    const SourcePlace cursor = m_editor.builtPlaceOfCursor();
    const auto isAtCursor = [&](const LineTint& each) { return each.place == cursor; };
    m_editor.linkLine(std::any_of(m_tints.begin(), m_tints.end(), isAtCursor) ? cursor : SourcePlace());
    requestListings();
    m_relinkSoon.start();
}

void AssemblyPane::requestListings() {
    const Kernel* kernel = m_session.kernel();
    if (const std::string name = kernel != nullptr ? kernel->name : ""; std::exchange(m_kernelName, name) != name)
        m_owesKernel = true;
    const ListingRequest request{.build = m_session.build(),
                                 .baseline = m_pinned ? m_pinned : m_session.previousBuild(),
                                 .symbol = kernel != nullptr && !m_wholeModule->isChecked() ? kernel->symbol : ""};
    m_ptx->display(request);
    m_sass->display(request);
    if (m_owesKernel)
        m_relinkSoon.start();
}

void AssemblyPane::pin(bool isPinned) {
    m_pinned = isPinned ? m_session.build() : nullptr;
    m_ptx->setPinned(isPinned);
    m_sass->setPinned(isPinned);
    requestListings();
}

void AssemblyPane::relink() {
    m_relinkSoon.stop();
    ListingPage* page = pageInView();
    if (page == nullptr || !page->view().shown()) {
        m_tints.clear();
        m_editor.changeTints({});
        m_editor.linkLine({});
        return;
    }
    if (!page->isCurrent())
        return;
    tint(*page);
    ListingView& view = page->view();
    const int ownLine = view.hasFocus() && !m_owesCursor ? view.sourceLineAt(view.cursorLine()) : 0;
    link(*page, ownLine != 0 ? SourcePlace{m_tintedFile, ownLine} : m_editor.builtPlaceOfCursor());
    if (!page->isSettled())
        return;
    const Kernel* kernel = m_session.kernel();
    if (std::exchange(m_owesKernel, false) && kernel != nullptr)
        view.revealFunction(kernel->symbol);
    if (std::exchange(m_owesCursor, false))
        view.revealLinked();
}

/// By the file in the editor: beside a source, a header's code has the tint of the line that calls it.
void AssemblyPane::tint(ListingPage& page) {
    const bool hasSource = !m_workspace.isBinary();
    m_tintedFile = m_editor.builtPlaceOfCursor().file;
    const std::vector<int>& lines =
        page.view().tintBy(hasSource ? m_tintedFile : page.view().shown()->links.firstFile());
    m_tints.clear();
    for (int index = 0; hasSource && index < std::ssize(lines); ++index)
        m_tints.push_back({{m_tintedFile, lines[index]}, index});
    m_editor.changeTints(m_tints);
}

void AssemblyPane::followSourceCursor() {
    if (m_isRevealing)
        return;
    m_owesCursor = true;
    ListingPage* page = pageInView();
    if (page == nullptr || !page->isCurrent())
        return;
    const SourcePlace place = m_editor.builtPlaceOfCursor();
    if (place.file != m_tintedFile)
        tint(*page);
    link(*page, place);
    page->view().revealLinked();
    m_owesCursor = false;
}

void AssemblyPane::followListingCursor(int line) {
    ListingPage* page = pageInView();
    m_owesCursor = false;
    if (page == nullptr || !page->isCurrent())
        return;
    const ShownListing& shown = *page->view().shown();
    SourcePlace place{m_tintedFile, page->view().sourceLineAt(line)};
    if (m_workspace.isBinary()) {
        page->link({shown.links.firstFile(), place.line});
        return;
    }
    if (place.line == 0) {
        const FileLine elsewhere = shown.links.usersLine(shown.frameAt(line));
        place = {elsewhere.file, elsewhere.line};
    }
    const QScopedValueRollback revealing(m_isRevealing, true);
    m_editor.reveal(m_editor.presentPlaceOf(place));
    if (m_editor.builtPlaceOfCursor().file != m_tintedFile)
        tint(*page);
    link(*page, place);
}

void AssemblyPane::goToSource(int line) {
    const ListingPage* page = pageInView();
    if (page == nullptr || !page->isCurrent() || m_workspace.isBinary())
        return;
    const ShownListing& shown = *page->view().shown();
    const FileLine place = shown.links.usersLine(shown.frameAt(line));
    try {
        if (place.line != 0)
            m_editor.goTo(m_editor.presentPlaceOf({place.file, place.line}));
    } catch (const Error& failure) {
        log::warning("{}", failure.what());
    }
}

void AssemblyPane::link(ListingPage& page, const SourcePlace& place) {
    m_editor.linkLine(page.link({place.file, place.line}) > 0 ? place : SourcePlace());
}

} // namespace kp::ui
