#pragma once

#include <QObject>
#include <QString>

#include <map>

class QPainter;

namespace kp::ui {

class CodeView;

/// What the debugger shows in an editor: breakpoints, which move with edits, the line that it stands on, and values
/// beside their lines. Lines count from 1.
class DebugLayer : public QObject {
    Q_OBJECT

public:
    static constexpr int lineMarker = 10;

    /// A click on the line numbers or on `symbolMargin` sets and clears a breakpoint.
    DebugLayer(CodeView& editor, int symbolMargin);

    void toggleBreakpoint(int line);
    /// Sets a breakpoint too, where the line has none. An empty condition always holds.
    void setCondition(int line, const QString& condition);
    /// The condition of each line that has one.
    std::map<int, QString> breakpoints() const;

    /// 0 where the debugger is not in this file.
    void showPlace(int line, std::map<int, QString> values);
    int line() const { return m_line; }
    QString valuesAt(int line) const { return m_values.contains(line) ? m_values.at(line) : QString(); }

    /// Over the text in view.
    void paint(QPainter& painter) const;

Q_SIGNALS:
    void conditionWanted(int line);

private:
    bool clearBreakpoint(int line);
    void restyle();

    CodeView& m_editor;
    std::map<int, QString> m_conditions; ///< By the handles of their markers.
    std::map<int, QString> m_values;
    int m_line = 0;
};

} // namespace kp::ui
