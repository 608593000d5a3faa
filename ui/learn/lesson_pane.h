#pragma once

#include "ui/kit/widgets/surface.h"

class QPushButton;

namespace kp::ui {

struct Actions;
class Label;
class MarkdownView;
class Tutor;

/// The open lesson's text, hints and goals. It is hidden while no lesson is open.
class LessonPane : public Surface {
    Q_OBJECT

public:
    LessonPane(Tutor& tutor, const Actions& actions);

private:
    void showLesson();
    void showText();
    void showMarks();

    Tutor& m_tutor;
    Label* m_place;
    Label* m_title;
    MarkdownView* m_text;
    QBoxLayout* m_goals;
    QPushButton* m_check;
    QPushButton* m_next;
    unsigned m_hintsShown = 0;
};

} // namespace kp::ui
