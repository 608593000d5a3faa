#pragma once

#include "ui/kit/widgets/surface.h"

#include <QPointer>

class QLineEdit;
class QToolButton;

namespace kp::ui {

class CodeView;
class Label;

/// Finds and replaces in one editor at a time.
class FindBar : public Surface {
    Q_OBJECT

public:
    FindBar();

    void setEditor(CodeView* editor);
    /// Opens the bar, starting from the selected text.
    void open(bool withReplace);
    void findNext();
    void findPrevious();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Direction { Here, Forward, Backward };

    void find(Direction direction);
    /// Makes the first match between the positions Scintilla's target. It searches backwards when `to` is the lower.
    bool search(long from, long to);
    void showCount(long chosenStart);
    bool canReplace() const;
    void replaceTarget();
    void replaceOne();
    void replaceAll();
    void dismiss();
    long send(unsigned message, long first = 0, long second = 0) const;

    QPointer<QWidget> m_editor;
    QLineEdit* m_pattern;
    QLineEdit* m_replacement;
    QToolButton* m_matchesCase;
    QToolButton* m_matchesWords;
    QToolButton* m_usesRegex;
    QWidget* m_replaceRow;
    Label* m_status;
};

} // namespace kp::ui
