#include "ui/kit/code/source_editor.h"

#include "core/base/text.h"
#include "ui/kit/code/debug_layer.h"
#include "ui/kit/code/heat_margin.h"
#include "ui/kit/code/tint_layer.h"
#include "ui/kit/qt_text.h"

#include <QPainter>

#include <map>

namespace kp::ui {
namespace {

constexpr int symbolMargin = 1;
constexpr int foldMargin = 2;
constexpr int dimIndicator = 10;
constexpr int linkIndicator = 11;

/// Scintilla's numbers for what marks a problem of one severity.
struct MarkStyle {
    Tone tone;
    int symbol;
    int tint;
    int indicator;
    int annotation;
};

// Styles from 128 up are beyond those that the lexer sets.
constexpr MarkStyle warningMark{Tone::Warning, 0, 1, 8, 200};
constexpr MarkStyle errorMark{Tone::Danger, 2, 3, 9, 201};

const MarkStyle& styleOf(const Problem& problem) {
    return problem.severity == Severity::Error ? errorMark : warningMark;
}

/// Scintilla breaks an annotation only at its line ends.
QString wrapped(QString note) {
    constexpr qsizetype columns = 80;
    for (qsizetype start = 0; note.size() - start > columns;) {
        const qsizetype gap = note.lastIndexOf(' ', start + columns);
        if (gap > start) {
            note[gap] = '\n';
            start = gap + 1;
        } else {
            note.insert(start + columns, '\n');
            start += columns + 1;
        }
    }
    return note;
}

} // namespace

SourceEditor::SourceEditor(Syntax syntax)
    : CodeView(tr("Source"), syntax), m_heatMargin(new HeatMargin(*this)), m_tints(new TintLayer(*this)) {
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setCaretWidth(2);
    setFolding(PlainFoldStyle, foldMargin);
    send(SCI_MARKERDEFINE, SC_MARKNUM_FOLDEROPEN, SC_MARK_ARROWDOWN);
    send(SCI_MARKERDEFINE, SC_MARKNUM_FOLDER, SC_MARK_ARROW);
    setMarginWidth(foldMargin, space::medium);
    setMarginWidth(symbolMargin, space::medium);
    setMarginMarkerMask(symbolMargin, (1 << warningMark.symbol) | (1 << errorMark.symbol));
    setAnnotationDisplay(AnnotationIndented);
    for (const MarkStyle& each : {warningMark, errorMark}) {
        markerDefine(Circle, each.symbol);
        markerDefine(Background, each.tint);
        indicatorDefine(SquiggleIndicator, each.indicator);
    }
    indicatorDefine(TextColorIndicator, dimIndicator);
    indicatorDefine(PlainIndicator, linkIndicator);
    markerDefine(Invisible, jumpMarker);

    m_debugLayer = new DebugLayer(*this, symbolMargin);
    followTheme(this, [this] { restyleMarks(); });
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, &SourceEditor::placeHeatMargin);
}

void SourceEditor::load(std::string_view source) {
    adoptLineEnds(source);
    send(SCI_SETUNDOCOLLECTION, 0);
    send(SCI_CLEARALL);
    sendText(SCI_APPENDTEXT, source);
    send(SCI_SETUNDOCOLLECTION, 1);
    send(SCI_EMPTYUNDOBUFFER);
    setModified(false);
}

void SourceEditor::replaceContents(std::string_view source) {
    const long position = send(SCI_GETCURRENTPOS);
    const int firstLine = firstVisibleLine();
    mark({});
    showHeat({});
    adoptLineEnds(source);
    send(SCI_SETTARGETRANGE, 0, length());
    const std::map<int, QString> breakpoints = m_debugLayer->breakpoints();
    for (const auto& [line, condition] : breakpoints)
        m_debugLayer->toggleBreakpoint(line);
    sendText(SCI_REPLACETARGET, source);
    for (const auto& [line, condition] : breakpoints)
        m_debugLayer->setCondition(line, condition);
    send(SCI_GOTOPOS, position);
    setFirstVisibleLine(firstLine);
}

