#include "ui/playground/program/transcript_view.h"

#include "core/base/error.h"
#include "ui/kit/theme/theme.h"

namespace kp::ui {

namespace {

/// A program's own lines stay as they are, since they may be tables. A view that is not laid out yet is narrow.
std::string brokenIntoLines(std::string note, std::size_t viewColumns) {
    const std::size_t columns = std::clamp<std::size_t>(viewColumns, 84, 124) - 4;
    for (std::size_t start = 0; start + columns < note.size(); ++start) {
        const std::size_t space = note.rfind(' ', start + columns);
        start = space != std::string::npos && space > start ? space : note.find(' ', start + columns);
        if (start == std::string::npos)
            break;
        note[start] = '\n';
    }
    return note;
}

} // namespace

TranscriptView::TranscriptView() : TextView(tr("Program output"), Syntax::Plain) {
    setTabWidth(8);
    setCaretWidth(0);
    followTheme(this, [this] {
        const QFont font = fontFor(TextRole::Code);
        for (const auto& [voice, tone] : {std::pair{Voice::Output, Tone::Normal},
                                          {Voice::Errors, Tone::Danger},
                                          {Voice::Input, Tone::Accent},
                                          {Voice::Kernelpad, Tone::Faint}}) {
            const auto style = static_cast<unsigned long>(voice);
            SendScintilla(SCI_STYLESETFONT, style, font.family().toUtf8().constData());
            send(SCI_STYLESETSIZE, static_cast<long>(voice), font.pointSize());
            SendScintilla(SCI_STYLESETFORE, style, theme().color(tone));
            SendScintilla(SCI_STYLESETBACK, style, theme().content);
        }
    });
}

void TranscriptView::startAfresh() {
    m_terminal = {};
    setReadOnly(false);
    send(SCI_CLEARALL);
    setReadOnly(true);
    setScrollWidth(1);
}

void TranscriptView::add(const Utterance& utterance) {
    const bool follows = showsEnd();
    const auto columns =
        static_cast<std::size_t>(viewport()->width() / QFontMetrics(fontFor(TextRole::Code)).horizontalAdvance('0'));
    const TerminalText::Edit edit =
        m_terminal.add(utterance.voice == Voice::Kernelpad ? fmt::format("{}[{}]\n", endsWithPrompt() ? "\n" : "",
                                                                         brokenIntoLines(utterance.text, columns))
                                                           : utterance.text);
    setReadOnly(false);
    if (edit.clearsLine) {
        const long start = send(SCI_POSITIONFROMLINE, lines() - 1);
        send(SCI_DELETERANGE, start, length() - start);
    }
    insert(length(), edit.text, utterance.voice);
    dropOldLines();
    setReadOnly(true);
    if (follows)
        scrollToEnd();
}

void TranscriptView::resizeEvent(QResizeEvent* event) {
    const bool follows = showsEnd();
    TextView::resizeEvent(event);
    if (follows)
        scrollToEnd();
}

void TranscriptView::insert(long position, std::string_view text, Voice voice) {
    send(SCI_SETTARGETRANGE, position, position);
    sendText(SCI_REPLACETARGET, text);
    send(SCI_STARTSTYLING, position);
    send(SCI_SETSTYLING, std::ssize(text), static_cast<long>(voice));
}

void TranscriptView::dropOldLines() {
    constexpr long mostBytes = 4L << 20U;
    if (length() <= mostBytes)
        return;
    const long firstKept = send(SCI_LINEFROMPOSITION, length() - mostBytes * 3 / 4);
    const long firstVisible = firstVisibleLine();
    send(SCI_DELETERANGE, 0, send(SCI_POSITIONFROMLINE, firstKept));
    insert(0, tr("[Earlier output is left out.]\n").toStdString(), Voice::Kernelpad);
    send(SCI_SETFIRSTVISIBLELINE, std::max(0L, firstVisible - firstKept + 1));
}

bool TranscriptView::showsEnd() const {
    return firstVisibleLine() + send(SCI_LINESONSCREEN) + 1 >= lines();
}

void TranscriptView::scrollToEnd() {
    send(SCI_SETFIRSTVISIBLELINE, std::max(0L, lines() - send(SCI_LINESONSCREEN)));
}

} // namespace kp::ui
