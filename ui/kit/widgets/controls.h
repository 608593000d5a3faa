#pragma once

#include <QString>

#include <functional>

class QAction;
class QBoxLayout;
class QComboBox;
class QLineEdit;
class QPushButton;
class QTableView;
class QToolButton;
class QWidget;

namespace kp::ui {

// Each of these takes the name that a screen reader speaks.

/// The one filled button of a page.
QPushButton* makePrimaryButton(const QString& text, const QString& icon);
QPushButton* makeButton(const QString& text, const QString& icon = {});
QToolButton* makeIconButton(const QString& name, const QString& icon);
QToolButton* makeToggle(const QString& text, const QString& name);
/// A flat button with the action's icon and text.
QToolButton* makeActionButton(QAction* action);

/// It does not grow with its longest item.
QComboBox* makeChooser(const QString& name, int characters);
QLineEdit* makeSearchField(const QString& name);

/// Without frame, grid or row headers; whole rows are selected, and Tab leaves it.
QTableView* makeTable(const QString& name);
/// Makes a table of a class of its own look like those.
void setUpTable(QTableView& table, const QString& name);

/// Something that a message offers to do.
struct Choice {
    QString text;
    std::function<void()> act;
};

/// Replaces what `row` holds with a button for each choice. They follow `previous` in the order of Tab.
void showChoices(QBoxLayout& row, const std::vector<Choice>& choices, QWidget* previous);

/// "Run (Ctrl+Return)".
QString toolTipOf(const QAction& action);

} // namespace kp::ui
