#include "ui/editor/completer.h"

#include "core/base/text.h"
#include "ui/editor/editor_pane.h"
#include "ui/editor/name_card.h"
#include "ui/editor/name_index.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/picker/floating_panel.h"
#include "ui/kit/picker/fuzzy.h"
#include "ui/kit/picker/row_list.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/workspace/document.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>

namespace kp::ui {
namespace {

using Sci = QsciScintillaBase;

constexpr qsizetype shortestUnaskedPrefix = 2;

struct Offer {
    const language::Name* name;
    FuzzyMatch match;
};

/// The best first, each text once. Among equals the user's own come first, the nearest in scope before the others.
std::vector<Offer> offersFor(const QString& prefix, const std::vector<const language::Name*>& candidates,
                             Fuzziness fuzziness) {
    constexpr std::size_t mostOffers = 100;
    std::vector<Offer> offers;
    std::set<std::string_view> seen;
    for (const language::Name* name : candidates) {
        std::optional<FuzzyMatch> match = fuzzyMatch(prefix, toQt(name->text), fuzziness);
        if (match && seen.insert(name->text).second)
            offers.push_back({name, std::move(*match)});
    }
    std::stable_sort(offers.begin(), offers.end(),
                     [](const Offer& a, const Offer& b) { return a.match.score > b.match.score; });
    offers.resize(std::min(offers.size(), mostOffers));
    return offers;
}

/// Whether the word is whole as it stands, so that a list would only be in the way.
bool isFinished(const QString& prefix, const std::vector<Offer>& offers) {
    const language::Name& best = *offers.front().name;
    return toQt(best.text) == prefix && (offers.size() == 1 || !best.isFunction());
}

} // namespace

Completer::Completer(EditorPane& pane, const NameIndex& index)
    : QObject(&pane), m_pane(pane), m_index(index), m_panel(new FloatingPanel(tr("Completion"), space::small, &pane)),
      m_list(new RowList(tr("Completions"), space::huge)), m_card(makeCardLabel(tr("About the completion"))) {
    QBoxLayout* column = makeColumn(m_panel, 0, padding(space::tiny, space::tiny));
    column->setSizeConstraint(QLayout::SetNoConstraint);
    column->addWidget(m_list, 1);
    column->addWidget(m_card);

    m_pause.setSingleShot(true);
    m_pause.setInterval(100);
    connect(&m_pause, &QTimer::timeout, this, [this] {
        if (editor() != nullptr && editor()->hasFocus() && editor()->cursorOffset() == m_typedUntil)
            open(false);
    });
    connect(m_list, &RowList::rowClicked, this, [this] { m_list->currentRow()->act(); });
}

void Completer::attach(SourceEditor& editor) {
    editor.installEventFilter(this);
    editor.viewport()->installEventFilter(this);
    connect(&editor, &Sci::SCN_CHARADDED, this, &Completer::followTyping);
    connect(&editor, &Sci::SCN_UPDATEUI, this, &Completer::followCursor, Qt::QueuedConnection); // Sent while painting.
}

void Completer::openOnRequest() {
    if (editor() == nullptr)
        return;
    editor()->setFocus();
    editor()->send(Sci::SCI_SCROLLCARET);
    open(true);
}

void Completer::close() {
    m_pause.stop();
    if (!m_lookup)
        return;
    m_panel->hide();
    m_candidates.clear();
    m_lookup.reset();
}

bool Completer::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusOut || event->type() == QEvent::MouseButtonPress || event->type() == QEvent::Hide)
        close();
    return event->type() == QEvent::KeyPress && takeKey(*static_cast<QKeyEvent*>(event));
}

SourceEditor* Completer::editor() const {
    const Document* document = m_pane.current();
    return document != nullptr && !document->editor()->isReadOnly() ? document->editor() : nullptr;
}

void Completer::followTyping(int character) {
    followCursor();
    const auto typed = static_cast<char>(character < 0x80 ? character : ' ');
    if (editor() != nullptr && !m_lookup && (isIdentifierCharacter(typed) || contains(".>:", {&typed, 1}))) {
        m_typedUntil = editor()->cursorOffset();
        m_pause.start();
    } else {
        m_pause.stop();
    }
}

void Completer::open(bool isRequested) {
    close();
    const long position = editor()->cursorOffset();
    language::Lookup lookup = m_index.lookupAt(*m_pane.current(), position);
    const language::CursorContext& context = lookup.context();
    const bool isUnwelcome =
        editor()->wordAround(position).end > position || (context.isNewName && !context.word.name.starts_with("__"));
    if (!context.isCode || editor()->hasSelectedText() || (!isRequested && isUnwelcome))
        return;
    m_prefix = toQt(context.word.name);
    m_wordStart = position - std::ssize(context.word.name);
    m_isRequested = isRequested;
    m_lookup.emplace(std::move(lookup));
    m_candidates = m_lookup->candidatesFor(m_lookup->context().word);
    filter();
}

