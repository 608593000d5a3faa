#include "core/machine/build_flow.h"

#include "core/base/text.h"
#include "core/device/launch_limits.h"
#include "core/machine/binary_build.h"
#include "core/source/main_function.h"
#include "core/source/shared_declarations.h"
#include "core/source/text_file.h"
#include "core/toolkit/cutlass.h"
#include "core/worker/compiler_client.h"

#include <algorithm>
#include <future>

namespace kp {
namespace {

CompileRequest requestFor(const BuildInput& input, const Target& target) {
    const Project& project = input.project;
    CompileRequest request{.sourcePath = project.sourcePath,
                           .target = target,
                           .options = project.build,
                           .workingFolder = project.folder,
                           .unsavedHeaders = input.unsavedFiles,
                           .isOneOfMany = input.isOneOfMany};
    const auto unsaved = std::find_if(input.unsavedFiles.begin(), input.unsavedFiles.end(),
                                      [&](const UnsavedFile& file) { return file.path == project.sourcePath; });
    request.source = unsaved != input.unsavedFiles.end() ? unsaved->text : readSource(project.sourcePath);
    return request;
}

/// Nothing where the compiler's debug information has them all anyway.
std::optional<BuildInput> withSharedTypes(const BuildInput& input, const Build& original) {
    if (!original.compiler.starts_with("NVRTC"))
        return std::nullopt;
    std::vector<UnsavedFile> texts;
    if (std::optional<std::string> text = withSharedDescribed(original.source))
        texts.push_back({original.sourcePath, std::move(*text)});
    SourceFiles files(input.unsavedFiles);
    for (const fs::path& header : original.headers) {
        const std::string* own = files.text(header.string());
        if (std::optional<std::string> text = own != nullptr ? withSharedDescribed(*own) : std::nullopt)
            texts.push_back({header, std::move(*text)});
    }
    if (texts.empty())
        return std::nullopt;
    BuildInput described = input;
    described.unsavedFiles.insert(described.unsavedFiles.begin(), texts.begin(),
                                  texts.end()); // The first of a path counts.
    return described;
}

} // namespace

std::vector<Target> targetsFor(const Project& project, const std::optional<DeviceInfo>& device) {
    if (!project.targets.empty())
        return project.targets;
    if (!device)
        return {Target{90}};
    return {device->substituteTarget && !isBinaryFile(project.sourcePath) ? *device->substituteTarget
                                                                          : Target{device->capability}};
}

Target targetToRun(const Project& project, const std::optional<DeviceInfo>& device) {
    if (device && !device->obstacle.empty() && !isBinaryFile(project.sourcePath))
        throw missing("{}", device->obstacle);
    const std::vector<Target> targets = targetsFor(project, device);
    const auto runnable = std::find_if(targets.begin(), targets.end(),
                                       [&](const Target& target) { return !device || device->runs(target); });
    if (runnable == targets.end())
        checkTarget(targets.front(), *device);
    return *runnable;
}

std::string firstErrorOf(const BuildResult& result) {
    const auto error = std::find_if(result.diagnostics.begin(), result.diagnostics.end(),
                                    [](const Diagnostic& each) { return each.severity == Severity::Error; });
    const std::string text = error != result.diagnostics.end() ? formatDiagnostic(*error) : "It did not compile.";
    return text.substr(0, text.find('\n'));
}

struct BuildFlow::Parts {
    explicit Parts(const Environment& environment)
        : compiler(environment.commandFor(WorkerRole::Compile)),
          namingCompiler(environment.commandFor(WorkerRole::Compile)),
          builder(environment.toolkit.required(), environment.cacheRoot, compiler, namingCompiler) {}

    CompilerClient compiler;
    CompilerClient namingCompiler;
    Builder builder;
};

void requireConsent(const BuildInput& input) {
    for (const std::string& option : optionsNeedingConsent(input.project)) {
        if (std::find(input.trustedOptions.begin(), input.trustedOptions.end(), option) == input.trustedOptions.end()) {
            throw badInput("The project asks for the option {}, which is not known to be harmless. If you "
                           "trust the project, allow it (--trust-options).",
                           quote(option));
        }
    }
}

BuildFlow::BuildFlow(Environment environment) : m_environment(std::move(environment)) {}

BuildFlow::~BuildFlow() = default;

BuildFlow::Parts& BuildFlow::parts() {
    if (!m_parts)
        m_parts = std::make_unique<Parts>(m_environment);
    return *m_parts;
}

void BuildFlow::endWorkers() {
    const std::scoped_lock turn(m_turn);
    m_parts.reset();
}

void BuildFlow::warmUp() {
    const std::scoped_lock turn(m_turn);
    Parts& ready = parts();
    auto naming = std::async(std::launch::async, [&] { ready.namingCompiler.supportedCapabilities(); });
    ready.compiler.supportedCapabilities();
    naming.get();
}

BuildResult BuildFlow::build(const BuildInput& input, const Target& target, const std::stop_token& stop) {
    if (isBinaryFile(input.project.sourcePath))
        return buildFromBinary(input, target);
    requireConsent(input);
    CompileRequest request = requestFor(input, target);
    if (request.options.compiler == CompilerKind::Nvrtc && m_environment.toolkit.hasNvcc() &&
        mentionsCutlass(request.source) && definesMain(request.source)) {
        // A CuTe program works out its kernels' template arguments in host code, which only nvcc reads.
        BuildInput whole = input;
        whole.project.build.compiler = CompilerKind::Nvcc;
        return build(whole, target, stop);
    }
    request.expectsEdits = m_expectsEdits;
    const CachePolicy whenUsed = input.isDraft ? CachePolicy::Draft : CachePolicy::On;
    const std::scoped_lock turn(m_turn);
    return parts().builder.build(request, input.usesCache ? whenUsed : CachePolicy::Off, stop);
}

std::shared_ptr<const Build> BuildFlow::buildDebugTwin(BuildInput input, const Build& original,
                                                       const std::stop_token& stop) {
    if (isBinaryBuild(original))
        return nullptr;
    input.project.build.isDebug = true;
    if (const std::optional<BuildInput> described = withSharedTypes(input, original)) {
        if (std::shared_ptr<const Build> twin = build(*described, original.target, stop).build)
            return twin;
    }
    return original.options.isDebug ? nullptr : build(input, original.target, stop).build;
}

std::vector<Target> BuildFlow::supportedTargets() {
    const std::scoped_lock turn(m_turn);
    std::vector<Target> targets;
    for (const int capability : parts().compiler.supportedCapabilities())
        targets.push_back({capability});
    return targets;
}

} // namespace kp
