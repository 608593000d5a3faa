#pragma once

#include "core/lessons/course.h"
#include "core/lessons/marking.h"
#include "ui/kit/task_queue.h"

namespace kp::ui {

class Machine;
class Session;
class Workspace;

/// The course, the lesson that is open, and how the learner's source stands to its goals.
class Tutor : public QObject {
    Q_OBJECT

public:
    Tutor(Workspace& workspace, Session& session, Machine& machine);
    ~Tutor() override;

    const Course& course() const { return m_course; }
    LessonProgress progressOf(const Lesson& lesson) const;
    /// The first that is not done, or else the first.
    const Lesson& nextToDo() const;

    /// Nothing while what is open is no lesson.
    const std::optional<Lesson>& lesson() const { return m_lesson; }
    /// From 1; 0 for a teacher's lesson.
    std::size_t lessonNumber() const;
    const Marks& marks() const { return m_marks; }
    bool isChecking() const { return m_isChecking; }
    /// Whether the source was edited after marks() were given.
    bool areMarksOutdated() const;
    /// What a GPU measured, or why it could not.
    const QString& gain() const { return m_gain; }

    void check();
    void stop();
    void showNextHint();

Q_SIGNALS:
    void lessonChanged();
    void marksChanged();
    void progressChanged();
    void failed(const QString& message);

private:
    void followWorkspace();
    void adopt(Marks marks, const std::string& source);
    void measure();
    /// Reads the progress again, after adding to that of the open lesson where there is one.
    void record(std::optional<LessonProgress> reached);

    Workspace& m_workspace;
    Session& m_session;
    Machine& m_machine;
    Course m_course;
    std::map<std::string, LessonProgress> m_progress;
    std::optional<Lesson> m_lesson;
    Marks m_marks;
    std::optional<std::string> m_markedSource;
    QString m_gain;
    bool m_isChecking = false;

    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