void Completer::followCursor() {
    if (!m_lookup)
        return;
    const SourceEditor* view = editor();
    if (view == nullptr || view->hasSelectedText() || view->wordAround(view->cursorOffset()).start != m_wordStart)
        return close();
    const QString prefix = toQt(view->textBetween(m_wordStart, view->cursorOffset()));
    if (std::exchange(m_prefix, prefix) != prefix)
        filter();
    else if (m_panel->isVisible())
        place();
}

void Completer::filter() {
    const language::Reference& word = m_lookup->context().word;
    const bool isQualified = word.isMember || !word.scope.empty();
    if (!m_isRequested && !isQualified && m_prefix.size() < shortestUnaskedPrefix)
        return close();
    std::vector<Offer> offers = offersFor(m_prefix, m_candidates, Fuzziness::WordStarts);
    if (offers.empty() && m_isRequested)
        offers = offersFor(m_prefix, m_candidates, Fuzziness::Anywhere);
    if (!m_isRequested && (offers.empty() || isFinished(m_prefix, offers)))
        return m_panel->hide();

    std::vector<ListRow> rows;
    rows.reserve(offers.size() + 1);
    for (Offer& offer : offers) {
        const language::Name& name = *offer.name;
        const bool showsType = name.kind == language::NameKind::Variable && contains(name.signature, name.type + ' ');
        rows.push_back({.text = toQt(name.text),
                        .kind = name.kind,
                        .note = showsType ? toQt(name.type) : QString(),
                        .matched = std::move(offer.match.positions),
                        .act = [this, text = name.text] { insert(text); }});
    }
    if (rows.empty())
        rows.push_back({.text = tr("No name matches")});
    m_list->setRows(std::move(rows));
    m_hasMoved = false;
    place();
}

void Completer::place() {
    constexpr int width = 420;
    constexpr int mostRows = 8;
    constexpr int textInset = 36;
    const QRect word = editor()->cellAt(m_wordStart);
    const QWidget& view = *editor()->viewport();
    if (!view.rect().intersects(editor()->cellAt(editor()->cursorOffset())))
        return close();

    const ListRow* row = m_list->currentRow();
    std::vector<const language::Name*> meanings;
    const std::string chosen = row != nullptr ? row->text.toStdString() : "";
    std::copy_if(m_candidates.begin(), m_candidates.end(), std::back_inserter(meanings),
                 [&](const language::Name* each) { return each->text == chosen; });
    m_card->setText(cardFor(meanings));
    m_card->setHidden(m_card->text().isEmpty());
    m_card->setMinimumHeight(0); // A label never answers with less.
    const int cardHeight = m_card->isHidden() ? 0 : m_card->heightForWidth(width - 2 * space::tiny);
    m_card->setFixedHeight(cardHeight);
    QRect card(word.left() - textInset, word.bottom() + space::tiny, width,
               m_list->heightFor(mostRows) + cardHeight + 2 * space::tiny);
    if (view.mapTo(view.window(), card.bottomLeft()).y() > view.window()->height() - space::small)
        card.moveBottom(word.top() - space::tiny);
    m_panel->showAt(view, card);
}

bool Completer::takeKey(const QKeyEvent& key) {
    if (key.key() == Qt::Key_Escape)
        m_pause.stop();
    followCursor();
    if (!m_panel->isVisible() || (key.modifiers() & ~Qt::KeypadModifier) != Qt::NoModifier)
        return false;
    const ListRow* row = m_list->currentRow();
    if (row != nullptr && m_list->steer(key.key())) {
        m_hasMoved = true;
        place();
        return true;
    }
    const bool isEnter = key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    if (row != nullptr && (key.key() == Qt::Key_Tab || (isEnter && (m_isRequested || m_hasMoved)))) {
        row->act();
        return true;
    }
    if (isEnter || key.key() == Qt::Key_Escape || (key.key() >= Qt::Key_Home && key.key() <= Qt::Key_PageDown))
        close();
    return key.key() == Qt::Key_Escape;
}

void Completer::insert(const std::string& text) {
    close();
    SourceEditor& view = *editor();
    view.beginUndoAction();
    view.send(Sci::SCI_SETTARGETRANGE, m_wordStart, view.cursorOffset());
    view.sendText(Sci::SCI_REPLACETARGET, text);
    view.endUndoAction();
    view.send(Sci::SCI_GOTOPOS, m_wordStart + std::ssize(text));
    view.send(Sci::SCI_CHOOSECARETX);
}

} // namespace kp::ui
