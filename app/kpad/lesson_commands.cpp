#include "app/kpad/commands.h"
#include "app/kpad/launch_arguments.h"
#include "app/kpad/progress_line.h"
#include "app/kpad/speed_report.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/lessons/course.h"
#include "core/lessons/grading.h"
#include "core/machine/device_choice.h"
#include "core/source/text_file.h"

namespace kp::cli {

namespace {

Json goalsJson(const Marks& marks) {
    Json goals = Json::array();
    for (const GoalMark& goal : marks.goals)
        goals.push_back({{"goal", goal.label}, {"status", nameOf(goal.state)}, {"detail", goal.detail}});
    return goals;
}

void printMarks(const Marks& marks, Report& report) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(marks.goals.size());
    for (const GoalMark& goal : marks.goals)
        rows.push_back({std::string(nameOf(goal.state)), goal.label, goal.detail});
    report.print(formatTable(rows));
}

void list(const Course& course, Report& report) {
    auto progress = course.progress();
    report["lessons"] = Json::array();
    std::vector<std::vector<std::string>> rows;
    for (const Lesson& lesson : course.lessons()) {
        const bool isDone = progress[lesson.id].isDone;
        const std::string name = lesson.projectFile.stem();
        rows.push_back({std::to_string(rows.size() + 1), name, isDone ? "done" : "", lesson.text.summary});
        report["lessons"].push_back({{"number", rows.size()},
                                     {"name", name},
                                     {"title", lesson.text.title},
                                     {"summary", lesson.text.summary},
                                     {"done", isDone}});
    }
    report.print(formatTable(rows, "r"));
}

void show(const Course& course, const Lesson& lesson, Report& report) {
    if (lesson.isOfCourse())
        course.provideCopy(lesson);
    report["title"] = lesson.text.title;
    report["text"] = lesson.text.body;
    report["hints"] = lesson.text.hints;
    report["source"] = lesson.project.sourcePath.string();
    report["project"] = lesson.projectFile.string();
    report.print(fmt::format("{}\n\n{}\n\nEdit {}\nIts hints are in {}", lesson.text.title, lesson.text.body,
                             lesson.project.sourcePath.string(), lesson.project.lesson.text.string()));
}

/// The lesson is passed whether or not its time can be predicted.
void reportPredictedGain(Marker& marker, const Submission& submission, const Lesson& lesson, const PredictedGpu& gpu,
                         Report& report) try {
    if (const auto gain = marker.predictGain(submission, gpu)) {
        report["prediction"] = predictionJson({.prediction = gain->prediction,
                                               .sizes = describeSizes(lesson.project.lesson.timed),
                                               .speedup = gain->overStarter});
        report.print(singleLine(gain->describe(lesson)));
    }
} catch (const Error& problem) {
    Report::tell(fmt::format("There is no prediction of its time. {}", problem.what()));
}

void check(const LessonCommand& command, const Environment& environment, const Course& course, const Lesson& lesson,
           Report& report) {
    if (lesson.isOfCourse() && command.file.empty())
        course.provideCopy(lesson);
    const fs::path file = command.file.empty() ? lesson.project.sourcePath : fs::path(command.file);
    const Submission submission = Submission::inFile(file, readSource(file));
    Marker marker(environment, lesson);
    const PredictedGpu gpu = concerning("--gpu", [&] { return gpuToPredict(command.gpu.value_or("")); });
    const Marks marks = marker.mark(submission);
    report["passed"] = marks.isPassed();
    report["goals"] = goalsJson(marks);
    report["median_us"] = report["speedup"] = report["prediction"] = Json();
    printMarks(marks, report);
    if (!marks.isPassed())
        return report.fail(ExitStatus::KernelAtFault,
                           fmt::format("{} of {} goals are met.", marks.metCount(), marks.goals.size()));
    if (command.file.empty())
        course.record(lesson.id, {.isDone = true});
    RunFlow runs(environment);
    const DeviceInfo device = command.gpu ? simulatorInfo() : findDevices(runs, command.device).front();
    if (!device.can.measureTime)
        return reportPredictedGain(marker, submission, lesson, gpu, report);
    if (const auto gain = marker.measureGain(runs, submission, device)) {
        report["median_us"] = gain->medianUs;
        report["speedup"] = gain->overStarter ? Json(gain->overStarter->ratio) : Json();
        report.print(gain->describe(lesson, device));
    }
}

void verify(const Environment& environment, const Lesson& lesson, Report& report) {
    if (!lesson.solution)
        throw badInput("{} has no solution to verify.", lesson.projectFile.string());
    Marker marker(environment, lesson);
    const auto passes = [&](const char* name, const Marks& marks) {
        report[name] = goalsJson(marks);
        report.print(fmt::format("The {}:", name));
        printMarks(marks, report);
        return marks.isPassed();
    };
    const bool starterPasses = passes("starter", marker.markStarter());
    if (!passes("solution", marker.markSolution()))
        report.fail(ExitStatus::KernelAtFault, "The solution does not meet the goals.");
    else if (starterPasses)
        report.fail(ExitStatus::KernelAtFault, "The starter meets all the goals already.");
}

} // namespace

