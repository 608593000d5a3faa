#pragma once

#include "core/lessons/lesson.h"

#include <QObject>

namespace kp::ui {

struct Actions;
class Banner;
class EditorPane;
class FileCommands;
class Tutor;
class Workspace;

/// Carries out the Lesson menu.
class LessonCommands : public QObject {
    Q_OBJECT

public:
    LessonCommands(const Actions& actions, Tutor& tutor, Workspace& workspace, FileCommands& files, EditorPane& editor,
                   Banner& messages);

    void open(const Lesson& lesson);
    /// The edits to a lesson of the course are saved without a question.
    void keepEdits();

private:
    void followLesson();
    void offerActions();
    void attempt(const std::function<void(const Lesson&)>& action);

    const Actions& m_actions;
    Tutor& m_tutor;
    Workspace& m_workspace;
    FileCommands& m_files;
    Banner& m_messages;
    bool m_hasHiddenAssembly = false;
};

} // namespace kp::ui
