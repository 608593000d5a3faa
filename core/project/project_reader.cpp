#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/project/project_file.h"
#include "core/project/toml_reading.h"
#include "core/source/text_file.h"

namespace kp {
namespace {

std::string asIs(std::string text) {
    return text;
}

void readBuild(TomlSection& build, Project& project) {
    BuildOptions& options = project.build;
    build.readList("defines", options.defines, Define::parse);
    build.readList("include_folders", options.includeFolders,
                   [&](const std::string& folder) { return absolutePath(project.folder / folder); });
    build.readList("targets", project.targets, Target::parse);
    build.read("compiler", options.compiler);
    build.read("standard", options.standard);
    build.read("debug", options.isDebug);
    build.read("fast_math", options.usesFastMath);
    build.read("max_registers", options.maxRegisters);
    build.readList("options", options.extraOptions, asIs);
    build.readList("instances", options.instances, asIs);
}

void readLaunch(TomlSection& launch, LaunchSetup& setup) {
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.text != nullptr)
            launch.readExpression(setting.key, *setting.text(setup));
        else
            launch.readTable(setting.key, *setting.list(setup));
    }
    auto seed = static_cast<std::int64_t>(setup.seed); // TOML's integers are signed.
    launch.read("seed", seed);
    setup.seed = static_cast<std::uint64_t>(seed);
    launch.sections("steps", "[[launch.NAME.steps]]", [&](TomlSection& section) {
        StepSetup& step = setup.steps.emplace_back();
        section.read("kernel", step.kernel);
        for (const LaunchSetting& setting : launchSettings()) {
            if (setting.ofStep != nullptr)
                section.readExpression(setting.key, step.*setting.ofStep);
        }
        section.readTable("arguments", step.arguments);
    });
}

void readLesson(TomlSection& lesson, Project& project) {
    LessonSetup& setup = project.lesson;
    for (const auto& [key, path] : {std::pair{"text", &setup.text}, {"solution", &setup.solution}}) {
        std::string name;
        lesson.read(key, name);
        *path = name.empty() ? fs::path() : absolutePath(project.folder / name);
    }
    lesson.sections("cases", "[{ n = 1 }, { n = 100 }]",
                    [&](TomlSection& values) { values.readNamedTexts(setup.cases.emplace_back()); });
    lesson.readTable("timed", setup.timed);
    lesson.readTable("goals", setup.goals);
}

Project readProject(TomlSection& top, const fs::path& file) {
    unsigned format = 0;
    top.read("format", format);
    if (format == 0)
        throw badInput("{} is not a Kernelpad project: it lacks the line 'format = 1'.", file.string());
    if (format > projectFormatVersion)
        throw badInput("{} has format {}, which needs a later Kernelpad.", file.string(), format);
    std::string source;
    top.read("source", source);
    if (source.empty())
        throw badInput(R"({} names no source. Add a line such as: source = "kernel.cu")", file.string());

    Project project{.folder = absolutePath(file).parent_path()};
    project.sourcePath = absolutePath(project.folder / source);
    top.read("kernel", project.kernel);
    top.section("program", [&](TomlSection& program) {
        program.read("run", project.program.isChosen);
        program.read("arguments", project.program.arguments);
        program.readList("sources", project.program.otherSources,
                         [&](const std::string& other) { return absolutePath(project.folder / other); });
    });
    top.section("build", [&](TomlSection& build) { readBuild(build, project); });
    top.section("jit", [&](TomlSection& jit) {
        jit.read("optimization_level", project.jit.optimizationLevel);
        jit.read("max_registers", project.jit.maxRegisters);
        jit.read("debug", project.jit.isDebug);
    });
    top.section("run", [&](TomlSection& run) {
        run.read("timer", project.timing.method);
        run.read("l2", project.timing.l2);
        run.read("fail_on_nan", project.failsOnNotFinite);
        run.read("timeout_seconds", project.timeoutSeconds);
        run.with("timeout_seconds", [&](const toml::node&) { validateTimeout(project.timeoutSeconds); });
    });
    top.section("launch", [&](TomlSection& launches) {
        for (const std::string& kernel : launches.keys())
            launches.section(kernel, [&](TomlSection& launch) { readLaunch(launch, project.launches[kernel]); });
    });
    top.section("tune", [&](TomlSection& tune) {
        tune.readList("where", project.tuning.restrictions, asIs);
        tune.readList("sizes", project.tuning.sizes, asIs);
        tune.read("budget", project.tuning.budget);
        tune.readTable("sweep", project.tuning.sweeps);
    });
    top.section("lesson", [&](TomlSection& lesson) { readLesson(lesson, project); });
    return project;
}

} // namespace

bool isProjectFile(const fs::path& path) {
    return toLower(path.extension().native()) == ".kpad";
}

Project parseProject(std::string_view text, const fs::path& file) {
    Project project;
    parseToml(text, file, [&](TomlSection& top) { project = readProject(top, file); });
    return project;
}

Project openProject(const fs::path& file) {
    if (!isProjectFile(file))
        return Project::forSource(file);
    return parseProject(readTextFile(file, limits::projectBytes).text, file);
}

} // namespace kp
