#include "core/program/program_objects.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/compile/nvcc/nvcc_compiler.h"
#include "core/compile/nvcc/nvcc_dependencies.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/program/runtime_objects.h"

namespace kp {
namespace {

/// As nvcc's -x names it; empty for a file that is no source.
std::string_view languageOf(const fs::path& file) {
    const std::string ending = toLower(file.extension().native());
    if (ending == ".cu" || ending == ".c")
        return ending == ".cu" ? "cu" : "c";
    return isAmong(ending, {".cpp", ".cc", ".cxx"}) ? "c++" : "";
}

/// The host compiler's options, for a file of its own, in which any path can be quoted. With these, __FILE__ has the
/// user's paths.
std::string prefixMapsOf(const WorkFolder& folder) {
    std::string text;
    for (const auto& [seen, real] : folder.aliases()) {
        if (seen.starts_with(folder.path().native()) && !contains(real, "="))
            text += fmt::format("\"-fmacro-prefix-map={}={}\"\n", seen,
                                replaceAll(replaceAll(real, "\\", "\\\\"), "\"", "\\\""));
    }
    return text;
}

} // namespace

bool isProgramSource(const fs::path& file) {
    return !languageOf(file).empty();
}

void requireProgramSource(const fs::path& file) {
    if (!isProgramSource(file)) {
        throw badInput("{} is no source of a program: its name must end in .cu, .cpp, .cc, .cxx or .c.", file.string());
    }
}

std::vector<std::string> programOptions(const CompileRequest& request, const BuildRemedies& remedies) {
    std::vector<std::string> words = nvccOptions(request);
    std::erase(words, "--ptxas-options=-v");
    // By itself, sm_90a also asks for PTX of plain compute_90, which cannot hold what only sm_90a has.
    if (const Target ptx{request.target.capability, true, request.target.variant};
        ptx.variant != '\0' && !request.target.isPtx) {
        std::erase(words, "--gpu-architecture=" + request.target.name());
        words.insert(words.end(), {"--gpu-architecture=" + ptx.name(),
                                   fmt::format("--gpu-code={},{}", request.target.name(), ptx.name())});
    }
    if (remedies.linksSeparately() && !hasOption(request.options, {"rdc", "relocatable-device-code"}))
        words.emplace_back("--relocatable-device-code=true");
    return words;
}

ProgramObject::ProgramObject(const CompileRequest& request, const BuildRemedies& remedies, const Toolkit& toolkit,
                             const std::stop_token& stop)
    : m_folder(request) {
    const fs::path ours = m_folder.path() / "runtime";
    const fs::path ourHeaders = ours / "resources/runtime/include";
    const std::string_view language = languageOf(request.sourcePath);
    writeRuntimeSources(ours, "resources/runtime/include/");
    writeFileAtomically(ours / "options", asBytes(prefixMapsOf(m_folder)), FileRole::Disposable);

    // The host's line table places each launch and copy. Our cuBLAS header serves where the toolkit has none.
    std::vector<std::string> words{toolkit.requiredNvcc(),
                                   fmt::format("-x={}", language),
                                   "--compile",
                                   m_folder.input(),
                                   "--output-file",
                                   file(),

                                   fmt::format("-Xcompiler=-g1,-fopenmp,-fno-diagnostics-show-caret,-idirafter{},@{}",
                                               ourHeaders.string(), (ours / "options").string())};
    std::ranges::move(m_folder.includeOptions(), std::back_inserter(words));
    std::ranges::move(programOptions(request, remedies), std::back_inserter(words));
    if (language == "c")
        std::erase_if(words, [](const std::string& word) { return word.starts_with("--std="); });
    for (const std::string& part : remedies.olderParts())
        words.push_back("--define-macro=" + part);
    if (!remedies.olderParts().empty())
        words.insert(words.end(), {"--pre-include", ourHeaders / "older_cuda.h"});

    const ToolResult ended = runNvcc(words, m_folder, stop);
    m_output.succeeded = ended.succeeded;
    recordDependencies(request, toolkit, m_folder, m_folder.source(), m_output);
    readNvccLog(request, m_folder, ended.output, m_output);
}

bool ProgramObject::readsClock() const {
    using namespace std::string_view_literals;
    // These are the ends of names in the object's table of symbols.
    constexpr std::array functions{"cudaEventElapsedTime"sv, "\0gettimeofday\0"sv, "\0clock_gettime\0"sv, "\0clock\0"sv,
                                   "_clock3nowEv\0"sv,       "omp_get_wtime\0"sv};
    const std::string object = readFile(file(), limits::binaryImageBytes);
    return std::ranges::any_of(functions, [&](std::string_view name) { return contains(object, name); });
}

} // namespace kp
