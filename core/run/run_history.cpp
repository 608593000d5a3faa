#include "core/run/run_history.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/machine/binary_build.h"
#include "core/project/project_file.h"
#include "core/project/source_tree.h"

namespace kp {

namespace {

RunInputs inputsOf(const RunRequest& run) {
    RunInputs inputs{run.input.project};
    inputs.project.kernel = run.kernel.name;
    if (isBinaryBuild(*run.build))
        return inputs;
    inputs.files.push_back({run.build->sourcePath, run.build->source});
    SourceFiles files(run.input.unsavedFiles);
    for (const fs::path& header : run.build->headers) {
        if (const std::string* text = files.text(header))
            inputs.files.push_back({header, *text});
    }
    return inputs;
}

std::vector<NamedText> factsOf(const RunRecord& record) {
    const KernelResources& resources = record.resources;
    return {{"Kernel", record.kernel},
            {"Device", record.device},
            {"Launch", record.shape},
            {"Verdict", std::string(nameOf(record.verdict))},
            {"Median time", record.timing ? formatMicroseconds(record.timing->medianUs) : ""},
            {"Registers", std::to_string(resources.registers)},
            {"Shared memory", formatBytes(resources.sharedBytes)},
            {"Local memory", formatBytes(resources.localBytes)},
            {"Spills", formatBytes(resources.spillStoreBytes + resources.spillLoadBytes)}};
}

std::vector<NamedText> textsOf(const RunInputs& inputs) {
    std::vector<NamedText> texts;
    texts.reserve(inputs.files.size() + 1);
    for (const UnsavedFile& file : inputs.files)
        texts.push_back(
            {texts.empty() ? "Source" : pathFrom(inputs.project.sourcePath.parent_path(), file.path).string(),
             file.text});
    texts.push_back({"Settings", formatProject(inputs.project, inputs.project.folder / "run.kpad")});
    return texts;
}

std::vector<Difference> sideBySide(const std::vector<NamedText>& left, const std::vector<NamedText>& right) {
    std::vector<Difference> rows;
    for (const NamedText& item : left) {
        const std::string* other = findText(right, item.name);
        rows.push_back({item.name, item.text, other != nullptr ? *other : ""});
    }
    for (const NamedText& item : right) {
        if (findText(left, item.name) == nullptr)
            rows.push_back({item.name, "", item.text});
    }
    return rows;
}

} // namespace

std::int64_t recordRun(const Environment& environment, const Run& run) {
    const LaunchPlan& plan = run.planned->plan;
    RunRecord record{.time = secondsSinceEpoch(),
                     .sourcePath = run.build->sourcePath,
                     .kernel = run.kernel.name,
                     .device = run.device.name,
                     .shape = fmt::format("({}), ({}), {}", toString(plan.first().grid), toString(plan.first().block),
                                          plan.first().sharedBytes),
                     .buildId = run.build->id,
                     .resources = run.kernel.resources.value_or(run.result.resources),
                     .verdict = run.verdict(),
                     .note = run.summary(),
                     .isLive = run.isLive};
    if (run.isSampled())
        record.note = trim(fmt::format("{} Only a sample of {} ran.", record.note, run.describeSample()));
    if (run.timing) {
        const Statistics statistics = summarize(run.timing->samplesUs);
        record.timing = {statistics.median, statistics.lowerQuartile, statistics.upperQuartile};
    }
    return History(environment.historyFile).add(record, inputsOf(run));
}

RunComparison compareRuns(History& history, std::int64_t left, std::int64_t right) {
    return {sideBySide(factsOf(history.find(left)), factsOf(history.find(right))),
            sideBySide(textsOf(history.inputsOf(left)), textsOf(history.inputsOf(right)))};
}

fs::path restoreRun(RunInputs inputs, const fs::path& folder) {
    if (inputs.files.empty())
        throw badInput("That run was of a binary, which the history does not keep.");
    if (!listFolder(folder).empty())
        throw badInput("{} is not empty. Name a new folder, so that nothing is overwritten.", folder.string());

    std::vector<fs::path> paths;
    std::ranges::transform(inputs.files, std::back_inserter(paths), &UnsavedFile::path);
    const SourceTree tree(paths, folder);
    const auto moved = [&](const fs::path& path) { return tree.moved(path); };
    for (const UnsavedFile& file : inputs.files) {
        std::error_code ignored; // Writing the file says more.
        fs::create_directories(moved(file.path).parent_path(), ignored);
        writeFileAtomically(moved(file.path), asBytes(file.text));
    }
    Project& project = inputs.project;
    project.sourcePath = moved(inputs.files.front().path);
    std::ranges::transform(project.build.includeFolders, project.build.includeFolders.begin(), moved);
    fs::path file = fs::path(project.sourcePath).replace_extension(".kpad");
    saveProject(project, file);
    return file;
}

} // namespace kp