void SourceEditor::goTo(int line, int column) {
    const int index = std::clamp(line - 1, 0, lines() - 1);
    ensureLineVisible(index);
    send(SCI_GOTOPOS, positionOf(index + 1, column));
    send(SCI_VERTICALCENTRECARET);
}

void SourceEditor::toggleComment() {
    const long selectionEnd = send(SCI_GETSELECTIONEND);
    const long first = send(SCI_LINEFROMPOSITION, send(SCI_GETSELECTIONSTART));
    long last = send(SCI_LINEFROMPOSITION, selectionEnd);
    if (last > first && send(SCI_POSITIONFROMLINE, last) == selectionEnd)
        --last;

    const auto startsWith = [this](long position, std::string_view prefix) {
        return std::all_of(prefix.begin(), prefix.end(),
                           [&](char each) { return send(SCI_GETCHARAT, position++) == each; });
    };
    std::vector<long> filledLines;
    long indent = std::numeric_limits<long>::max();
    bool areAllComments = true;
    for (long line = last; line >= first; --line) {
        const long start = send(SCI_GETLINEINDENTPOSITION, line);
        if (start == send(SCI_GETLINEENDPOSITION, line))
            continue;
        filledLines.push_back(line);
        indent = std::min(indent, start - send(SCI_POSITIONFROMLINE, line));
        areAllComments = areAllComments && startsWith(start, "//");
    }

    beginUndoAction();
    for (const long line : filledLines) {
        if (areAllComments) {
            const long start = send(SCI_GETLINEINDENTPOSITION, line);
            send(SCI_DELETERANGE, start, startsWith(start, "// ") ? 3 : 2);
        } else {
            const long start = send(SCI_POSITIONFROMLINE, line) + indent;
            send(SCI_SETTARGETRANGE, start, start); // Inserting by position would drop the selection.
            sendText(SCI_REPLACETARGET, "// ");
        }
    }
    endUndoAction();
}

void SourceEditor::mark(std::span<const Problem> problems) {
    if (!m_hasMarks && problems.empty())
        return;
    const auto rowOf = [this](long line) { return send(SCI_VISIBLEFROMDOCLINE, line) - firstVisibleLine(); };
    const long cursorRow = rowOf(cursorLine() - 1);
    const bool isCursorInView = cursorRow >= 0 && cursorRow <= send(SCI_LINESONSCREEN);
    const long anchor = isCursorInView ? cursorLine() - 1 : send(SCI_DOCLINEFROMVISIBLE, firstVisibleLine());
    const long row = rowOf(anchor);
    replaceMarks(problems);
    setFirstVisibleLine(static_cast<int>(std::max(0L, firstVisibleLine() + rowOf(anchor) - row)));
}

void SourceEditor::replaceMarks(std::span<const Problem> problems) {
    // Each mark makes Scintilla lay the view out again, and nobody reads a hundredth error.
    constexpr std::size_t mostMarkedLines = 100;
    constexpr qsizetype longestNote = 320;
    if (std::exchange(m_hasMarks, !problems.empty())) {
        send(SCI_ANNOTATIONCLEARALL);
        for (const MarkStyle& each : {warningMark, errorMark}) {
            markerDeleteAll(each.symbol);
            markerDeleteAll(each.tint);
            send(SCI_SETINDICATORCURRENT, each.indicator);
            send(SCI_INDICATORCLEARRANGE, 0, length());
        }
    }

    std::map<int, const Problem*> worstByLine;
    for (const Problem& problem : problems) {
        if (problem.place.line < 1 || problem.severity == Severity::Note || worstByLine.size() == mostMarkedLines)
            continue;
        const Problem*& worst = worstByLine[std::min(problem.place.line, lines()) - 1];
        if (worst == nullptr ||
            std::pair(problem.severity, !problem.isSequel) > std::pair(worst->severity, !worst->isSequel))
            worst = &problem;
    }
    for (const auto& [line, problem] : worstByLine) {
        const MarkStyle& look = styleOf(*problem);
        markerAdd(line, look.symbol);
        markerAdd(line, look.tint);
        underline(*problem, look.indicator);
        const QByteArray note = wrapped(cutShort(problem->message, longestNote)).toUtf8();
        SendScintilla(SCI_ANNOTATIONSETTEXT, static_cast<uintptr_t>(line), note.constData());
        send(SCI_ANNOTATIONSETSTYLE, line, look.annotation);
    }
}

