#include "ui/learn/lesson_commands.h"

#include "ui/editor/editor_pane.h"
#include "ui/kit/actions.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/widgets/banner.h"
#include "ui/learn/tutor.h"
#include "ui/model/file_commands.h"
#include "ui/model/workspace/workspace.h"

#include <QAction>

namespace kp::ui {

LessonCommands::LessonCommands(const Actions& actions, Tutor& tutor, Workspace& workspace, FileCommands& files,
                               EditorPane& editor, Banner& messages)
    : m_actions(actions), m_tutor(tutor), m_workspace(workspace), m_files(files), m_messages(messages) {
    connect(actions.checkGoals, &QAction::triggered, this, [this] {
        keepEdits();
        m_tutor.check();
    });
    connect(actions.showHint, &QAction::triggered, &tutor, &Tutor::showNextHint);
    connect(actions.showSolution, &QAction::triggered, this, [this, &editor] {
        attempt([&](const Lesson& lesson) {
            if (lesson.isOfCourse())
                m_tutor.course().provideCopy(lesson);
            m_workspace.openReadOnly(lesson.project.lesson.solution);
            editor.goTo({lesson.project.lesson.solution, 1});
        });
    });
    connect(actions.startOver, &QAction::triggered, this, [this, &editor] {
        attempt([&](const Lesson& lesson) {
            m_workspace.source().editor()->replaceContents(lesson.starter);
            editor.goTo({m_workspace.source().path(), 1});
            m_messages.present(Tone::Info, tr("The starter is back. Undo brings back your own text."));
        });
    });
    connect(actions.nextLesson, &QAction::triggered, this, [this] {
        const std::vector<Lesson>& lessons = m_tutor.course().lessons();
        if (m_tutor.lessonNumber() < lessons.size())
            open(lessons[m_tutor.lessonNumber()]);
        else
            m_actions.modes.at(static_cast<std::size_t>(Mode::Learn))->trigger();
    });
    connect(&files, &FileCommands::aboutToDiscard, this, &LessonCommands::keepEdits);
    connect(&tutor, &Tutor::failed, this,
            [this](const QString& message) { m_messages.present(Tone::Danger, message); });
    connect(&tutor, &Tutor::lessonChanged, this, &LessonCommands::followLesson);
    connect(&tutor, &Tutor::progressChanged, this, &LessonCommands::offerActions);
    offerActions();
}

void LessonCommands::open(const Lesson& lesson) {
    try {
        m_tutor.course().provideCopy(lesson);
    } catch (const std::exception& failure) {
        return m_messages.present(Tone::Danger, failure.what());
    }
    m_files.open(lesson.projectFile);
}

void LessonCommands::keepEdits() {
    attempt([this](const Lesson& lesson) {
        Document& source = m_workspace.source();
        if (!lesson.isOfCourse() || source.path() != lesson.project.sourcePath)
            return;
        if (source.isModified() && source.conflict() == DiskState::Unchanged)
            source.save();
        if (m_workspace.areSettingsModified() && m_workspace.projectConflict() == DiskState::Unchanged)
            m_workspace.saveProject();
    });
}

void LessonCommands::attempt(const std::function<void(const Lesson&)>& action) {
    try {
        if (const std::optional<Lesson>& lesson = m_tutor.lesson())
            action(*lesson);
    } catch (const std::exception& failure) {
        m_messages.present(Tone::Danger, failure.what());
    }
}

/// The lesson takes the room of the generated code, which gets it back afterwards.
void LessonCommands::followLesson() {
    if (m_tutor.lesson() && m_actions.showPtx->isChecked()) {
        m_actions.showPtx->setChecked(false);
        m_hasHiddenAssembly = true;
    } else if (!m_tutor.lesson() && std::exchange(m_hasHiddenAssembly, false)) {
        m_actions.showPtx->setChecked(true);
    }
    offerActions();
}

void LessonCommands::offerActions() {
    const std::optional<Lesson>& lesson = m_tutor.lesson();
    for (QAction* action : {m_actions.checkGoals, m_actions.startOver, m_actions.focusLesson})
        action->setEnabled(lesson.has_value());
    m_actions.showHint->setEnabled(lesson && m_tutor.progressOf(*lesson).hintsShown < lesson->text.hints.size());
    m_actions.showSolution->setEnabled(lesson && lesson->solution);
    m_actions.nextLesson->setEnabled(m_tutor.lessonNumber() != 0);
}

} // namespace kp::ui
