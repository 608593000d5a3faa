#include "ui/playground/assembly/listing_view.h"

#include "ui/kit/code/assembly_tips.h"
#include "ui/kit/code/tint_layer.h"
#include "ui/kit/theme/theme.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>

namespace kp::ui {
namespace {

constexpr int numberMargin = 0;
constexpr int changeMargin = 1;
constexpr int barWidth = 3;

} // namespace

ListingView::ListingView(const QString& name) : TextView(name, Syntax::Assembly), m_backstage(new QsciScintilla(this)) {
    m_backstage->setFocusPolicy(Qt::NoFocus);
    m_backstage->hide();
    m_backstage->SendScintilla(SCI_SETMODEVENTMASK, 0UL);
    setMarginType(numberMargin, TextMarginRightJustified); // Both margins stay blank, and are painted over.
    setMarginWidth(changeMargin, space::medium);
    send(SCI_SETMARGINLEFT, 0, space::tiny);
    setCaretLineVisible(true);
    followTheme(this, [this] { setCaretLineBackgroundColor(blend(theme().content, theme().text, 0.05F)); });
    connect(&m_sliceTimer, &QTimer::timeout, this, &ListingView::loadSlice);
    AssemblyTips::of(*this).setLineNotes([this](int line) { return m_shown ? m_shown->notesOn(line) : QString(); });
}

void ListingView::load(std::shared_ptr<const ShownListing> listing) {
    abandonLoading();
    m_incoming = std::move(listing);
    m_backstage->setUtf8(true);
    m_backstage->SendScintilla(SCI_SETUNDOCOLLECTION, 0UL);
    std::size_t bytes = 1;
    for (const ShownListing::Slice& slice : m_incoming->slices)
        bytes += slice.text.size();
    m_backstage->SendScintilla(SCI_ALLOCATE, static_cast<unsigned long>(bytes));
    m_sliceTimer.start();
    loadSlice();
}

void ListingView::abandonLoading() {
    m_sliceTimer.stop();
    m_incoming.reset();
    m_loadedSlices = 0;
    m_backstage->setDocument(QsciDocument());
}

void ListingView::clearListing() {
    abandonLoading();
    m_shown.reset();
    m_sourceLines.clear();
    m_isLinked.clear();
    m_tintedLines.clear();
    setDocument(QsciDocument());
    setReadOnly(true);
    setScrollWidth(1);
}

void ListingView::loadSlice() {
    const ShownListing::Slice& slice = m_incoming->slices[m_loadedSlices++];
    const auto size = static_cast<uintptr_t>(slice.text.size());
    const auto start = static_cast<unsigned long>(m_backstage->length());
    m_backstage->SendScintilla(SCI_APPENDTEXT, size, slice.text.c_str());
    m_backstage->SendScintilla(SCI_STARTSTYLING, start);
    m_backstage->SendScintilla(SCI_SETSTYLINGEX, size, slice.styles.c_str());
    if (m_loadedSlices == m_incoming->slices.size())
        swapDocument();
}

void ListingView::swapDocument() {
    const int top = firstVisibleLine();
    const int cursor = cursorLine();
    const long column = send(SCI_GETCOLUMN, send(SCI_GETCURRENTPOS));
    const long offset = send(SCI_GETXOFFSET);
    m_shown = m_incoming;
    m_sourceLines.clear();
    m_isLinked.clear();
    setDocument(m_backstage->document());
    abandonLoading();
    setReadOnly(true);
    send(SCI_SETEMPTYSELECTION, send(SCI_FINDCOLUMN, m_shown->follow(cursor), column));
    setFirstVisibleLine(top == 0 ? 0 : m_shown->follow(top));
    send(SCI_SETXOFFSET, offset);
    Q_EMIT loaded();
}

const std::vector<int>& ListingView::tintBy(const fs::path& file) {
    m_tintedLines.clear();
    if (!m_shown)
        return m_tintedLines;
    m_sourceLines = m_shown->links.linesIn(file);
    std::vector<bool> isSeen(m_sourceLines.size());
    for (const ListingLine& line : m_shown->listing->lines) {
        if (line.kind == LineKind::Instruction && !isSeen[line.frame] && m_sourceLines[line.frame] != 0) {
            isSeen[line.frame] = true;
            m_tintedLines.push_back(m_sourceLines[line.frame]);
        }
    }
    std::sort(m_tintedLines.begin(), m_tintedLines.end());
    m_tintedLines.erase(std::unique(m_tintedLines.begin(), m_tintedLines.end()), m_tintedLines.end());
    viewport()->update();
    return m_tintedLines;
}

int ListingView::sourceLineAt(int line) const {
    return m_sourceLines.empty() ? 0 : m_sourceLines[m_shown->frameAt(line)];
}

int ListingView::tintOf(int sourceLine) const {
    return static_cast<int>(std::lower_bound(m_tintedLines.begin(), m_tintedLines.end(), sourceLine) -
                            m_tintedLines.begin());
}

std::size_t ListingView::link(const FileLine& place) {
    if (!m_shown)
        return 0;
    m_isLinked = m_shown->links.framesAt(place);
    viewport()->update();
    const std::vector<ListingLine>& all = m_shown->listing->lines;
    return static_cast<std::size_t>(std::count_if(all.begin(), all.end(), [this](const ListingLine& line) {
        return line.kind == LineKind::Instruction && m_isLinked[line.frame];
    }));
}

bool ListingView::isLinked(int line) const {
    return !m_isLinked.empty() && m_isLinked[m_shown->frameAt(line)];
}

void ListingView::revealLinked() {
    const auto firstLinked = [this](int line, int end) {
        while (line < end && !isLinked(line))
            ++line;
        return line < end ? std::optional(line) : std::nullopt;
    };
    if (const auto inView = firstLinked(firstVisibleLine(), firstVisibleLine() + linesOnScreen()))
        moveCursorTo(*inView);
    else if (const auto first = firstLinked(0, lines()))
        goToLine(*first);
}

void ListingView::revealFunction(std::string_view symbol) {
    const ListingPart* part = m_shown ? m_shown->listing->find(symbol) : nullptr;
    if (part == nullptr)
        return;
    const auto first = static_cast<int>(part->first);
    if (firstVisibleLine() < first || firstVisibleLine() >= static_cast<int>(part->end)) {
        moveCursorTo(first);
        setFirstVisibleLine(first);
    }
}

int ListingView::cursorLine() const {
    return static_cast<int>(send(SCI_LINEFROMPOSITION, send(SCI_GETCURRENTPOS)));
}

void ListingView::goToLine(int line) {
    moveCursorTo(line);
    if (line < firstVisibleLine() || line >= firstVisibleLine() + linesOnScreen())
        setFirstVisibleLine(std::max(0, line - linesOnScreen() / 4));
}

void ListingView::stepToChange(int step) {
    if (!m_shown || m_shown->changeStarts.empty())
        return;
    const std::vector<int>& starts = m_shown->changeStarts;
    const auto count = std::ssize(starts);
    const auto beyond = std::lower_bound(starts.begin(), starts.end(), cursorLine() + (step > 0 ? 1 : 0));
    goToLine(starts[(beyond - starts.begin() + (step > 0 ? 0 : count - 1)) % count]);
    Q_EMIT lineChosen(cursorLine());
}

bool ListingView::event(QEvent* event) {
    // Else the window's own Find would take the key, and search the source.
    if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Find)) {
        event->accept();
        return true;
    }
    return TextView::event(event);
}

