#include "ui/editor/navigator.h"

#include "ui/editor/editor_pane.h"
#include "ui/editor/name_card.h"
#include "ui/editor/name_index.h"
#include "ui/kit/qt_text.h"
#include "ui/model/workspace/document.h"

#include <QHelpEvent>
#include <QToolTip>

namespace kp::ui {
namespace {

using Sci = QsciScintillaBase;

std::string lineAt(const SourceEditor& editor, long position) {
    constexpr long longest = 4096;
    const long line = editor.send(Sci::SCI_LINEFROMPOSITION, position);
    const long start = editor.send(Sci::SCI_POSITIONFROMLINE, line);
    return editor.textBetween(start, std::min(start + longest, editor.send(Sci::SCI_GETLINEENDPOSITION, line)));
}

std::optional<HeaderName> includeOn(std::string_view line) {
    const std::vector<Directive> directives = directivesIn(line);
    return !directives.empty() && directives.front().isInclude() ? directives.front().header() : std::nullopt;
}

/// Negative where the point is on no character.
long positionAt(const SourceEditor& editor, const QPoint& point) {
    return editor.send(Sci::SCI_CHARPOSITIONFROMPOINTCLOSE, point.x(), point.y());
}

/// A definition before a prototype. From one of several overloads, the next.
const language::Name* targetAmong(std::vector<const language::Name*> meanings, const std::string& file, int line) {
    const auto isHere = [&](const language::Name* each) { return each->file == file && each->line == line; };
    std::erase_if(meanings, [](const language::Name* each) { return each->file.empty(); });
    if (meanings.empty() || !meanings.front()->isFunction())
        return meanings.empty() ? nullptr : meanings.front();
    std::stable_partition(meanings.begin(), meanings.end(),
                          [](const language::Name* each) { return each->lastLine > 0; });
    const auto here = std::find_if(meanings.begin(), meanings.end(), isHere);
    const auto next = std::find_if_not(here, meanings.end(), isHere);
    return next != meanings.end() && (*here)->lastLine > 0 ? *next : meanings.front();
}

QString notFound(const HeaderName& include, const std::vector<fs::path>& folders) {
    QStringList names;
    for (const fs::path& folder : folders)
        names.append(shortPathText(folder));
    const QString where = names.isEmpty()
                              ? Navigator::tr("%1 was not found.").arg(toQt(include.name))
                              : Navigator::tr("%1 was not found in %2.").arg(toQt(include.name), names.join(", "));
    return where + ' ' +
           (include.isQuoted ? Navigator::tr("Add its folder to the include folders under Build.")
                             : Navigator::tr("Standard headers have no file to open. For any other, add its folder to "
                                             "the include folders under Build."));
}

} // namespace

Navigator::Navigator(EditorPane& pane, NameIndex& index) : QObject(&pane), m_pane(pane), m_index(index) {}

void Navigator::attach(SourceEditor& editor) {
    editor.installEventFilter(this);
    editor.viewport()->installEventFilter(this);
}

void Navigator::follow() {
    const Document* document = m_pane.current();
    if (document == nullptr || document->isBinary())
        return;
    if (const std::optional<HeaderName> include =
            includeOn(lineAt(*document->editor(), document->editor()->cursorOffset())))
        return followInclude(*include);
    m_index.whenCurrent([this, document, position = document->editor()->cursorOffset()] {
        if (m_pane.current() == document && document->editor()->cursorOffset() == position)
            followName();
    });
}

bool Navigator::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (auto* editor = qobject_cast<SourceEditor*>(watched)) {
        if (type == QEvent::KeyPress || type == QEvent::KeyRelease || type == QEvent::FocusOut || type == QEvent::Leave)
            editor->showLink({});
        return false;
    }
    auto* editor = qobject_cast<SourceEditor*>(watched->parent());
    if (editor == nullptr || m_pane.current() == nullptr || m_pane.current()->isBinary())
        return false;
    if (type == QEvent::MouseButtonPress)
        return takeClick(*editor, *static_cast<QMouseEvent*>(event));
    if (type == QEvent::MouseMove) {
        const auto& move = *static_cast<QMouseEvent*>(event);
        const bool isSeeking = move.modifiers() == Qt::ControlModifier && move.buttons() == Qt::NoButton;
        editor->showLink(isSeeking ? linkAt(*editor, move.pos()) : TextRange());
    } else if (type == QEvent::ToolTip) {
        explain(*editor, *static_cast<QHelpEvent*>(event));
        return true;
    }
    return false;
}

