#pragma once

#include "core/project/project.h"

namespace kp {

/// The parts of a lesson's Markdown.
struct LessonText {
    std::string title;              ///< Its first heading.
    std::string summary;            ///< The paragraph after that.
    std::string body;               ///< All after the title, without the hints.
    std::vector<std::string> hints; ///< The sections whose headings start with "Hint".

    static LessonText parse(std::string_view markdown);
};

struct Lesson {
    std::string id; ///< "05_coalescing" for one of the course, and else the path of its project.
    fs::path projectFile;
    Project project;
    LessonText text;
    std::string starter;
    std::optional<std::string> solution; ///< A teacher may hand a lesson out without it.

    bool isOfCourse() const { return !id.starts_with('/'); }
};

/// A teacher's lesson. Throws Error for a project that is none, or whose files or goals cannot be read.
Lesson openLesson(const fs::path& projectFile);

} // namespace kp
