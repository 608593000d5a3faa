#include "ui/kit/code/find_bar.h"

#include "core/base/text.h"
#include "ui/kit/code/code_view.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace kp::ui {
namespace {

using Sci = QsciScintillaBase;

constexpr int fieldWidth = 260;

} // namespace

FindBar::FindBar()
    : Surface(Layer::Panel, Qt::TopEdge), m_pattern(makeSearchField(tr("Find"))), m_replacement(new QLineEdit),
      m_matchesCase(makeToggle("Aa", tr("Match case"))), m_matchesWords(makeToggle(tr("Word"), tr("Whole words"))),
      m_usesRegex(makeToggle(".*", tr("Regular expression"))), m_replaceRow(new QWidget),
      m_status(new Label({}, TextRole::Caption, Tone::Muted)) {
    QToolButton* previous = makeIconButton(tr("Previous match"), "up");
    QToolButton* next = makeIconButton(tr("Next match"), "down");
    QToolButton* close = makeIconButton(tr("Close the find bar"), "close");
    QPushButton* one = makeButton(tr("Replace"));
    QPushButton* all = makeButton(tr("Replace all"));
    m_replacement->setAccessibleName(tr("Replace with"));
    m_replacement->setPlaceholderText(tr("Replace with"));
    m_pattern->setMaximumWidth(fieldWidth);
    m_replacement->setFixedWidth(fieldWidth);

    QBoxLayout* findRow = makeRow(nullptr, space::tiny);
    findRow->addWidget(m_pattern, 2);
    for (QToolButton* button : {previous, next, m_matchesCase, m_matchesWords, m_usesRegex})
        findRow->addWidget(button);
    findRow->addWidget(m_status->elided(), 1);
    findRow->addWidget(close);
    QBoxLayout* replaceRow = makeRow(m_replaceRow, space::tiny);
    replaceRow->addWidget(m_replacement);
    replaceRow->addWidget(one);
    replaceRow->addWidget(all);
    replaceRow->addStretch();
    QBoxLayout* column = makeColumn(this, space::tiny, padding(space::small, 6));
    column->addLayout(findRow);
    column->addWidget(m_replaceRow);
    setTabOrder(m_pattern, m_replacement);

    const auto refine = [this] { find(Direction::Here); };
    connect(m_pattern, &QLineEdit::textEdited, this, refine);
    for (QToolButton* option : {m_matchesCase, m_matchesWords, m_usesRegex})
        connect(option, &QToolButton::toggled, this, refine);
    connect(previous, &QToolButton::clicked, this, &FindBar::findPrevious);
    connect(next, &QToolButton::clicked, this, &FindBar::findNext);
    connect(close, &QToolButton::clicked, this, &FindBar::dismiss);
    connect(one, &QPushButton::clicked, this, &FindBar::replaceOne);
    connect(all, &QPushButton::clicked, this, &FindBar::replaceAll);
    hide();
}

void FindBar::setEditor(CodeView* editor) {
    m_editor = editor;
}

void FindBar::open(bool withReplace) {
    const auto* editor = qobject_cast<CodeView*>(m_editor);
    if (editor == nullptr)
        return;
    if (const QString selected = editor->selectedText(); !selected.isEmpty() && !selected.contains('\n'))
        m_pattern->setText(selected);
    m_replaceRow->setVisible(withReplace && canReplace());
    m_status->clear();
    show();
    m_pattern->setFocus();
    m_pattern->selectAll();
}

void FindBar::findNext() {
    find(Direction::Forward);
}

void FindBar::findPrevious() {
    find(Direction::Backward);
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        dismiss();
    else if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter)
        Surface::keyPressEvent(event);
    else if (focusWidget() == m_replacement)
        replaceOne();
    else
        find(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Backward : Direction::Forward);
}

