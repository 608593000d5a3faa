#include "ui/kit/code/code_view.h"

#include "core/base/unicode.h"
#include "ui/kit/code/assembly_lexer.h"
#include "ui/kit/code/cuda_lexer.h"
#include "ui/kit/theme/theme.h"

#include <QKeyEvent>
#include <Qsci/qscilexer.h>

namespace kp::ui {
namespace {

constexpr int numberMargin = 0;

} // namespace

std::string withLongLinesBroken(std::string_view text) {
    constexpr std::size_t longestLine = 500;
    std::string result;
    result.reserve(text.size() + text.size() / longestLine);
    while (!text.empty()) {
        const auto lineEnd = text.substr(0, longestLine).rfind('\n');
        const std::size_t length =
            lineEnd == std::string_view::npos ? firstBytes(text, longestLine).size() : lineEnd + 1;
        result += text.substr(0, length);
        text.remove_prefix(length);
        if (lineEnd == std::string_view::npos && !text.empty() && text.front() != '\n')
            result += '\n';
    }
    return result;
}

CodeView::CodeView(const QString& name, Syntax syntax) {
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setUtf8(true);
    setTabWidth(4);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setExtraAscent(1);
    setExtraDescent(1);
    setMarginWidth(1, 0);
    send(SCI_SETMARGINLEFT, 0, syntax == Syntax::Plain ? space::large : space::small);
    setAcceptDrops(false); // A dropped file is for the window to open.
    viewport()->setAcceptDrops(false);

    // The window's own actions use these keys.
    for (const Qt::Key key : {Qt::Key_Slash, Qt::Key_Plus, Qt::Key_Minus, Qt::Key_L, Qt::Key_T}) {
        if (QsciCommand* command = standardCommands()->boundTo((Qt::CTRL | key).toCombined()))
            command->setKey(0);
    }

    const auto adopt = [this](auto* lexer) {
        setLexer(lexer);
        m_recolorLexer = [lexer] { lexer->takeColorsFromTheme(); };
    };
    if (syntax != Syntax::Plain) {
        syntax == Syntax::Code ? adopt(new CudaLexer(this)) : adopt(new AssemblyLexer(this));
        setMarginLineNumbers(numberMargin, true);
        connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitLineNumbers);
        connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fitLineNumbers);
    } else {
        setFont(fontFor(TextRole::Code));
    }
    followTheme(this, [this] { restyle(); });
}

std::string_view CodeView::contents() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

std::string CodeView::textBetween(long start, long end) const {
    start = std::clamp<long>(start, 0, length());
    end = std::clamp<long>(end, start, length());
    std::string text(end - start, '\0');
    SendScintilla(SCI_GETTEXTRANGE, start, end, text.data());
    return text;
}

long CodeView::send(unsigned message, long first, long second) const {
    return SendScintilla(message, static_cast<unsigned long>(first), second);
}

void CodeView::sendText(unsigned message, std::string_view bytes) {
    SendScintilla(message, static_cast<uintptr_t>(bytes.size()), bytes.empty() ? "" : bytes.data());
}

void CodeView::restyle() {
    const Theme& colors = theme();
    if (m_recolorLexer) {
        lexer()->setDefaultFont(fontFor(TextRole::Code));
        lexer()->setFont(fontFor(TextRole::Code));
        m_recolorLexer();
    } else {
        setColor(colors.text);
        setPaper(colors.content);
    }
    SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, colors.content);
    SendScintilla(SCI_STYLESETFORE, STYLE_DEFAULT, colors.text);
    setMarginsFont(fontFor(TextRole::SmallCode));
    setMarginsBackgroundColor(colors.content);
    setMarginsForegroundColor(blend(colors.content, colors.faintText, 0.8F));
    setCaretForegroundColor(colors.accent);
    setSelectionBackgroundColor(blend(colors.content, colors.info, 0.28F));
    resetSelectionForegroundColor();
    if (m_recolorLexer)
        fitLineNumbers();
}

void CodeView::fitLineNumbers() {
    setMarginWidth(numberMargin, QString(std::max<qsizetype>(QString::number(lines()).size(), 3) + 2, '9'));
}

TextView::TextView(const QString& name, Syntax syntax) : CodeView(name, syntax) {
    setReadOnly(true);
    send(SCI_SETUNDOCOLLECTION, 0);
    // For each insertion that it hears of, QScintilla counts the characters of the whole text before it.
    send(SCI_SETMODEVENTMASK, 0);
    m_nextSlice.setInterval(1);
    connect(&m_nextSlice, &QTimer::timeout, this, &TextView::appendSlice);
}

void TextView::display(std::string content) {
    m_pending = std::move(content);
    if (isVisible())
        loadPending();
}

void TextView::displayFromTop(std::string content) {
    m_wantedLine = 0;
    display(std::move(content));
}

void TextView::scrollToLine(int line) {
    m_wantedLine = line;
    scrollIfLoaded();
}

void TextView::showEvent(QShowEvent* event) {
    loadPending();
    CodeView::showEvent(event);
}

void TextView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape || event->matches(QKeySequence::Find))
        event->ignore();
    else
        CodeView::keyPressEvent(event);
}

bool TextView::focusNextPrevChild(bool isNext) {
    return QWidget::focusNextPrevChild(isNext); // NOLINT(bugprone-parent-virtual-call): Scintilla keeps Tab.
}

void TextView::loadPending() {
    if (!m_pending)
        return;
    m_wantedLine = m_wantedLine.value_or(firstVisibleLine());
    setReadOnly(false);
    send(SCI_CLEARALL);
    m_loading = withLongLinesBroken(*m_pending);
    m_loadedBytes = 0;
    m_pending.reset();
    m_nextSlice.start();
    appendSlice();
    setScrollWidth(1);
}

void TextView::appendSlice() {
    constexpr std::size_t sliceBytes = 64U << 10U;
    const std::string_view rest = std::string_view(m_loading).substr(m_loadedBytes);
    const std::string_view slice = rest.substr(0, rest.find('\n', sliceBytes));
    setReadOnly(false);
    sendText(SCI_APPENDTEXT, slice);
    setReadOnly(true);
    Q_EMIT linesChanged();
    m_loadedBytes += slice.size();
    if (slice.size() == rest.size()) {
        m_nextSlice.stop();
        m_loading = {};
    }
    scrollIfLoaded();
}

void TextView::scrollIfLoaded() {
    if (!m_wantedLine || m_pending || (m_nextSlice.isActive() && *m_wantedLine + send(SCI_LINESONSCREEN) >= lines()))
        return;
    const int line = *m_wantedLine;
    m_wantedLine.reset();
    setFirstVisibleLine(line);
}

} // namespace kp::ui