void ListingView::paintEvent(QPaintEvent* event) {
    TextView::paintEvent(event);
    if (!m_shown)
        return;
    QPainter painter(viewport());
    QFont font = fontFor(TextRole::SmallCode);
    font.setPointSizeF(std::max(2.0, font.pointSizeF() + static_cast<qreal>(send(SCI_GETZOOM))));
    painter.setFont(font);
    painter.setRenderHint(QPainter::Antialiasing);
    const int height = textHeight(0);
    const int top = firstVisibleLine();
    for (int line = top; line <= top + linesOnScreen(); ++line) {
        const QRect row(0, (line - top) * height, viewport()->width(), height);
        paintSource(painter, line, row);
        paintChange(painter, line, row);
    }
}

void ListingView::paintSource(QPainter& painter, int line, const QRect& row) const {
    const int sourceLine = sourceLineAt(line);
    if (sourceLine == 0)
        return;
    const int tint = tintOf(sourceLine);
    painter.fillRect(row, tintColor(tint, isLinked(line)));
    if (isLinked(line))
        painter.fillRect(QRect(0, row.top(), barWidth, row.height()), tintBarColor(tint));
    if (line == firstVisibleLine() || sourceLineAt(line - 1) != sourceLine) {
        painter.setPen(isLinked(line) ? theme().text : theme().faintText);
        painter.drawText(QRect(0, row.top(), marginWidth(numberMargin) - space::tiny, row.height()),
                         Qt::AlignRight | Qt::AlignVCenter, QString::number(sourceLine));
    }
}