void FindBar::find(Direction direction) {
    m_status->clear();
    if (!m_editor || m_pattern->text().isEmpty())
        return;
    const long end = send(Sci::SCI_GETLENGTH);
    const long from = send(direction == Direction::Forward ? Sci::SCI_GETSELECTIONEND : Sci::SCI_GETSELECTIONSTART);
    const bool isFound =
        direction == Direction::Backward ? search(from, 0) || search(end, 0) : search(from, end) || search(0, end);
    if (!isFound) {
        m_status->setTone(Tone::Danger);
        return m_status->setText(tr("No matches"));
    }
    const long start = send(Sci::SCI_GETTARGETSTART);
    send(Sci::SCI_ENSUREVISIBLE, send(Sci::SCI_LINEFROMPOSITION, start));
    send(Sci::SCI_SETSEL, start, send(Sci::SCI_GETTARGETEND));
    showCount(start);
}

bool FindBar::search(long from, long to) {
    const QByteArray pattern = m_pattern->text().toUtf8();
    send(Sci::SCI_SETSEARCHFLAGS, (m_matchesCase->isChecked() ? Sci::SCFIND_MATCHCASE : 0) |
                                      (m_matchesWords->isChecked() ? Sci::SCFIND_WHOLEWORD : 0) |
                                      (m_usesRegex->isChecked() ? Sci::SCFIND_REGEXP | Sci::SCFIND_POSIX : 0));
    send(Sci::SCI_SETTARGETRANGE, from, to);
    return !pattern.isEmpty() &&
           send(Sci::SCI_SEARCHINTARGET, pattern.size(), reinterpret_cast<long>(pattern.constData())) >= 0;
}

void FindBar::showCount(long chosenStart) {
    constexpr int mostCounted = 1000;
    const long end = send(Sci::SCI_GETLENGTH);
    int count = 0;
    int chosen = 0;
    for (long from = 0; count <= mostCounted && search(from, end);) {
        const long start = send(Sci::SCI_GETTARGETSTART);
        ++count;
        if (start <= chosenStart)
            chosen = count;
        from = std::max(send(Sci::SCI_GETTARGETEND), send(Sci::SCI_POSITIONAFTER, start));
        if (from >= end)
            break;
    }
    m_status->setTone(Tone::Muted);
    m_status->setText(count > mostCounted ? tr("Over %1 matches").arg(mostCounted)
                                          : tr("%1 of %2").arg(chosen).arg(count));
}

bool FindBar::canReplace() const {
    return m_editor && send(Sci::SCI_GETREADONLY) == 0;
}

void FindBar::replaceTarget() {
    const QByteArray text = m_replacement->text().toUtf8();
    send(m_usesRegex->isChecked() ? Sci::SCI_REPLACETARGETRE : Sci::SCI_REPLACETARGET, text.size(),
         reinterpret_cast<long>(text.constData()));
}

void FindBar::replaceOne() {
    const long start = send(Sci::SCI_GETSELECTIONSTART);
    const long end = send(Sci::SCI_GETSELECTIONEND);
    if (search(start, end) && send(Sci::SCI_GETTARGETSTART) == start && send(Sci::SCI_GETTARGETEND) == end) {
        replaceTarget();
        send(Sci::SCI_GOTOPOS, send(Sci::SCI_GETTARGETEND));
    }
    findNext();
}

void FindBar::replaceAll() {
    if (!canReplace())
        return;
    std::uint64_t count = 0;
    send(Sci::SCI_BEGINUNDOACTION);
    for (long from = 0; search(from, send(Sci::SCI_GETLENGTH));) {
        const bool isEmpty = send(Sci::SCI_GETTARGETSTART) == send(Sci::SCI_GETTARGETEND);
        replaceTarget();
        ++count;
        from = send(Sci::SCI_GETTARGETEND);
        if (from == send(Sci::SCI_GETLENGTH))
            break;
        if (isEmpty) // Such as ^, which would match at the same place for ever.
            from = send(Sci::SCI_POSITIONAFTER, from);
    }
    send(Sci::SCI_ENDUNDOACTION);
    m_status->setTone(Tone::Muted);
    m_status->setText(tr("Replaced %1").arg(toQt(counted(count, "match", "matches"))));
}

void FindBar::dismiss() {
    hide();
    if (m_editor)
        m_editor->setFocus();
}

long FindBar::send(unsigned message, long first, long second) const {
    const auto* editor = qobject_cast<CodeView*>(m_editor);
    return editor != nullptr ? editor->SendScintilla(message, static_cast<unsigned long>(first), second) : -1;
}

} // namespace kp::ui
