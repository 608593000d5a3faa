#pragma once

#include "ui/kit/widgets/surface.h"

#include <QPointer>

class QLineEdit;
class QPushButton;

namespace kp::ui {

class IconView;
class Label;
class Link;
class ProgramSession;

/// Under a program's results: a line for its input while it runs, and then how it ended and what was found.
class ProgramStrip : public Surface {
    Q_OBJECT

public:
    explicit ProgramStrip(ProgramSession& program);

    /// The keyboard goes back once the program takes no more input. Says whether it takes any now.
    bool focusInput();

Q_SIGNALS:
    void problemsChosen();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();
    void showVerdict();
    void endInput();

    ProgramSession& m_program;
    QLineEdit* m_input;
    QPushButton* m_end;
    IconView* m_icon;
    Label* m_verdict;
    Link* m_findings;
    Label* m_circumstances;
    QPointer<QWidget> m_formerFocus;
};

} // namespace kp::ui