void Navigator::followInclude(const HeaderName& include) {
    const fs::path includer = m_pane.current()->path();
    m_index.find(include, includer, [this, include, includer](const std::optional<fs::path>& file) {
        if (file)
            m_pane.jumpTo({*file});
        else
            Q_EMIT stayed(Tone::Warning, notFound(include, m_index.includePath().foldersFor(include, includer)));
    });
}

void Navigator::followName() {
    const Document& document = *m_pane.current();
    const SourceEditor& editor = *document.editor();
    const language::Lookup lookup = m_index.lookupAt(document, editor.wordAround(editor.cursorOffset()).end);
    const language::CursorContext& context = lookup.context();
    const QString name = toQt(context.word.name);
    if (!context.isCode || name.isEmpty())
        return Q_EMIT stayed(Tone::Info, tr("Put the cursor on a name or on an #include line."));

    std::vector<const language::Name*> meanings = lookup.meaningsOf(context.word);
    if (context.isNewName) // Then it is not the variable that it hides.
        std::erase_if(meanings, [](const language::Name* each) { return !each->isFunction(); });
    if (const language::Name* target = targetAmong(meanings, document.path().lexically_normal(), editor.cursorLine()))
        m_pane.jumpToName({target->file, target->line}, name);
    else if (context.isNewName)
        Q_EMIT stayed(Tone::Info, tr("%1 is declared here.").arg(name));
    else if (!meanings.empty())
        Q_EMIT stayed(Tone::Info, tr("%1 is built in. %2").arg(name, toQt(meanings.front()->help)).trimmed());
    else
        Q_EMIT stayed(Tone::Info, tr("No definition of %1 was found in this file or its own headers.").arg(name));
}

bool Navigator::takeClick(SourceEditor& editor, const QMouseEvent& click) {
    if (click.button() == Qt::BackButton || click.button() == Qt::ForwardButton) {
        click.button() == Qt::BackButton ? m_pane.goBack() : m_pane.goForward();
        return true;
    }
    if (click.button() != Qt::LeftButton || click.modifiers() != Qt::ControlModifier)
        return false;
    const long position = positionAt(editor, click.pos());
    if (position < 0 || (editor.wordAround(position).isEmpty() && linkAt(editor, click.pos()).isEmpty()))
        return false;
    editor.showLink({});
    editor.setFocus();
    editor.send(Sci::SCI_GOTOPOS, position);
    follow();
    return true;
}

void Navigator::explain(SourceEditor& editor, const QHelpEvent& help) const {
    const long position = positionAt(editor, help.pos());
    const TextRange word = position >= 0 ? editor.wordAround(position) : TextRange();
    if (word.isEmpty())
        return QToolTip::hideText();
    const language::Lookup lookup = m_index.lookupAt(*m_pane.current(), word.end);
    const language::CursorContext& context = lookup.context();
    const QString card = context.isCode && !context.isNewName ? cardFor(lookup.meaningsOf(context.word)) : QString();
    QToolTip::showText(help.globalPos(), card, editor.viewport(), editor.cellAt(word.start) | editor.cellAt(word.end));
}

TextRange Navigator::linkAt(const SourceEditor& editor, const QPoint& point) const {
    const long position = positionAt(editor, point);
    if (position < 0)
        return {};
    const std::string line = lineAt(editor, position);
    if (const std::optional<HeaderName> include = includeOn(line)) {
        const long lineStart = editor.send(Sci::SCI_POSITIONFROMLINE, editor.send(Sci::SCI_LINEFROMPOSITION, position));
        const long start =
            lineStart + static_cast<long>(line.find((include->isQuoted ? '"' : '<') + include->name)) + 1;
        return {start, start + std::ssize(include->name)};
    }
    const TextRange word = editor.wordAround(position);
    if (word.isEmpty() || word == editor.link())
        return word;
    const language::Lookup lookup = m_index.lookupAt(*m_pane.current(), word.end);
    return lookup.context().isCode && targetAmong(lookup.meaningsOf(lookup.context().word), {}, 0) ? word : TextRange();
}

} // namespace kp::ui
