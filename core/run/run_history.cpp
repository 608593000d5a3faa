#include "core/run/run_history.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/scratch_folder.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/kernel_list.h"
#include "core/machine/binary_build.h"
#include "core/project/project_file.h"
#include "core/project/source_tree.h"
#include "core/source/text_file.h"
#include "core/toolkit/cutlass.h"

namespace kp {

namespace {

Bytes storedFormOf(Build build) {
    if (isBinaryBuild(build))
        return {};
    // Without what differs from one compile to the next, runs of the same code share it.
    build.compileMilliseconds = 0;
    build.log.clear();
    build.diagnostics.clear();
    return toCacheEntry(build, {}, {}).payload;
}

std::shared_ptr<const Build> storedBuildOf(History& history, std::int64_t id, const Target& target) {
    const std::optional<Bytes> stored = history.buildOf(id);
    try {
        Build build = stored ? fromCacheEntry({.payload = *stored}) : Build();
        if (!stored || build.target != target)
            return nullptr;
        build.id = sha256Hex(asText(*stored)); // A build that cannot be cached shares its id with later ones.
        return std::make_shared<const Build>(std::move(build));
    } catch (const Error& failure) {
        log::warning("The build of run {} cannot be read. {}", id, failure.what());
        return nullptr;
    }
}

/// Gives the project for the copies. A file that was only probed is left empty.
/// The `emptied` folders get a place among the copies even if they hold none.
Project copyFiles(RunInputs inputs, const fs::path& folder, std::vector<fs::path> emptied = {}) {
    Project& project = inputs.project;
    // The program that the arguments of a header's template were taken from is among the files that are left empty.
    if (!inputs.probedFiles.empty() && inputs.files.front().path.extension() != ".cu" &&
        project.build.instances.empty() && namesTemplateInstance(project.kernel))
        project.build.instances = {project.kernel};
    for (fs::path& probed : inputs.probedFiles)
        inputs.files.push_back({std::move(probed), ""});
    std::vector<fs::path> paths;
    std::ranges::transform(inputs.files, std::back_inserter(paths), &UnsavedFile::path);
    const auto isLibrary = [](const fs::path& includeFolder) { return !cutlassFoldersAt(includeFolder).empty(); };
    std::ranges::remove_copy_if(emptied, std::back_inserter(paths), isLibrary);
    const SourceTree tree(paths, folder);
    const auto moved = [&](const fs::path& path) { return tree.moved(path); };
    for (const UnsavedFile& file : inputs.files) {
        std::error_code ignored; // Writing the file says more.
        fs::create_directories(moved(file.path).parent_path(), ignored);
        writeFileAtomically(moved(file.path), asBytes(file.text));
    }
    project.sourcePath = moved(inputs.files.front().path);
    for (fs::path& includeFolder : project.build.includeFolders)
        includeFolder = isLibrary(includeFolder) ? includeFolder : moved(includeFolder);
    return std::move(project);
}

std::shared_ptr<const Build> compileAgain(BuildFlow& builds, const RunInputs& inputs, const std::string& name,
                                          const Target& target, std::vector<std::string> trustedOptions,
                                          const std::stop_token& stop) {
    const ScratchFolder scratch;
    const Project project = copyFiles(inputs, scratch.path(), inputs.project.build.includeFolders);
    // An include that gives a whole path still gets the stored text.
    const BuildResult built = builds.build({project, inputs.files, std::move(trustedOptions), false}, target, stop);
    if (!built.build)
        throw badInput("{} does not compile: {}", name, firstErrorOf(built));
    for (const auto* found : {&built.build->headers, &built.build->probedFiles}) {
        for (const fs::path& file : *found) {
            const bool wasProbed =
                found == &built.build->probedFiles && std::ranges::count(inputs.probedFiles, file) > 0;
            if (!liesIn(scratch.path(), file) && std::ranges::count(inputs.files, file, &UnsavedFile::path) == 0 &&
                !wasProbed)
                throw badInput("{} cannot be built again as it was, because it now finds {}.", name, file.string());
        }
    }
    return built.build;
}

RecordedPrediction recordOf(const PredictedRun& predicted) {
    return {predicted.prediction.gpu, predicted.sizes, predicted.prediction.timeUs,
            predicted.prediction.doubts.empty()};
}

std::vector<NamedText> factsOf(const RunRecord& record) {
    const KernelResources& resources = record.resources;
    return {{"Kernel", record.kernel},
            {"Device", record.device},
            {"Launch", record.shape},
            {"Verdict", std::string(nameOf(record.verdict))},
            {"Median time", record.timing ? formatMicroseconds(record.timing->medianUs) : ""},
            {"Predicted time", record.prediction ? describe(*record.prediction) : ""},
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
             shownText(file.text)});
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

RunInputs inputsOf(const RunRequest& run) {
    RunInputs inputs{run.input.project};
    inputs.project.kernel = run.kernel.name;
    if (isBinaryBuild(*run.build))
        return inputs;
    inputs.files.push_back({run.build->sourcePath, run.build->source});
    inputs.probedFiles = run.build->probedFiles;
    SourceFiles files(run.input.unsavedFiles);
    for (const fs::path& header : run.build->headers) {
        if (const std::string* text = files.text(header))
            inputs.files.push_back({header, *text});
    }
    return inputs;
}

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
    if (run.predicted)
        record.prediction = recordOf(*run.predicted);
    return History(environment.historyFile).add(record, inputsOf(run), storedFormOf(*run.build));
}

void recordPrediction(const Environment& environment, const Run& run) {
    History(environment.historyFile).setPrediction(run.historyId.value(), recordOf(run.predicted.value()));
}

std::string describe(const RecordedPrediction& prediction) {
    return fmt::format("{} on the {}{}{}{}", formatPredictedTime(prediction.timeUs), prediction.gpu,
                       prediction.sizes.empty() ? "" : " with ", prediction.sizes,
                       prediction.isTrusted ? "" : ", in doubt");
}

RunRequest recallRun(BuildFlow& builds, History& history, const RunRecord& record, RunRequest like,
                     const std::stop_token& stop) {
    const std::string name = fmt::format("run {}", record.id);
    const Target target = like.build->target;
    const RunInputs inputs = history.inputsOf(record.id);
    if (inputs.files.empty())
        throw badInput("{} was of a binary, which the history does not keep.", name);
    like.input.project = inputs.project;
    like.input.unsavedFiles = inputs.files;
    like.build = storedBuildOf(history, record.id, target);
    if (!like.build)
        like.build = compileAgain(builds, inputs, name, target, like.input.trustedOptions, stop);
    like.kernel = findKernel(like.build->kernels, record.kernel);
    return like;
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

    const Project project = copyFiles(std::move(inputs), folder);
    fs::path file = fs::path(project.sourcePath).replace_extension(".kpad");
    saveProject(project, file);
    return file;
}

} // namespace kp
