#include "core/lessons/course.h"

#include "core/base/embedded.h"
#include "core/project/project_file.h"
#include "core/project/toml_reading.h"
#include "core/project/toml_writing.h"

namespace kp {

namespace {

constexpr std::string_view builtInFolder = "resources/lessons/";
constexpr const char* progressName = "progress.toml";
constexpr unsigned progressVersion = 1;

std::string_view builtIn(const std::string& id, const fs::path& file) {
    return embeddedText(fmt::format("{}{}/{}", builtInFolder, id, file.filename().string()));
}

} // namespace

Course::Course(const fs::path& folder) : m_folder(absolutePath(folder)) {
    for (const EmbeddedFile& file : embeddedFiles()) {
        if (!file.path.starts_with(builtInFolder) || !isProjectFile(file.path))
            continue;
        const fs::path relative = file.path.substr(builtInFolder.size());
        Lesson& lesson = m_lessons.emplace_back(Lesson{relative.parent_path(), m_folder / relative});
        lesson.project = parseProject(file.text, lesson.projectFile);
        lesson.text = LessonText::parse(builtIn(lesson.id, lesson.project.lesson.text));
        lesson.starter = builtIn(lesson.id, lesson.project.sourcePath);
        lesson.solution = builtIn(lesson.id, lesson.project.lesson.solution);
    }
}

Lesson Course::find(std::string_view name) const {
    if (isProjectFile(name))
        return lessonAt(name);
    const std::string wanted = replaceAll(toLower(name), "-", "_");
    for (std::size_t index = 0; index < m_lessons.size(); ++index) {
        const Lesson& lesson = m_lessons[index];
        if (wanted == lesson.id || wanted == lesson.projectFile.stem() || parseUnsigned(wanted) == index + 1)
            return lesson;
    }
    throw badInput("There is no lesson {}. Give a .kpad file, or a number or name from 'kpad lesson list'.",
                   quote(name));
}

Lesson Course::lessonAt(const fs::path& projectFile) const {
    const auto found = std::ranges::find(m_lessons, absolutePath(projectFile), &Lesson::projectFile);
    return found != m_lessons.end() ? *found : openLesson(projectFile);
}

void Course::provideCopy(const Lesson& lesson) const {
    const Project& project = lesson.project;
    fs::create_directories(m_folder / lesson.id);
    for (const fs::path& file :
         {project.sourcePath, lesson.projectFile, project.lesson.text, project.lesson.solution}) {
        if (!fs::exists(file))
            writeFileAtomically(file, asBytes(builtIn(lesson.id, file)));
    }
}

std::map<std::string, LessonProgress> Course::progress() const {
    std::map<std::string, LessonProgress> all;
    if (!fs::exists(m_folder / progressName))
        return all;
    readVersionedToml(m_folder / progressName, progressVersion, [&](TomlSection& top) {
        top.section("lesson", [&](TomlSection& lessons) {
            for (const std::string& id : lessons.keys()) {
                lessons.section(id, [&](TomlSection& entry) {
                    entry.read("done", all[id].isDone);
                    entry.read("hints", all[id].hintsShown);
                });
            }
        });
    });
    return all;
}

void Course::record(const std::string& id, LessonProgress reached) const {
    std::map<std::string, LessonProgress> all = progress();
    all[id] = {all[id].isDone || reached.isDone, std::max(all[id].hintsShown, reached.hintsShown)};
    TomlWriter writer;
    writer.raw("format", std::to_string(progressVersion));
    for (const auto& [lesson, each] : all) {
        writer.startTable("lesson." + tomlString(lesson));
        writer.unlessDefault("done", each.isDone, false);
        writer.unlessDefault("hints", each.hintsShown, 0U);
    }
    fs::create_directories(m_folder);
    writeFileAtomically(m_folder / progressName, asBytes(writer.result()));
}

} // namespace kp
