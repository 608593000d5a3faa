#include "ui/kit/code/assembly_tips.h"

#include "core/analysis/listing/listing.h"
#include "core/analysis/listing/opcode_help.h"
#include "ui/kit/code/scintilla.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"

#include <QHelpEvent>
#include <QToolTip>

namespace kp::ui {
namespace {

using Sci = QsciScintillaBase;

QString escaped(std::string_view text) {
    constexpr qsizetype longest = 1'000;
    return cutShort(toQt(text), longest).toHtmlEscaped();
}

QString asCode(std::string_view text, const QColor& color) {
    return QString("<span style=\"font-family:'%1'; color:%2\">%3</span>")
        .arg(fontFor(TextRole::Code).family(), color.name(), escaped(text));
}

QString richTextOf(const AssemblyHelp& help) {
    constexpr std::size_t longestUnwrapped = 60;
    constexpr int wrappedWidth = 380;
    const SyntaxColors& colors = theme().syntax;
    QString rows = QString("<tr><td colspan='2'><b>%1</b></td></tr><tr><td colspan='2'>%2</td></tr>")
                       .arg(asCode(help.term, colors.keyword), escaped(help.meaning));
    std::size_t longest = help.meaning.size();
    for (const ModifierHelp& modifier : help.modifiers) {
        longest = std::max(longest, modifier.term.size() + modifier.meaning.size());
        rows += QString("<tr><td style='white-space:pre'>%1  </td><td width='100%' style='color:%2'>%3</td></tr>")
                    .arg(asCode(modifier.term, colors.type), theme().mutedText.name(), escaped(modifier.meaning));
    }
    return QString("<table width='%1' cellspacing='2'>%2</table>")
        .arg(QString::number(longest > longestUnwrapped ? wrappedWidth : wrappedWidth * 3 / 4), rows);
}

} // namespace

AssemblyTips& AssemblyTips::of(QsciScintilla& view) {
    auto* tips = view.findChild<AssemblyTips*>(QString(), Qt::FindDirectChildrenOnly);
    return tips != nullptr ? *tips : *new AssemblyTips(view);
}

AssemblyTips::AssemblyTips(QsciScintilla& view) : QObject(&view), m_view(view) {
    view.installEventFilter(this);
    view.viewport()->installEventFilter(this);
}

void AssemblyTips::showAtCursor() {
    const long position = send(Sci::SCI_GETCURRENTPOS);
    const auto line = static_cast<int>(send(Sci::SCI_LINEFROMPOSITION, position));
    m_view.ensureCursorVisible();
    const QPoint point(static_cast<int>(send(Sci::SCI_POINTXFROMPOSITION, 0, position)),
                       static_cast<int>(send(Sci::SCI_POINTYFROMPOSITION, 0, position)) + space::tiny);
    const QString text = helpAt(position, true) + notesOn(line);
    QToolTip::showText(m_view.viewport()->mapToGlobal(point),
                       text.isEmpty() ? tr("There is no help for this line.") : text, &m_view);
}

bool AssemblyTips::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::ToolTip && watched != &m_view) {
        showAt(static_cast<QHelpEvent*>(event)->pos());
        return true;
    }
    if (event->type() != QEvent::KeyPress)
        return false;
    const bool isForHelp = static_cast<QKeyEvent*>(event)->key() == Qt::Key_F1;
    isForHelp ? showAtCursor() : QToolTip::hideText();
    return isForHelp;
}

void AssemblyTips::showAt(const QPoint& point) {
    const int height = m_view.textHeight(0);
    const int row = point.y() / height;
    const bool isInMargin = point.x() < m_view.marginWidth(0) + m_view.marginWidth(1);
    const long position = send(Sci::SCI_CHARPOSITIONFROMPOINTCLOSE, point.x(), point.y());
    const QString text = isInMargin      ? notesOn(m_view.firstVisibleLine() + row)
                         : position >= 0 ? helpAt(position, false)
                                         : QString();
    QWidget* viewport = m_view.viewport();
    QToolTip::showText(viewport->mapToGlobal(point), text, viewport, QRect(0, row * height, viewport->width(), height));
}

QString AssemblyTips::helpAt(long position, bool orOpcode) const {
    const long line = send(Sci::SCI_LINEFROMPOSITION, position);
    std::string text(static_cast<std::size_t>(send(Sci::SCI_LINELENGTH, line)), '\0');
    m_view.SendScintilla(Sci::SCI_GETLINE, static_cast<unsigned long>(line), static_cast<void*>(text.data()));
    const auto column = static_cast<std::size_t>(position - send(Sci::SCI_POSITIONFROMLINE, line));
    std::optional<AssemblyHelp> help = assemblyHelpAt(text, column);
    if (!help && orOpcode)
        help = opcodeHelp(splitInstruction(text).opcode);
    return help ? richTextOf(*help) : QString();
}

QString AssemblyTips::notesOn(int line) const {
    const QString notes = m_lineNotes ? m_lineNotes(line) : QString();
    return notes.isEmpty() ? notes : "<p style='white-space:pre'>" + notes.toHtmlEscaped() + "</p>";
}

long AssemblyTips::send(unsigned message, long first, long second) const {
    return m_view.SendScintilla(message, static_cast<unsigned long>(first), second);
}

} // namespace kp::ui
