#include "ui/kit/widgets/controls.h"

#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/surface.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>

namespace kp::ui {

QPushButton* makePrimaryButton(const QString& text, const QString& icon) {
    QPushButton* button = makeButton(text, icon);
    button->setIcon(themedIcon(icon, Tone::OnAccent));
    button->setFont(fontFor(TextRole::Strong));
    button->setProperty(primaryProperty, true);
    return button;
}

QPushButton* makeButton(const QString& text, const QString& icon) {
    // Fusion leaves almost no room between an icon and its text.
    auto* button = icon.isEmpty() ? new QPushButton(text) : new QPushButton(themedIcon(icon), ' ' + text);
    button->setAccessibleName(text);
    button->setFocusPolicy(Qt::TabFocus);
    button->setAutoDefault(true);
    return button;
}

QToolButton* makeIconButton(const QString& name, const QString& icon) {
    auto* button = new QToolButton;
    button->setIcon(themedIcon(icon));
    button->setAccessibleName(name);
    button->setToolTip(name);
    return button;
}

QToolButton* makeToggle(const QString& text, const QString& name) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setCheckable(true);
    button->setAccessibleName(name);
    button->setToolTip(name);
    return button;
}

QToolButton* makeActionButton(QAction* action) {
    action->setToolTip(toolTipOf(*action));
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setAccessibleName(action->iconText());
    return button;
}

QComboBox* makeChooser(const QString& name, int characters) {
    auto* chooser = new QComboBox;
    chooser->setAccessibleName(name);
    chooser->setItemDelegate(new QStyledItemDelegate(chooser));
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    chooser->setMinimumContentsLength(characters);
    chooser->setMaxVisibleItems(16);
    chooser->setFocusPolicy(Qt::StrongFocus);
    return chooser;
}

QLineEdit* makeSearchField(const QString& name) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(name);
    field->setClearButtonEnabled(true);
    field->addAction(themedIcon("search", Tone::Faint), QLineEdit::LeadingPosition);
    return field;
}

QTableView* makeTable(const QString& name) {
    auto* table = new QTableView;
    setUpTable(*table, name);
    return table;
}

void setUpTable(QTableView& table, const QString& name) {
    table.setAccessibleName(name);
    table.setFrameShape(QFrame::NoFrame);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setCornerButtonEnabled(false);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.verticalHeader()->hide();
    table.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table.verticalHeader()->setMinimumSectionSize(space::large);
    table.verticalHeader()->setDefaultSectionSize(controlHeight);
    table.horizontalHeader()->setFont(fontFor(TextRole::Caption));
    table.horizontalHeader()->setHighlightSections(false);
    table.horizontalHeader()->setFixedHeight(controlHeight);
}

void showChoices(QBoxLayout& row, const std::vector<Choice>& choices, QWidget* previous) {
    clearLayout(&row);
    for (const Choice& choice : choices) {
        QPushButton* button = makeButton(choice.text);
        QObject::connect(button, &QPushButton::clicked, button, choice.act);
        row.addWidget(button);
        button->show();
        QWidget::setTabOrder(std::exchange(previous, button), button);
    }
}

QString toolTipOf(const QAction& action) {
    const QString keys = action.shortcut().toString(QKeySequence::NativeText);
    return keys.isEmpty() ? action.iconText() : QString("%1 (%2)").arg(action.iconText(), keys);
}

} // namespace kp::ui