void SourceEditor::dim(std::span<const HostLines> ranges) {
    send(SCI_SETINDICATORCURRENT, dimIndicator);
    // Only what differs is changed, which after most builds is nothing.
    long done = 0;
    for (const HostLines& range : ranges) {
        if (range.first < 1 || range.first > lines() || range.last < range.first)
            continue;
        const long start = send(SCI_POSITIONFROMLINE, range.first - 1);
        const long end = range.last < lines() ? send(SCI_POSITIONFROMLINE, range.last) : length();
        if (start > done)
            send(SCI_INDICATORCLEARRANGE, done, start - done);
        send(SCI_INDICATORFILLRANGE, start, end - start);
        done = std::max(done, end);
    }
    send(SCI_INDICATORCLEARRANGE, done, length() - done);
}

bool SourceEditor::isDimmed(int line) const {
    return send(SCI_INDICATORVALUEAT, dimIndicator, send(SCI_GETLINEINDENTPOSITION, line - 1)) != 0;
}

void SourceEditor::showHeat(std::vector<LineHeat> heat) {
    m_heatMargin->setHeat(std::move(heat));
    placeHeatMargin();
}

void SourceEditor::reveal(int line) {
    ensureLineVisible(line - 1);
    const long row = send(SCI_VISIBLEFROMDOCLINE, line - 1);
    const long rows = send(SCI_LINESONSCREEN);
    const long lastRow = row + send(SCI_ANNOTATIONGETLINES, line - 1);
    if (row <= firstVisibleLine() || lastRow >= firstVisibleLine() + rows - 1)
        setFirstVisibleLine(static_cast<int>(std::max(0L, row - rows / 2)));
}

int SourceEditor::zoom() const {
    return static_cast<int>(send(SCI_GETZOOM));
}

int SourceEditor::cursorLine() const {
    return static_cast<int>(send(SCI_LINEFROMPOSITION, send(SCI_GETCURRENTPOS))) + 1;
}

TextRange SourceEditor::wordAround(long offset) const {
    constexpr long longestHalf = 1000;
    const auto isInWord = [this](long at) { return isIdentifierCharacter(static_cast<char>(send(SCI_GETCHARAT, at))); };
    TextRange word{offset, offset};
    while (word.start > std::max(0L, offset - longestHalf) && isInWord(word.start - 1))
        --word.start;
    while (word.end < offset + longestHalf && isInWord(word.end))
        ++word.end;
    return word;
}

QRect SourceEditor::cellAt(long offset) const {
    return {static_cast<int>(send(SCI_POINTXFROMPOSITION, 0, offset)),
            static_cast<int>(send(SCI_POINTYFROMPOSITION, 0, offset)), 1, textHeight(0)};
}

void SourceEditor::showLink(TextRange range) {
    if (std::exchange(m_link, range) == range)
        return;
    send(SCI_SETINDICATORCURRENT, linkIndicator);
    send(SCI_INDICATORCLEARRANGE, 0, length());
    send(SCI_INDICATORFILLRANGE, range.start, range.end - range.start);
    viewport()->setCursor(range.isEmpty() ? Qt::IBeamCursor : Qt::PointingHandCursor);
}

void SourceEditor::paintEvent(QPaintEvent* event) {
    CodeView::paintEvent(event);
    QPainter painter(viewport());
    m_tints->paint(painter, (1U << warningMark.tint) | (1U << errorMark.tint) | (1U << HeatMargin::selectionMarker) |
                                (1U << DebugLayer::lineMarker));
    m_debugLayer->paint(painter);
}

