#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/data/files/data_file.h"
#include "core/expr/call_text.h"
#include "core/project/project_file.h"
#include "core/project/toml_comments.h"
#include "core/project/toml_writing.h"
#include "core/setup/check_planner.h"

namespace kp {
namespace {

bool needsSecondFormat(const LaunchSetup& setup) {
    const auto hasNewValue = [](const std::vector<NamedText>& values) {
        return std::ranges::any_of(values, [](const NamedText& value) {
            const std::string text = withoutSpaces(withDataPath(value.text, [](const std::string&) { return ""; }));
            return splitCast(text) || advisoryValuesIn(text) || contains(text, "bits(") || contains(text, ",layout=");
        });
    };
    return !setup.buffers.empty() || !setup.pointers.empty() || !setup.addresses.empty() || !setup.padding.empty() ||
           !setup.recorded.empty() || !setup.writers.empty() || !setup.predictAt.empty() ||
           hasNewValue(setup.arguments) || hasNewValue(setup.symbols) || hasNewValue(setup.check.expected) ||
           std::ranges::any_of(setup.steps, hasNewValue, &StepSetup::arguments);
}

int formatOf(const Project& project) {
    return std::ranges::any_of(project.launches, [](const auto& launch) { return needsSecondFormat(launch.second); })
               ? 2
               : 1;
}

void writeLaunch(TomlWriter& writer, const std::string& kernel, const LaunchSetup& setup) {
    const std::string table = "launch." + tomlKey(kernel);
    writer.startTable(table);
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.text != nullptr)
            writer.text(setting.key, setting.textIn(setup));
    }
    writer.unlessDefault("seed", static_cast<std::int64_t>(setup.seed), std::int64_t{0});
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.list != nullptr)
            writer.table(fmt::format("{}.{}", table, setting.key), setting.listIn(setup));
    }
    for (const StepSetup& step : setup.steps) {
        writer.startItem(table + ".steps");
        writer.text("kernel", step.kernel);
        for (const LaunchSetting& setting : launchSettings()) {
            if (setting.ofStep != nullptr)
                writer.text(setting.key, step.*setting.ofStep);
        }
        writer.table(table + ".steps.arguments", step.arguments);
    }
}

std::string inlineTable(const std::vector<NamedText>& values) {
    std::vector<std::string> entries;
    std::ranges::transform(values, std::back_inserter(entries), [](const NamedText& value) {
        return fmt::format("{} = {}", tomlKey(value.name), tomlString(value.text));
    });
    return fmt::format("{{ {} }}", join(entries, ", "));
}

void writeLesson(TomlWriter& writer, const LessonSetup& lesson, const fs::path& folder) {
    writer.startTable("lesson");
    for (const auto& [key, path] : {std::pair{"text", lesson.text}, {"solution", lesson.solution}})
        writer.text(key, path.empty() ? "" : pathFrom(folder, path).string());
    std::vector<std::string> cases;
    std::ranges::transform(lesson.cases, std::back_inserter(cases), inlineTable);
    if (!cases.empty())
        writer.raw("cases", fmt::format("[{}]", join(cases, ", ")));
    if (!lesson.timed.empty())
        writer.raw("timed", inlineTable(lesson.timed));
    writer.table("lesson.goals", lesson.goals);
}

} // namespace

std::string formatProject(const Project& project, const fs::path& file) {
    const fs::path folder = absolutePath(file).parent_path();
    const Project usual;
    TomlWriter writer;
    writer.raw("format", std::to_string(formatOf(project)));
    writer.text("source", pathFrom(folder, project.sourcePath).string());
    writer.text("kernel", project.kernel);

    writer.startTable("program");
    writer.unlessDefault("run", project.program.isChosen, false);
    writer.text("arguments", project.program.arguments);
    writer.list("sources", project.program.otherSources,
                [&](const fs::path& each) { return pathFrom(folder, each).string(); });

    const BuildOptions& build = project.build;
    writer.startTable("build");
    writer.list("defines", build.defines, &Define::toString);
    writer.list("include_folders", build.includeFolders,
                [&](const fs::path& each) { return pathFrom(folder, each).string(); });
    writer.list("targets", project.targets, &Target::name);
    writer.unlessDefault("compiler", build.compiler, usual.build.compiler);
    writer.unlessDefault("standard", build.standard, usual.build.standard);
    writer.unlessDefault("debug", build.isDebug, false);
    writer.unlessDefault("fast_math", build.usesFastMath, false);
    writer.unlessDefault("max_registers", build.maxRegisters, 0U);
    writer.list("options", build.extraOptions, std::identity());
    writer.list("instances", build.instances, std::identity());

    writer.startTable("jit");
    writer.unlessDefault("optimization_level", project.jit.optimizationLevel, usual.jit.optimizationLevel);
    writer.unlessDefault("max_registers", project.jit.maxRegisters, 0U);
    writer.unlessDefault("debug", project.jit.isDebug, false);

    writer.startTable("run");
    writer.unlessDefault("timer", project.timing.method, usual.timing.method);
    writer.unlessDefault("l2", project.timing.l2, usual.timing.l2);
    writer.unlessDefault("timeout_seconds", project.timeoutSeconds, usual.timeoutSeconds);

    writer.unlessDefault("fail_on_nan", project.failsOnNotFinite, false);

    Project moved = project;
    relocate(moved, folder);
    for (const auto& [kernel, setup] : moved.launches)
        writeLaunch(writer, kernel, setup);

    writer.startTable("tune");
    writer.list("where", project.tuning.restrictions, std::identity());
    writer.list("sizes", project.tuning.sizes, std::identity());
    writer.unlessDefault("budget", project.tuning.budget, 0U);
    writer.table("tune.sweep", project.tuning.sweeps);
    writeLesson(writer, project.lesson, folder);
    return writer.result();
}

void saveProject(const Project& project, const fs::path& file) {
    const std::string text = formatProject(project, file);
    parseProject(text, file); // A file that would not open again must not replace one that does.
    writeFileAtomically(file,
                        asBytes(keepingComments(text, readFileIfPresent(file, limits::sourceBytes).value_or(""))));
}

} // namespace kp
