#include "core/program/program_build.h"

#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/compile/nvcc/nvcc_options.h"

#include <set>

namespace kp {
namespace {

void writeScratchFile(const fs::path& file, std::string_view text) {
    fs::create_directories(file.parent_path());
    writeFileAtomically(file, asBytes(text), FileRole::Disposable);
}

/// nvcc hands file names to a shell. So it is given a file of a plain name, which includes the user's.
std::string wrapSource(const fs::path& source, std::size_t number, const BuildOptions& options,
                       const fs::path& folder) {
    readFile(source, limits::sourceBytes); // For a clear message where it cannot be read.
    const std::string ending = toLower(source.extension().native());
    if (!isAmong(ending, {".cu", ".cpp", ".cc", ".cxx"}))
        throw badInput("{} is no source of a program: its name must end in .cu, .cpp, .cc or .cxx.", source.string());
    if (source.native().find_first_of("\"\n") != npos)
        throw badInput("{} cannot be compiled: its path has a double quote or a line end.", source.string());
    std::string name = fmt::format("source{}{}", number, ending);
    writeScratchFile(folder / name, nvccSource({.sourcePath = name,
                                                .source = fmt::format("#include \"{}\"", source.string()),
                                                .options = {.defines = options.defines}}));
    return name;
}

std::vector<std::string> addStandIn(const fs::path& folder) {
    constexpr const char* source = "resources/runtime/cuda_runtime.cpp";
    for (const char* file : {source, "core/program/runtime_calls.h"})
        writeScratchFile(folder / "runtime" / file, embeddedText(file));
    return {"--cudart=none", "--cudadevrt=none", "-Iruntime", fmt::format("runtime/{}", source)};
}

void refuseAbsentCalls(std::string_view log) {
    constexpr std::string_view marker = "undefined reference to `";
    std::set<std::string> names;
    for (auto at = log.find(marker); at != npos; at = log.find(marker, at + 1)) {
        const std::string_view rest = log.substr(at + marker.size());
        const std::string name(rest.substr(0, rest.find('\'')));
        if (name.starts_with("cuda") || name == "__cudaRegisterManagedVar")
            names.insert(name.starts_with('_') ? "__managed__ variables" : name.substr(0, name.find("_v2")));
    }
    if (!names.empty())
        throw badInput("The simulator cannot run this program: its CUDA runtime has no {}.", fmt::join(names, ", "));
}

} // namespace

ProgramBuild buildProgram(const Toolkit& toolkit, const ProgramSources& sources, Runtime runtime,
                          const fs::path& folder, const std::stop_token& stop) {
    validate(sources.options);
    Target target = sources.target;
    target.isPtx = target.isPtx || runtime == Runtime::StandIn;
    // The host's line table places each launch and allocation, and its messages must be in English to be read.
    std::vector<std::string> command{"env", "LC_ALL=C", toolkit.requiredNvcc(), "--debug", "-o", "program"};
    std::ranges::move(nvccOptions({.target = target, .options = sources.options}), std::back_inserter(command));
    for (const fs::path& include : sources.options.includeFolders) {
        if (include.native().find_first_of("\"$`\\,\n") != npos)
            throw badInput("nvcc cannot take the include folder {}: its path has one of \" $ ` \\ and a comma.",
                           include.string());
        command.push_back("-I" + include.string());
    }
    for (std::size_t number = 0; number < sources.files.size(); ++number)
        command.push_back(wrapSource(sources.files[number], number, sources.options, folder));
    if (runtime == Runtime::StandIn)
        std::ranges::move(addStandIn(folder), std::back_inserter(command));

    const ToolResult built = runTool(command, {folder, folder, stop});
    ProgramBuild build{.diagnostics = parseDiagnostics(built.output)};
    if (built.succeeded) {
        build.executable = folder / "program";
        return build;
    }
    if (runtime == Runtime::StandIn)
        refuseAbsentCalls(built.output);
    if (std::ranges::count(build.diagnostics, Severity::Error, &Diagnostic::severity) == 0)
        build.diagnostics.push_back({.message = std::string(trim(built.output))});
    return build;
}

} // namespace kp