void ListingView::paintChange(QPainter& painter, int line, const QRect& row) const {
    const QRect cell(marginWidth(numberMargin), row.top(), marginWidth(changeMargin), row.height());
    if (const LineChange change = m_shown->changeAt(line); change != LineChange::None) {
        const bool isAdded = change == LineChange::Added;
        const QColor color = isAdded ? theme().good : theme().warning;
        painter.fillRect(cell, blend(theme().content, isAdded ? color : theme().heat, 0.3F));
        painter.setPen(color);
        painter.drawText(cell, Qt::AlignCenter, isAdded ? "+" : "~");
    }
    if (m_shown->diff.removals.contains(line)) {
        const QPointF corner = cell.topLeft();
        const qreal half = space::tiny;
        painter.fillRect(QRect(cell.left(), cell.top(), row.width(), 1), translucent(theme().danger, 0.45F));
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().danger);
        painter.drawPolygon(QPolygonF(
            {corner + QPointF(0, 0.5 - half), corner + QPointF(2 * half, 0.5), corner + QPointF(0, 0.5 + half)}));
    }
}

void ListingView::keyPressEvent(QKeyEvent* event) {
    const int before = cursorLine();
    if (event->matches(QKeySequence::Find))
        Q_EMIT findRequested();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        Q_EMIT sourceRequested(before);
    else
        TextView::keyPressEvent(event);
    if (cursorLine() != before)
        Q_EMIT lineChosen(cursorLine());
}

void ListingView::mousePressEvent(QMouseEvent* event) {
    TextView::mousePressEvent(event);
    Q_EMIT lineChosen(firstVisibleLine() + event->pos().y() / textHeight(0));
}

void ListingView::contextMenuEvent(QContextMenuEvent* event) {
    if (event->reason() == QContextMenuEvent::Mouse && !hasSelectedText())
        send(SCI_SETEMPTYSELECTION, send(SCI_POSITIONFROMPOINT, event->pos().x(), event->pos().y()));
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("&Explain\tShift+F1"), this, [this] { AssemblyTips::of(*this).showAtCursor(); });
    menu->addAction(tr("Go to &Source\tEnter"), this, [this] { Q_EMIT sourceRequested(cursorLine()); })
        ->setEnabled(m_shown && m_shown->links.usersLine(m_shown->frameAt(cursorLine())).line != 0);
    menu->addSeparator();
    menu->addAction(tr("&Copy\tCtrl+C"), this, &QsciScintilla::copy)->setEnabled(hasSelectedText());
    menu->addAction(tr("Select &All\tCtrl+A"), this, [this] { selectAll(); });
    menu->addAction(tr("&Find…\tCtrl+F"), this, &ListingView::findRequested);
    menu->popup(event->globalPos());
}

void ListingView::moveCursorTo(int line) {
    send(SCI_SETEMPTYSELECTION, send(SCI_GETLINEINDENTPOSITION, line));
    send(SCI_CHOOSECARETX);
}

int ListingView::linesOnScreen() const {
    return static_cast<int>(send(SCI_LINESONSCREEN));
}

} // namespace kp::ui
