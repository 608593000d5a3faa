#include "core/compile/nvcc/nvcc_compiler.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/compile/compile_results.h"
#include "core/compile/nvcc/nvcc_dependencies.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/source/text_file.h"

#include <algorithm>
#include <map>

namespace kp {
namespace {

/// Takes the initialisers out of the variables that point to instances, and gives their symbols by index.
std::map<std::size_t, std::string> takeInstanceSymbols(std::string& ptx) {
    std::map<std::size_t, std::string> symbols;
    const std::string start = fmt::format(".u64 {}", instanceVariable);
    for (auto at = ptx.find(start); at != std::string::npos; at = ptx.find(start, at + 1)) {
        const auto equals = ptx.find_first_of(" ;\n", at + start.size());
        const auto end = ptx.find(';', at);
        const auto index = parseUnsigned(std::string_view(ptx).substr(at + start.size(), equals - at - start.size()));
        if (!index || end == std::string::npos || ptx.compare(equals, 3, " = ") != 0)
            continue;
        symbols[*index] = ptx.substr(equals + 3, end - equals - 3);
        ptx.erase(equals, end - equals);
    }
    return symbols;
}

/// nvcc quotes lines as they are after preprocessing, so that its columns hold only where no macro came before.
void restoreExcerpts(const CompileRequest& request, std::vector<Diagnostic>& diagnostics) {
    const std::vector<std::string_view> lines = splitLines(request.source);
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.file != request.sourcePath || diagnostic.excerpt.empty() || diagnostic.line > std::ssize(lines))
            continue;
        const std::string line = shownText(lines[diagnostic.line - 1]);
        const std::size_t before = std::max(diagnostic.column, 1) - 1;
        const std::string_view rest =
            std::string_view(diagnostic.excerpt).substr(std::min(before, diagnostic.excerpt.size()));
        const auto column = line.find(rest);
        diagnostic.column = column == std::string_view::npos || rest.empty() ? 0 : static_cast<int>(column) + 1;
        diagnostic.excerpt = diagnostic.column > 0 ? line : "";
    }
}

void attributeToInstances(const CompileRequest& request, std::vector<Diagnostic>& diagnostics) {
    const std::vector<std::string>& instances = request.options.instances;
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.file == instanceFileName && diagnostic.line <= std::ssize(instances)) {
            diagnostic = {.severity = diagnostic.severity,
                          .message = fmt::format("cannot instantiate {}: {}", quote(instances[diagnostic.line - 1]),
                                                 diagnostic.message)};
        }
    }
}

/// The toolkit that Kernelpad fetches has none of NVIDIA's libraries.
void explainMissingLibrary(std::vector<Diagnostic>& diagnostics) {
    const auto error = std::ranges::find_if(diagnostics, [](const Diagnostic& each) {
        return each.message.ends_with(".h: No such file or directory") &&
               isAmong(std::string_view(each.message).substr(0, each.message.find(".h:")),
                       {"cublas", "cublas_v2", "cublasLt", "cufft", "cufftXt", "curand", "curand_kernel", "cusolverDn",
                        "cusolverSp", "cusparse", "npp", "nvjpeg"});
    });
    if (error != diagnostics.end()) {
        diagnostics.insert(
            std::next(error),
            {Severity::Note, error->file, error->line, 0,
             "That header belongs to one of NVIDIA's libraries, which this toolkit lacks. Install a full "
             "CUDA Toolkit, and set KERNELPAD_CUDA to its folder."});
    }
}

} // namespace

ToolResult runNvcc(const std::vector<std::string>& command, const WorkFolder& folder, const std::stop_token& stop) {
    ToolResult ended = folder.run(command, stop);
    // Where gcc is installed without g++, it is its C++ compiler proper that is missing.
    if (!ended.succeeded &&
        (contains(ended.output, "gcc: No such file") || contains(ended.output, "execute 'cc1plus'")))
        throw missing("nvcc needs the host compiler g++, which was not found on the PATH. Install the package g++.");
    if (const auto fatal = ended.output.find("nvcc fatal"); !ended.succeeded && fatal != std::string::npos)
        throw badInput("nvcc refused to compile: {}.", trim(ended.output.substr(ended.output.find(':', fatal) + 1)));

    return ended;
}

void readNvccLog(const CompileRequest& request, const WorkFolder& folder, std::string log, CompileOutput& output) {
    output.log = replaceAll(folder.withRealPaths(std::move(log)), folder.path().native() + '/', "");
    output.diagnostics = parseDiagnostics(output.log);
    attributeToDefines(output.diagnostics);
    attributeToInstances(request, output.diagnostics);
    restoreExcerpts(request, output.diagnostics);
    explainMissingLibrary(output.diagnostics);
}

NvccCompiler::NvccCompiler(Toolkit toolkit) : m_toolkit(std::move(toolkit)), m_nvcc(m_toolkit.requiredNvcc()) {}

std::vector<int> NvccCompiler::supportedCapabilities() {
    const ToolResult listing = runTool({m_nvcc, "--list-gpu-arch"}, {});
    std::vector<int> capabilities;
    for (const std::string_view line : splitLines(listing.output)) {
        if (const auto number = parseUnsigned(line.substr(line.find('_') + 1)))
            capabilities.push_back(static_cast<int>(*number));
    }
    std::sort(capabilities.begin(), capabilities.end());
    return capabilities;
}

CompileOutput NvccCompiler::compile(const CompileRequest& request, const std::stop_token& stop) {
    WorkFolder folder(request);
    std::string log;
    const auto run = [&](const std::string& phase, const fs::path& input, const fs::path& result,
                         std::vector<std::string> words) {
        CompileRequest step{.target = request.target, .options = request.options};
        step.target.isPtx = phase == "--ptx";
        const std::vector<std::string> options = nvccOptions(step);
        words.insert(words.begin(), {m_nvcc, phase, input, "--output-file", result});
        words.insert(words.end(), options.begin(), options.end());
        const ToolResult ended = runNvcc(words, folder, stop);
        log += ended.output;
        return ended.succeeded;
    };

    CompileOutput output;
    const fs::path ptxFile = folder.path() / "kernels.ptx";
    output.succeeded = run("--ptx", folder.input(), ptxFile, folder.includeOptions());
    recordDependencies(request, m_toolkit, folder, folder.source(), output);
    std::map<std::size_t, std::string> symbols;
    if (output.succeeded) {
        output.ptx = folder.withRealPaths(readFile(ptxFile, limits::binaryImageBytes), true);
        symbols = takeInstanceSymbols(output.ptx);
    }
    if (output.succeeded && !request.target.isPtx) {
        const fs::path cubinFile = folder.path() / "kernels.cubin";
        writeFileAtomically(ptxFile, asBytes(output.ptx), FileRole::Disposable);
        output.succeeded = run("--cubin", ptxFile, cubinFile, {});
        recordDependencies(request, m_toolkit, folder, ptxFile, output);
        const std::string cubin = output.succeeded ? readFile(cubinFile, limits::binaryImageBytes) : "";
        output.cubin.assign(cubin.begin(), cubin.end());
    }

    readNvccLog(request, folder, std::move(log), output);
    if (!output.succeeded) {
        output.ptx.clear();
        traceToSource(folder.withRealPaths(readFileIfPresent(ptxFile, limits::binaryImageBytes).value_or(""), true),
                      output.diagnostics);
        ensureError(output);
        return output;
    }
    describeKernels(
        request, [&](std::size_t index, const std::string& symbol) { return symbols[index] == symbol; }, output);
    return output;
}

} // namespace kp
