#include "core/program/recording_source.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/compile/kernel_list.h"
#include "core/project/source_tree.h"
#include "core/toolkit/cutlass.h"

#include <algorithm>

namespace kp {
namespace {

/// The program's options, less those for its host code and its linking, and those that would need consent.
BuildOptions optionsForKernel(BuildOptions options, CompilerKind compiler) {
    for (const std::string& folder : valuesOfOption(options, 'I', "include-path"))
        options.includeFolders.push_back(absolutePath(folder));
    for (const std::string& define : valuesOfOption(options, 'D', "define-macro"))
        options.setDefine(Define::parse(define));
    std::erase_if(options.extraOptions, [&](const std::string& option) {
        const BuildOptions alone{.extraOptions = {option}};
        const bool isOnlyForNvcc =
            hasOption(alone, {"O0", "O1", "O2", "O3", "expt-relaxed-constexpr", "extended-lambda",
                              "expt-extended-lambda", "res-usage", "resource-usage", "Werror", "Wreorder"});
        return !isHarmlessOption(option) || option.starts_with("-D") ||
               hasOption(alone, {"rdc", "relocatable-device-code"}) ||
               (isOnlyForNvcc && compiler == CompilerKind::Nvrtc);
    });
    options.compiler = compiler;
    return options;
}

/// As nvcc's -arch does, it leaves PTX for later GPUs.
std::vector<Target> targetsLike(const std::optional<Target>& target) {
    if (!target)
        return {};
    Target portable = *target;
    portable.isPtx = true;
    return *target == portable ? std::vector{portable} : std::vector{*target, portable};
}

/// The ways to ask for a kernel. A template that is overloaded needs the cast, and one whose arguments cannot be
/// spelt can still be made by the source. nvcc reads the host code, and so makes every instance by itself.
std::vector<std::vector<std::string>> instancesToTry(const std::string& name, CompilerKind compiler) {
    const std::string plain(withoutParameterList(name));
    if (!namesTemplateInstance(name) || compiler == CompilerKind::Nvcc)
        return {{}};
    return {{plain}, {fmt::format("(void (*){}){}", name.substr(plain.size()), plain)}, {}};
}

/// The likeliest first. A module whose code is all in headers does not say which source it was made from.
std::vector<fs::path> sourcesToTry(const LaunchMoment& moment) {
    std::vector<fs::path> files = moment.sources.files;
    std::erase_if(files, [&](const fs::path& file) {
        return file == moment.source || toLower(file.extension().native()) != ".cu";
    });
    std::ranges::stable_partition(files, [&](const fs::path& file) { return file == moment.launch.place.file; });
    files.insert(files.begin(), moment.source);
    return files;
}

const Kernel* findSameKernel(const Build& build, const Kernel& wanted) {
    const std::string name = declaredNameOf(wanted.symbol);
    const auto sizeOfParameter = [](const Parameter& parameter) { return parameter.type.size; };
    // The stand-in for <cstdint> makes int64_t a long long, where the host's makes it a long.
    const auto loosely = [](const std::string& text) { return replaceAll(text, "long long", "long"); };
    const Kernel* found = nullptr;
    for (const Kernel& kernel : build.kernels) {
        const std::string own = declaredNameOf(kernel.symbol);
        if ((own == name || (found == nullptr && loosely(own) == loosely(name))) &&
            std::ranges::equal(kernel.parameters, wanted.parameters, {}, sizeOfParameter, sizeOfParameter))
            found = &kernel;
    }
    return found;
}

/// Nothing where no way of asking gives the kernel. A build that fails sets `firstError`, if that is empty.
std::optional<RebuiltKernel> tryToRebuild(BuildFlow& builds, BuildInput input, const LaunchMoment& moment,
                                          std::string& firstError, const std::stop_token& stop) {
    Project& project = input.project;
    for (const auto& instances : instancesToTry(declaredNameOf(moment.kernel.symbol), project.build.compiler)) {
        project.build.instances = instances;
        const BuildResult built = builds.build(input, targetToRun(project, moment.device), stop);
        if (const Kernel* kernel = built.build ? findSameKernel(*built.build, moment.kernel) : nullptr) {
            project.kernel = kernel->name;
            return RebuiltKernel{std::move(input), built.build, *kernel};
        }
        if (!built.build && firstError.empty())
            firstError = firstErrorOf(built);
    }
    return std::nullopt;
}

} // namespace

std::string declaredNameOf(const std::string& symbol) {
    // With -rdc, nvcc puts the file's name before what is static.
    const auto start = symbol.starts_with("__nv_static_") ? symbol.find("__Z") : npos;
    return demangle(start != npos ? symbol.substr(start + 1) : symbol);
}

RebuiltKernel rebuildKernel(BuildFlow& builds, const LaunchMoment& moment, const std::stop_token& stop) {
    const ProgramSources& sources = moment.sources;
    std::string firstError;
    for (const CompilerKind compiler : {CompilerKind::Nvrtc, CompilerKind::Nvcc}) {
        // CuTe's instances take long to try, and their names can seldom be spelt.
        if (compiler == CompilerKind::Nvrtc && contains(moment.kernel.name, "cute::"))
            continue;
        for (const fs::path& source : sourcesToTry(moment)) {
            BuildInput input{Project::forSource(source), sources.unsavedFiles, {}, sources.usesCache};
            input.project.targets = targetsLike(sources.target);
            input.project.build = optionsForKernel(sources.options, compiler);
            if (auto rebuilt = tryToRebuild(builds, std::move(input), moment, firstError, stop))
                return std::move(*rebuilt);
        }
    }
    throw badInput("Its kernel does not compile from {} without the host code{}. {}", moment.source.filename().string(),
                   moment.isLinkedSeparately ? " and the program's other sources" : "", firstError);
}

Project copySources(const RebuiltKernel& original, RecordingFolder& folder) {
    Project project = original.input.project;
    std::vector<fs::path> files{project.sourcePath};
    const std::vector<UnsavedFile>& unsavedFiles = original.input.unsavedFiles;
    std::ranges::copy_if(original.build->headers, std::back_inserter(files), [&](const fs::path& header) {
        std::error_code absent; // As is a stand-in for a standard header.
        return fs::is_regular_file(header, absent) || std::ranges::count(unsavedFiles, header, &UnsavedFile::path) > 0;
    });
    const std::vector<fs::path>& probed = original.build->probedFiles;
    files.insert(files.end(), probed.begin(), probed.end());
    std::vector<fs::path>& includes = project.build.includeFolders;
    std::vector<fs::path> libraries;
    std::ranges::copy_if(includes, std::back_inserter(libraries),
                         [](const fs::path& each) { return !cutlassFoldersAt(each).empty(); });
    std::erase_if(includes, [&](const fs::path& include) {
        return std::none_of(files.begin() + 1, files.end(),
                            [&](const fs::path& file) { return liesIn(include, file); });
    });

    std::vector<fs::path> paths = files;
    paths.insert(paths.end(), includes.begin(), includes.end());
    const SourceTree tree(paths, folder.contents());
    for (const fs::path& file : files) {
        const auto unsaved = std::ranges::find(unsavedFiles, file, &UnsavedFile::path);
        std::string text; // A file that was only probed has to exist, and no more.
        if (std::ranges::count(probed, file) == 0)
            text = unsaved != unsavedFiles.end() ? unsaved->text : readFile(file, limits::sourceBytes);
        writeFileAtomically(folder.claim(tree.moved(file)), asBytes(text));
    }
    project.folder = folder.projectFile().parent_path();
    project.sourcePath = tree.moved(project.sourcePath);
    for (fs::path& include : includes)
        include = tree.moved(include);
    includes.insert(includes.end(), libraries.begin(), libraries.end());
    return project;
}

} // namespace kp
