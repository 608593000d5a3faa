#pragma once

#include "ui/kit/picker/row_list.h"

class QMainWindow;
class QMenu;

namespace kp::ui {

class EditorPane;
class Picker;

/// Finds any of a window's commands, a symbol or a line by a few typed letters.
class CommandPalette : public QObject {
    Q_OBJECT

public:
    /// The window owns it.
    CommandPalette(QMainWindow& window, EditorPane& editor);

    void open() { openWith({}); }
    void openForLine() { openWith(":"); }

private:
    void openWith(const QString& query);
    void addCommands(QMenu& menu, const QString& group, const QString& prefix);
    void addOtherCommands();
    ListRow rowFor(QAction& action, const QString& group, const QString& prefix);
    std::vector<ListRow> search(const QString& query) const;
    std::vector<ListRow> overview() const;
    ListRow rowForLine(const QString& query) const;

    QMainWindow& m_window;
    EditorPane& m_editor;
    Picker* m_picker;
    std::vector<ListRow> m_commands; ///< As they were when it opened.
    std::vector<ListRow> m_symbols;
    std::vector<ListRow> m_both;
    QStringList m_recent; ///< The texts of commands, the latest first.
};

} // namespace kp::ui
