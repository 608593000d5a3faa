#include "ui/editor/call_tip.h"

#include "ui/editor/editor_pane.h"
#include "ui/editor/name_card.h"
#include "ui/editor/name_index.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/picker/floating_panel.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/workspace/document.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QTextDocument>

namespace kp::ui {
namespace {

/// Those that can be called, and first those that take this many arguments.
std::vector<const language::Name*> calleesOf(const language::Lookup& lookup, const language::Call& call) {
    std::vector<const language::Name*> names = lookup.meaningsOf(call.callee);
    std::erase_if(names, [](const language::Name* each) {
        const bool takesArguments =
            each->kind == language::NameKind::Macro || each->kind == language::NameKind::Qualifier;
        return !each->isFunction() && !(takesArguments && contains(each->signature, each->text + '('));
    });
    std::stable_partition(names.begin(), names.end(),
                          [&](const language::Name* each) { return std::ssize(each->parameters()) > call.argument; });
    return names;
}

int widthOf(const QLabel& card) {
    constexpr int widest = 680;
    QTextDocument text;
    text.setDefaultFont(card.font());
    text.setDocumentMargin(0);
    text.setHtml(card.text());
    return std::min(widest, qCeil(text.idealWidth()) + 2 * space::small + 2);
}

} // namespace

CallTip::CallTip(EditorPane& pane, const NameIndex& index)
    : QObject(&pane), m_pane(pane), m_index(index), m_panel(new FloatingPanel(tr("Call tip"), space::small, &pane)),
      m_card(makeCardLabel(tr("Parameters"))) {
    makeColumn(m_panel)->addWidget(m_card);
    m_panel->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_delay.setSingleShot(true);
    m_delay.setInterval(40);
    connect(&m_delay, &QTimer::timeout, this, &CallTip::refresh);
}

void CallTip::attach(SourceEditor& editor) {
    editor.installEventFilter(this);
    connect(&editor, &QsciScintillaBase::SCN_CHARADDED, this, [this](int character) {
        if (character == '(' || character == ',')
            refreshSoon();
    });
    connect(&editor, &QsciScintillaBase::SCN_UPDATEUI, this, [this] {
        if (m_panel->isVisible())
            refreshSoon();
    });
}

void CallTip::openOnRequest() {
    m_pane.focusEditor();
    refresh();
}

void CallTip::close() {
    m_delay.stop();
    m_panel->hide();
}

bool CallTip::eventFilter(QObject* /*watched*/, QEvent* event) {
    const bool isEscape = event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape;
    const bool wasShown = m_panel->isVisible();
    if (isEscape || event->type() == QEvent::FocusOut || event->type() == QEvent::Hide)
        close();
    return isEscape && wasShown;
}

void CallTip::refreshSoon() {
    if (!m_delay.isActive())
        m_delay.start();
}

void CallTip::refresh() {
    const Document* document = m_pane.current();
    if (document == nullptr)
        return close();
    const SourceEditor& editor = *document->editor();
    const long position = editor.cursorOffset();
    const language::Lookup lookup = m_index.lookupAt(*document, position);
    const std::optional<language::Call>& call = lookup.context().call;
    const QString text = call ? cardFor(calleesOf(lookup, *call), call->argument) : QString();
    const QWidget& view = *editor.viewport();
    if (text.isEmpty() || !view.rect().intersects(editor.cellAt(position)))
        return close();

    m_card->setText(text);
    const int width = widthOf(*m_card);
    const QRect callee = editor.cellAt(position - static_cast<long>(call->bytesBefore));
    QRect card(std::max(0, callee.left() - space::small), 0, width, m_card->heightForWidth(width));
    card.moveBottom(std::max(0, callee.top()) - space::tiny);
    m_panel->showAt(view, card);
}

} // namespace kp::ui
