#include "core/program/runtime_objects.h"

#include "core/base/embedded.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/cached_builds.h"
#include "core/compile/nvcc/nvcc_dependencies.h"

namespace kp {
namespace {

bool isRuntimeSource(const EmbeddedFile& file) {
    return file.path.starts_with("resources/runtime/") || file.path == "core/program/runtime_calls.h";
}

std::string_view folderOf(RuntimePart part) {
    if (part == RuntimePart::Blas)
        return "blas";
    return part == RuntimePart::Watcher ? "watcher" : "stand_in";
}

/// As one unit, which reads the headers once.
std::string wholeSourceOf(RuntimePart part) {
    std::string text = part == RuntimePart::StandInBesideSanitizer ? "#define KERNELPAD_HAS_SANITIZER\n" : "";
    for (const EmbeddedFile& file : embeddedFiles()) {
        const bool isCommon = part != RuntimePart::Blas && file.path.starts_with("resources/runtime/common/");
        if (file.path.ends_with(".cpp") &&
            (isCommon || file.path.starts_with(fmt::format("resources/runtime/{}/", folderOf(part)))))
            text += fmt::format("#include \"{}\"\n", file.path);
    }
    return text;
}

/// `inputs` gains what it depends on.
Bytes compilePart(RuntimePart part, const CompileRequest& request, const Toolkit& toolkit, CompileOutput& inputs,
                  const std::stop_token& stop) {
    WorkFolder folder(request);
    writeRuntimeSources(folder.path());
    // Only the matrix products gain from the optimiser, which takes seconds.
    std::vector<std::string> command{toolkit.requiredNvcc(),
                                     "-x=c++",
                                     "--std=c++17",
                                     "--compile",
                                     folder.input(),
                                     "--output-file",
                                     folder.path() / "part.o",
                                     "--include-path",
                                     folder.path(),
                                     "--Wno-deprecated-gpu-targets",
                                     "-w",
                                     part == RuntimePart::Blas ? "-O2" : "-O0"};
    std::ranges::move(folder.includeOptions(), std::back_inserter(command));
    const ToolResult built = folder.run(command, stop);
    if (!built.succeeded)
        throw missing("nvcc could not build Kernelpad's part of the program: {}", trim(built.output));
    recordDependencies(request, toolkit, folder, folder.source(), inputs);
    return OpenFile(folder.path() / "part.o").readAll(limits::binaryImageBytes);
}

} // namespace

const std::string& runtimeSourcesHash() {
    static const std::string hash = [] {
        ListHasher hasher;
        for (const EmbeddedFile& file : embeddedFiles()) {
            if (isRuntimeSource(file))
                hasher.add(file.path).add(file.text);
        }
        return hasher.hex();
    }();
    return hash;
}

void writeRuntimeSources(const fs::path& folder, std::string_view prefix) {
    for (const EmbeddedFile& file : embeddedFiles()) {
        if (isRuntimeSource(file) && file.path.starts_with(prefix)) {
            fs::create_directories((folder / file.path).parent_path());
            writeFileAtomically(folder / file.path, asBytes(file.text), FileRole::Disposable);
        }
    }
}

std::optional<fs::path> cuptiHeaderFolder(const Toolkit& toolkit) {
    std::vector<fs::path> folders = toolkit.includeFolders;
    if (toolkit.cupti)
        folders.push_back(toolkit.cupti->parent_path().parent_path() / "include");
    const auto found = std::ranges::find_if(folders, [](const fs::path& each) { return fs::exists(each / "cupti.h"); });
    return toolkit.cupti && found != folders.end() ? std::optional(*found) : std::nullopt;
}

Bytes runtimeObject(RuntimePart part, const Environment& environment, const std::string& compiler,
                    const std::stop_token& stop) {
    const Toolkit& toolkit = environment.toolkit.required();
    CompileRequest request{.sourcePath = fmt::format("/kernelpad-runtime/{}.cpp", folderOf(part)),
                           .source = wholeSourceOf(part),
                           .options = {.compiler = CompilerKind::Nvcc},
                           .workingFolder = fs::current_path()};
    if (const auto cupti = cuptiHeaderFolder(toolkit); cupti && part == RuntimePart::Watcher)
        request.options.includeFolders.push_back(*cupti);
    CacheKey key = buildKey("runtime " + runtimeSourcesHash(), compiler, {&request, 1}, toolkit);
    // It takes seconds to build, and names no file of the user's, so every folder shares it.
    std::erase_if(key, [](const KeyField& field) { return field.label == "working folder"; });
    Cache cache(environment.cacheRoot);
    SourceFiles files;
    if (CachedBuild cached(cache.findUncounted(key, files), true); cached.build)
        return std::move(cached.build->host.value().file);

    const Stopwatch watch;
    CompileOutput inputs;
    Build build{.compiler = std::string(releaseIn(compiler)),
                .sourcePath = request.sourcePath,
                .source = request.source,
                .host = HostCode{compilePart(part, request, toolkit, inputs, stop)}};
    build.id = entryId(key, inputs.dependencies);
    build.compileMilliseconds = watch.milliseconds();
    CacheEntry entry = toCacheEntry(build, key, std::move(inputs.dependencies));
    entry.head.summary.source.hash.clear(); // No file has this text, and that does not make the entry stale.
    if (!inputs.uncacheableBecause)
        cache.store(std::move(entry)); // The program's own entry gives any warning about the disk.
    return std::move(build.host->file);
}

} // namespace kp