void execute(const LessonCommand& command, Report& report) {
    using enum LessonCommand::Action;
    const Environment environment = talkingEnvironment();
    const Course course(command.action == Export ? fs::path(command.folder) : environment.lessonsFolder);
    if (command.action == List)
        return list(course, report);
    if (command.action == Export) {
        for (const Lesson& lesson : course.lessons())
            course.provideCopy(lesson);
        return report.print(fmt::format("{} has the {}. Files that were there are as they were.", command.folder,
                                        counted(course.lessons().size(), "lesson")));
    }
    const Lesson lesson = course.find(command.lesson);
    if (command.action == Show)
        show(course, lesson, report);
    else if (command.action == Check)
        check(command, environment, course, lesson, report);
    else
        verify(environment, lesson, report);
}

void execute(const GradeCommand& command, Report& report) {
    const Environment environment = Environment::detect();
    const Lesson lesson = Course(environment.lessonsFolder).find(command.lesson);
    validateTimeout(command.seconds);
    if (!command.table.empty() && (toLower(fs::path(command.table).extension().native()) != ".csv" ||
                                   !fs::is_directory(absolutePath(command.table).parent_path())))
        throw badInput("{} must end in .csv, and lie in a folder that exists.", quote(command.table));
    std::vector<Grade> grades = findSubmissions(lesson, command.folder);
    {
        const InterruptWatch interrupt;
        ProgressLine line;
        const auto onProgress = [&](std::size_t done, std::size_t all) {
            line.show(fmt::format("Marked {} of {}", done, all));
        };
        gradeAll(environment, lesson, grades,
                 {command.seconds, static_cast<unsigned>(parseCount("--jobs", command.jobs, limits::simulatorThreads)),
                  command.mayBeUnconfined, onProgress},
                 interrupt.token());
    }
    report["lesson"] = lesson.text.title;
    report["results"] = Json::array();
    std::vector<std::vector<std::string>> rows{{"Student", "Result", "Goals", "Problem"}};
    for (const Grade& grade : grades) {
        const Marks& marks = grade.marks;
        report["results"].push_back({{"student", grade.student},
                                     {"file", grade.file.string()},
                                     {"passed", marks.isPassed()},
                                     {"goals_met", marks.metCount()},
                                     {"goals", goalsJson(marks)},
                                     {"problem", grade.problem}});
        rows.push_back({singleLine(grade.student), marks.isPassed() ? "pass" : "fail",
                        fmt::format("{}/{}", marks.metCount(), marks.goals.size()), singleLine(grade.problem)});
    }
    const auto passed = std::ranges::count_if(grades, [](const Grade& grade) { return grade.marks.isPassed(); });
    report["passed"] = passed;
    report.print(fmt::format("{}\n\n{} of {} passed.", formatTable(rows), passed, grades.size()));
    if (!command.table.empty())
        writeFileAtomically(command.table, asBytes(gradesCsv(lesson, grades)));
}

} // namespace kp::cli
