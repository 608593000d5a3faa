#pragma once

#include <QObject>

#include <functional>

class QsciScintilla;

namespace kp::ui {

/// Explains the PTX or SASS under the mouse, and on Shift+F1 that at the cursor. It is a child of the view.
class AssemblyTips : public QObject {
    Q_OBJECT

public:
    /// Makes one where the view has none.
    static AssemblyTips& of(QsciScintilla& view);

    /// Plain text about a line, counted from 0. It is shown over the margins, and beneath Shift+F1's help.
    void setLineNotes(std::function<QString(int)> notes) { m_lineNotes = std::move(notes); }
    void showAtCursor();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    explicit AssemblyTips(QsciScintilla& view);

    void showAt(const QPoint& point);
    /// Rich text, or nothing. With `orOpcode`, a word that has no help gets its instruction's.
    QString helpAt(long position, bool orOpcode) const;
    QString notesOn(int line) const;
    long send(unsigned message, long first = 0, long second = 0) const;

    QsciScintilla& m_view;
    std::function<QString(int)> m_lineNotes;
};

} // namespace kp::ui
