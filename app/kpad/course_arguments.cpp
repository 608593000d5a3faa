#include "app/kpad/option_kit.h"

namespace kp::cli {

const CLI::App& addLesson(CLI::App& parent, LessonCommand& lesson) {
    using enum LessonCommand::Action;
    CLI::App& group = addCommand(parent, "lesson", "Take the course, or verify a lesson of your own");
    group.require_subcommand(0, 1);
    const auto addOnLesson = [&](LessonCommand::Action action, const char* name, const char* help) -> CLI::App& {
        CLI::App& app = addAction(group, lesson, action, name, help);
        addWord(app, "LESSON", lesson.lesson, "A lesson's number, name or .kpad file");
        return app;
    };
    addAction(group, lesson, List, "list", "List the lessons, and which are done");
    addOnLesson(Show, "show", "Print a lesson, and say which file to edit");
    CLI::App& check = addOnLesson(Check, "check", "Check your source against the goals");
    check.add_option("FILE", lesson.file, "Another source than your copy of the lesson's")->type_name("");
    check.add_option("--device", lesson.device, "Where to measure the gain")->type_name("DEVICE");
    addOnLesson(Verify, "verify", "Confirm that the starter fails and the solution passes");
    addWord(addAction(group, lesson, Export, "export", "Write the course's files, to adapt them"), "DIR", lesson.folder,
            "The folder");
    return group;
}

const CLI::App& addGrade(CLI::App& parent, GradeCommand& grade) {
    CLI::App& app = addCommand(parent, "grade", "Mark a folder of submissions against a lesson");
    addWord(app, "LESSON", grade.lesson, "A lesson's number, name or .kpad file");
    addWord(app, "DIR", grade.folder, "It holds a .cu file or a folder for each student");
    app.add_option("-o,--output", grade.table, "Write the table as CSV")->type_name("FILE");
    app.add_option("--timeout", grade.seconds, "The most time for one submission; 60 without this")
        ->type_name("SECONDS");
    addOptional(app, "-j,--jobs", grade.jobs, "N", "Submissions at a time; one on each core without this");
    return app;
}

} // namespace kp::cli
