#include "core/lessons/lesson.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/project/project_file.h"
#include "core/source/text_file.h"

namespace kp {

LessonText LessonText::parse(std::string_view markdown) {
    LessonText text;
    bool isInCode = false;
    bool isInHint = false;
    for (const std::string_view line : splitLines(markdown)) {
        if (trim(line).starts_with("```") || trim(line).starts_with("~~~"))
            isInCode = !isInCode;
        const std::size_t level = isInCode ? 0 : line.find_first_not_of('#');
        if (level != 0 && level != std::string_view::npos && line[level] == ' ') {
            const std::string heading(trim(line.substr(level)));
            if (text.title.empty() && trim(text.body).empty()) {
                text.title = heading;
                continue;
            }
            isInHint = toLower(heading).starts_with("hint");
            if (isInHint) {
                text.hints.emplace_back();
                continue;
            }
        }
        (isInHint ? text.hints.back() : text.body) += fmt::format("{}\n", trim(line).empty() ? "" : line);
    }
    text.body = trim(text.body);
    for (std::string& hint : text.hints)
        hint = trim(hint);
    text.summary = replaceAll(text.body.substr(0, text.body.find("\n\n")), "\n", " ");
    return text;
}

Lesson openLesson(const fs::path& projectFile) {
    const fs::path file = absolutePath(projectFile);
    Lesson lesson{file, file, openProject(file)};
    const LessonSetup& setup = lesson.project.lesson;
    if (setup.text.empty())
        throw badInput(R"({} is no lesson. It needs a table [lesson] with a line such as: text = "lesson.md")",
                       file.string());
    lesson.text = LessonText::parse(readTextFile(setup.text, limits::projectBytes).text);
    if (lesson.text.title.empty())
        lesson.text.title = file.stem();
    lesson.starter = readTextFile(lesson.project.sourcePath, limits::sourceBytes).text;
    if (!setup.solution.empty() && fs::exists(setup.solution))
        lesson.solution = readTextFile(setup.solution, limits::sourceBytes).text;
    for (const NamedText& goal : setup.goals)
        concerning(fmt::format("The goal {}", quote(goal.name)), [&] { return Expression(goal.text); });
    return lesson;
}

} // namespace kp