void SourceEditor::resizeEvent(QResizeEvent* event) {
    CodeView::resizeEvent(event);
    m_heatMargin->resize(viewportMargins().left(), height());
}

void SourceEditor::placeHeatMargin() {
    const int room = m_heatMargin->hasHeat() ? m_heatMargin->sizeHint().width() : 0;
    if (room != viewportMargins().left())
        setViewportMargins(room, 0, 0, 0);
    m_heatMargin->setGeometry(0, 0, room, height());
}

void SourceEditor::restyleMarks() {
    const Theme& colors = theme();
    setCaretLineBackgroundColor(translucent(colors.text, 0.04F));
    setIndicatorForegroundColor(colors.faintText, dimIndicator);
    setIndicatorForegroundColor(colors.accent, linkIndicator);
    setFoldMarginColors(colors.content, colors.content);
    for (const int marker : {SC_MARKNUM_FOLDEROPEN, SC_MARKNUM_FOLDER}) {
        const QColor color = marker == SC_MARKNUM_FOLDER ? colors.accent : colors.stroke;
        SendScintilla(SCI_MARKERSETFORE, static_cast<unsigned long>(marker), color);
        SendScintilla(SCI_MARKERSETBACK, static_cast<unsigned long>(marker), color);
    }
    setMatchedBraceForegroundColor(colors.accent);
    setMatchedBraceBackgroundColor(blend(colors.content, colors.accent, 0.18F));
    setUnmatchedBraceForegroundColor(colors.danger);
    setUnmatchedBraceBackgroundColor(colors.content);

    const QFont noteFont = fontFor(TextRole::Caption);
    for (const MarkStyle& each : {warningMark, errorMark}) {
        const QColor color = colors.color(each.tone);
        setMarkerBackgroundColor(color, each.symbol);
        setMarkerForegroundColor(color, each.symbol);
        setMarkerBackgroundColor(blend(colors.content, color, 0.1F), each.tint);
        setIndicatorForegroundColor(color, each.indicator);
        const auto number = static_cast<uintptr_t>(each.annotation);
        SendScintilla(SCI_STYLESETFONT, number, noteFont.family().toUtf8().constData());
        send(SCI_STYLESETSIZE, each.annotation, noteFont.pointSize());
        SendScintilla(SCI_STYLESETFORE, number, color);
        SendScintilla(SCI_STYLESETBACK, number, colors.content);
    }
}

void SourceEditor::adoptLineEnds(std::string_view source) {
    long windowsLead = 0;
    for (auto end = source.find('\n'); end != std::string_view::npos; end = source.find('\n', end + 1))
        windowsLead += end > 0 && source[end - 1] == '\r' ? 1 : -1;
    setEolMode(windowsLead > 0 ? EolWindows : EolUnix);
}

long SourceEditor::positionOf(int line, int column) const {
    const int index = std::min(line, lines()) - 1;
    if (column < 1)
        return send(SCI_GETLINEINDENTPOSITION, index);
    const long start = send(SCI_POSITIONFROMLINE, index);
    const long position = column == 1 ? start : send(SCI_POSITIONRELATIVE, start, column - 1);
    const long end = send(SCI_GETLINEENDPOSITION, index);
    return position < start || (position == 0 && column > 1) ? end : std::min(position, end);
}

void SourceEditor::underline(const Problem& problem, int indicator) {
    const long start = positionOf(problem.place.line, problem.place.column);
    const long end = problem.place.column > 0 ? send(SCI_WORDENDPOSITION, start, 1)
                                              : send(SCI_GETLINEENDPOSITION, send(SCI_LINEFROMPOSITION, start));
    send(SCI_SETINDICATORCURRENT, indicator);
    send(SCI_INDICATORFILLRANGE, start, std::min(std::max(end - start, 1L), length() - start));
}

} // namespace kp::ui
