#include "ui/model/program/shown_program.h"

#include "core/predict/gpu_profile.h"
#include "core/program/confinement.h"
#include "core/program/gpu_models.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

void ShownProgram::setConfined(bool isConfined) {
    scratch = isConfined ? std::make_shared<const ScratchFolder>() : nullptr;
    request.scratchFolder = isConfined ? std::optional(scratch->path()) : std::nullopt;
}

const ProgramLaunch* ShownProgram::launchAt(std::size_t step) const {
    return step < steps.size() ? std::get_if<ProgramLaunch>(&steps[step]) : nullptr;
}

ShownProgram prepareProgram(const Workspace& workspace, const Machine& machine, const std::string& gpuModel,
                            Purpose purpose) {
    BuildInput input = workspace.buildInput();
    const Project& project = input.project;
    ShownProgram program;
    program.purpose = purpose;

    ProgramRequest& request = program.request;
    request.sources = {
        .files = {project.sourcePath}, .options = project.build, .unsavedFiles = std::move(input.unsavedFiles)};
    std::ranges::copy(project.program.otherSources, std::back_inserter(request.sources.files));
    request.device = purpose == Purpose::Run ? machine.device().value() : simulatorInfo();
    if (!project.targets.empty())
        request.sources.target = targetToRun(project, request.device);
    if (request.device.can.observeThreads &&
        (namesGpuProfile(gpuModel) || std::ranges::count(gpuModels(), gpuModel, &GpuModel::id) > 0))
        request.gpuModel = gpuModel;
    request.simulation = {.checks = purpose == Purpose::Check, .profiles = purpose == Purpose::Profile};
    request.workingFolder = project.sourcePath.parent_path();
    request.isInteractive = true;
    if (std::error_code error;
        project.sourcePath == untitledPath() && !fs::create_directories(request.workingFolder, error) && error)
        throw systemFailure("Cannot make {}: {}.", request.workingFolder.string(), error.message());
    return program;
}

std::vector<WrittenFile> listWrittenFiles(const ScratchFolder& scratch) {
    std::vector<WrittenFile> files;
    for (const fs::path& path : filesWrittenIn(scratch.path()))
        files.push_back({path, regularFileStatus(path).value_or(FileStatus()).bytes});
    return files;
}

} // namespace kp::ui
