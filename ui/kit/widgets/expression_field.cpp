#include "ui/kit/widgets/expression_field.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"

#include "core/project/project.h"
#include "ui/kit/widgets/file_dialogs.h"
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QPointer>
#include <QStyleOptionFrame>
#include <QStylePainter>

namespace kp::ui {

ExpressionField::ExpressionField(const QString& name) {
    setAccessibleName(name);
    setFont(fontFor(TextRole::Code));
}

void ExpressionField::setTyped(const QString& typed) {
    if (typed.trimmed() == text().trimmed())
        return;
    setText(typed);
    setCursorPosition(0);
}

void ExpressionField::setGuess(const QString& guess, const QString& origin) {
    if (guess == m_guess && origin == m_origin)
        return;
    m_guess = guess;
    m_origin = origin;
    describe();
}

void ExpressionField::setBlankMeaning(const QString& meaning) {
    if (std::exchange(m_blankMeaning, meaning) != meaning)
        describe();
}

void ExpressionField::setHint(const QString& hint) {
    if (std::exchange(m_hint, hint) != hint)
        describe();
}

void ExpressionField::setProblem(const QString& problem) {
    if (std::exchange(m_problem, problem) == problem)
        return;
    setProperty(invalidProperty, !problem.isEmpty());
    describe();
}

void ExpressionField::setChoices(const QStringList& choices) {
    m_choices = choices;
    if (m_chooseAction == nullptr && !choices.isEmpty()) {
        m_chooseAction = addAction(themedIcon("down"), TrailingPosition);
        m_chooseAction->setText(tr("Choose a value"));
        connect(m_chooseAction, &QAction::triggered, this, &ExpressionField::offerChoices);
    }
    if (m_chooseAction != nullptr)
        m_chooseAction->setVisible(!choices.isEmpty());
}

void ExpressionField::offerFiles(const std::filesystem::path& folder) {
    if (std::exchange(m_folder, folder))
        return;
    QAction* action = addAction(themedIcon("folder", Tone::Faint), TrailingPosition);
    action->setText(tr("Choose a data file (Alt+Down)"));
    connect(action, &QAction::triggered, this, &ExpressionField::chooseFile);
}

void ExpressionField::chooseFile() {
    const std::filesystem::path folder = m_folder.value_or("");
    const QPointer<ExpressionField> self(this); // A live compile can take the field away meanwhile.
    const auto file = chooseFileToOpen(window(), folder,
                                       {tr("Data"), {"npy", "csv", "tsv", "txt", "png", "jpg", "jpeg", "bin", "raw"}});
    if (file && self)
        enter('@' + pathText(pathFrom(folder, *file)));
}

void ExpressionField::paintEvent(QPaintEvent* event) {
    const QRect area = rect().adjusted(7, 0, m_choices.isEmpty() && !m_folder ? -space::small : -controlHeight, 0);
    if (!hasFocus() && m_choices.isEmpty() && fontMetrics().horizontalAdvance(text()) > area.width()) {
        QStyleOptionFrame frame;
        initStyleOption(&frame);
        QStylePainter painter(this);
        painter.drawPrimitive(QStyle::PE_PanelLineEdit, frame);
        painter.setPen(theme().text);
        return painter.drawText(area, Qt::AlignVCenter, fontMetrics().elidedText(text(), Qt::ElideRight, area.width()));
    }
    QLineEdit::paintEvent(event);
    const QString standIn = m_guess.isEmpty() ? m_blankMeaning : m_guess;
    const QString shown = text().isEmpty() ? standIn : text();
    QPainter painter(this);
    if (text().isEmpty()) {
        QFont italic = font();
        italic.setItalic(true);
        painter.setFont(italic);
        painter.setPen(m_guess.isEmpty() ? theme().faintText : theme().mutedText);
        painter.drawText(area, Qt::AlignVCenter, fontMetrics().elidedText(standIn, Qt::ElideRight, area.width()));
    }
    painter.setFont(fontFor(TextRole::SmallCode));
    const int room = area.width() - fontMetrics().horizontalAdvance(shown) - space::small;
    if (QString(m_hint).remove(',') != QString(shown).remove(',') &&
        painter.fontMetrics().horizontalAdvance(m_hint) <= room) {
        painter.setPen(theme().faintText);
        painter.drawText(area, Qt::AlignVCenter | Qt::AlignRight, m_hint);
    }
}

void ExpressionField::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Right && text().isEmpty() && !m_guess.isEmpty())
        enter(m_guess);
    else if (event->key() == Qt::Key_Down && event->modifiers().testFlag(Qt::AltModifier) && m_folder)
        chooseFile();
    else if (event->key() == Qt::Key_Down && !m_choices.isEmpty())
        offerChoices();
    else
        QLineEdit::keyPressEvent(event);
}

void ExpressionField::enter(const QString& value) {
    selectAll();
    insert(value);
}

void ExpressionField::offerChoices() {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setMinimumWidth(width());
    for (const QString& choice : std::as_const(m_choices))
        menu->addAction(withoutMnemonics(choice), this, [this, choice] { enter(choice); });
    menu->popup(mapToGlobal(rect().bottomLeft()));
}

void ExpressionField::describe() {
    QStringList lines{m_problem};
    if (text().isEmpty() && !m_guess.isEmpty())
        lines << tr("%1: %2. Type to replace it, or press Right to edit it.")
                     .arg(m_origin.isEmpty() ? tr("Guessed") : tr("From %1").arg(m_origin), m_guess);
    if (!m_hint.isEmpty())
        lines << m_hint;
    lines.removeAll(QString());
    setAccessibleDescription(lines.join('\n'));
    setToolTip(plainToolTip(lines.join('\n')));
    update();
}

} // namespace kp::ui
