#pragma once

#include <QWidget>

class QPushButton;

namespace kp {
struct Lesson;
}

namespace kp::ui {

class Label;
class Tutor;

/// The Learn mode: the lessons in order, and which are done.
class CoursePage : public QWidget {
    Q_OBJECT

public:
    explicit CoursePage(const Tutor& tutor);

Q_SIGNALS:
    void lessonChosen(const kp::Lesson& lesson);

private:
    void showProgress();

    const Tutor& m_tutor;
    Label* m_progress;
    QPushButton* m_continue;
};

} // namespace kp::ui
