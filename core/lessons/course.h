#pragma once

#include "core/lessons/lesson.h"

namespace kp {

struct LessonProgress {
    bool isDone = false;
    unsigned hintsShown = 0;

    bool operator==(const LessonProgress&) const = default;
};

/// The built-in lessons, with the learner's copies of them and progress in a folder.
class Course {
public:
    explicit Course(const fs::path& folder);

    /// In order, and as they are built in, whatever has become of the copies. Their paths are those of the copies.
    const std::vector<Lesson>& lessons() const { return m_lessons; }
    /// By number, name or id: "5", "coalescing", "05_coalescing". Anything else is a teacher's project. Throws Error.
    Lesson find(std::string_view name) const;
    /// The built-in lesson of which that is the copy, or else the lesson that the file describes. Throws Error.
    Lesson lessonAt(const fs::path& projectFile) const;

    /// Writes those files of a built-in lesson's copy that are missing.
    void provideCopy(const Lesson& lesson) const;

    /// By Lesson::id. Throws Error for a file that cannot be read, which is then never overwritten.
    std::map<std::string, LessonProgress> progress() const;
    /// Progress only grows: a lesson stays done, and a hint shown.
    void record(const std::string& id, LessonProgress reached) const;

private:
    fs::path m_folder;
    std::vector<Lesson> m_lessons;
};

} // namespace kp
