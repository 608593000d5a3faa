#include "ui/learn/tutor.h"

#include "ui/kit/qt_text.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

#include <QTimer>

namespace kp::ui {

Tutor::Tutor(Workspace& workspace, Session& session, Machine& machine)
    : m_workspace(workspace), m_session(session), m_machine(machine), m_course(machine.environment().lessonsFolder) {
    connect(&workspace, &Workspace::opened, this, &Tutor::followWorkspace);
    connect(&workspace, &Workspace::textEdited, this, [this] {
        if (m_markedSource)
            Q_EMIT marksChanged();
    });
    connect(&machine, &Machine::stoppingWorkers, this, &Tutor::stop);
    QTimer::singleShot(0, this, [this] { record({}); }); // Once someone listens for a failure.
}

Tutor::~Tutor() = default;

LessonProgress Tutor::progressOf(const Lesson& lesson) const {
    return m_progress.contains(lesson.id) ? m_progress.at(lesson.id) : LessonProgress();
}

const Lesson& Tutor::nextToDo() const {
    const auto& lessons = m_course.lessons();
    const auto open = std::ranges::find_if(lessons, [this](const Lesson& each) { return !progressOf(each).isDone; });
    return open != lessons.end() ? *open : lessons.front();
}

std::size_t Tutor::lessonNumber() const {
    const auto& lessons = m_course.lessons();
    const auto found = std::ranges::find(lessons, m_lesson ? m_lesson->id : "", &Lesson::id);
    return found != lessons.end() ? static_cast<std::size_t>(found - lessons.begin()) + 1 : 0;
}

bool Tutor::areMarksOutdated() const {
    return m_markedSource && *m_markedSource != m_workspace.source().text();
}

void Tutor::followWorkspace() {
    m_request.cancel();
    m_isChecking = false;
    m_markedSource.reset();
    m_gain.clear();
    m_lesson.reset();
    try {
        if (m_workspace.hasProjectFile() && !m_workspace.project().lesson.text.empty())
            m_lesson = m_course.lessonAt(m_workspace.mainFile());
    } catch (const Error& failure) {
        Q_EMIT failed(failure.what());
    }
    m_marks = m_lesson ? Marks::unjudged(*m_lesson) : Marks();
    Q_EMIT lessonChanged();
}

void Tutor::check() {
    if (!m_lesson)
        return;
    const std::string source(m_workspace.source().text());
    const std::stop_token stop = m_request.renew();
    m_queue.post(
        stop,
        [environment = m_machine.environment(), lesson = *m_lesson, source, stop] {
            return Marker(environment, lesson).mark(Submission::inFile(lesson.project.sourcePath, source), stop);
        },
        [this, source](Marks marks) { adopt(std::move(marks), source); },
        [this](const Error& failure) {
            this->stop();
            Q_EMIT failed(failure.what());
        });
    m_isChecking = true;
    m_gain.clear();
    Q_EMIT marksChanged();
}

void Tutor::stop() {
    m_request.cancel();
    m_isChecking = false;
    Q_EMIT marksChanged();
}

void Tutor::adopt(Marks marks, const std::string& source) {
    m_marks = std::move(marks);
    m_markedSource = source;
    m_isChecking = false;
    if (m_marks.isPassed()) {
        record(LessonProgress{.isDone = true});
        measure();
    }
    Q_EMIT marksChanged();
}

void Tutor::measure() {
    const std::optional<DeviceInfo> device = m_machine.device();
    if (!m_lesson || !m_markedSource || !device || (device->can.measureTime && m_session.activity() != Activity::Idle))
        return;
    const auto report = [this](const QString& text) {
        m_gain = text;
        stop();
    };
    const auto fail = [report](const Error& failure) { report(failure.what()); };
    const Submission submission = Submission::inFile(m_lesson->project.sourcePath, *m_markedSource);
    if (!device->can.measureTime) {
        return m_queue.post(
            m_request.token(),
            [environment = m_machine.environment(), lesson = *m_lesson, submission, gpu = m_machine.gpuModel(),
             stop = m_request.token()] {
                const std::optional<PredictedGain> gain =
                    Marker(environment, lesson).predictGain(submission, gpuToPredict(gpu), stop);
                return gain ? toQt(gain->describe(lesson)) : QString();
            },
            report, fail);
    }
    m_isChecking = true;
    m_session.releaseBuffers();
    m_machine.withDevice(
        m_request.token(),
        [lesson = *m_lesson, submission, device = *device, stop = m_request.token()](RunFlow& runs) {
            const std::optional<Gain> gain =
                Marker(runs.environment(), lesson).measureGain(runs, submission, device, stop);
            return gain ? toQt(gain->describe(lesson, device)) : QString();
        },
        report, fail);
}

void Tutor::showNextHint() {
    if (m_lesson)
        record(LessonProgress{.hintsShown = progressOf(*m_lesson).hintsShown + 1});
}

void Tutor::record(std::optional<LessonProgress> reached) {
    try {
        if (reached && m_lesson) { // In memory first: it counts for now even where it cannot be stored.
            LessonProgress& own = m_progress[m_lesson->id];
            own = {own.isDone || reached->isDone, std::max(own.hintsShown, reached->hintsShown)};
            m_course.record(m_lesson->id, own);
        }
        m_progress = m_course.progress();
    } catch (const std::exception& failure) {
        Q_EMIT failed(tr("Your progress is not being kept. %1").arg(failure.what()));
    }
    Q_EMIT progressChanged();
}

} // namespace kp::ui
