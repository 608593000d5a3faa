#include "core/compile/nvrtc_compiler.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/adapt/scanned_source.h"
#include "core/compile/adapt/stand_ins.h"
#include "core/compile/compile_results.h"
#include "core/compile/include_recorder.h"
#include "core/compile/nvrtc_options.h"
#include "core/compile/pch/precompiler.h"

#include <algorithm>

namespace kp {
namespace {

void explainLackOfMemory(std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.message == "out of memory") {
            diagnostic.details.push_back(
                fmt::format("The limit for a compile is {}.", formatBytes(limits::compilerMemoryBytes)));
        }
    }
}

/// NVRTC reports a bad name expression as three errors in a file of its own making.
void explainNameExpressionErrors(std::vector<Diagnostic>& diagnostics) {
    std::vector<Diagnostic> kept;
    std::string lastExpression;
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.file != "__nv_name_map") {
            kept.push_back(std::move(diagnostic));
            continue;
        }
        const std::string expression(trim(replaceAll(diagnostic.excerpt, "#pragma nv_mangled_name", "")));
        if (std::exchange(lastExpression, expression) != expression || kept.empty()) {
            kept.push_back({.severity = diagnostic.severity,
                            .message = fmt::format("cannot instantiate {}: {}", quote(expression), diagnostic.message),
                            .details = diagnostic.details});
        }
    }
    diagnostics = std::move(kept);
}

bool includesItself(const CompileRequest& request, const Toolkit& toolkit) {
    const auto isSource = [&](const Dependency& header) {
        std::error_code absent;
        return fs::equivalent(header.path, request.sourcePath, absent);
    };
    return contains(request.source, "include __FILE__") ||
           std::ranges::any_of(adapt::ScannedSource(request, toolkit).headers.dependencies(), isSource);
}

/// Without the gate nothing tells which headers NVRTC read, so every one that it would get wrong counts. A stand-in
/// has no other text on the disk, and so counts only where NVRTC missed it. A header of the toolkit is adapted only to
/// agree with the stand-ins, and counts where NVRTC complained of it.
void requireHeadersOnDisk(const CompileRequest& request, const std::string& log, const Toolkit& toolkit) {
    SourceFiles wanted(request.unsavedHeaders);
    SourceFiles onDisk;
    for (const UnsavedFile& header : request.unsavedHeaders) {
        const std::string name = header.path.filename();
        bool isNeeded = false;
        if (header.path.native().starts_with(adapt::standInFolder))
            isNeeded = contains(log, "open source file") && contains(log, name + '"');
        else if (toolkit.ownsHeader(header.path.native()))
            isNeeded = contains(log, name);
        else
            isNeeded = !onDisk.isUnchanged(wanted.observe(header.path)) &&
                       (header.path != request.sourcePath || includesItself(request, toolkit));
        if (isNeeded) {
            throw missing("NVRTC {} reads headers only from the disk, and this build has an unsaved or adapted {}. "
                          "Save any edits to it, or compile with nvcc or another NVRTC.",
                          toolkit.version.toString(), name);
        }
    }
}

} // namespace

NvrtcCompiler::NvrtcCompiler(Toolkit toolkit)
    : m_toolkit(std::move(toolkit)), m_api(std::make_unique<NvrtcApi>(m_toolkit)),
      m_precompiler(std::make_unique<Precompiler>(*m_api)) {
    FileGate::installIn(m_api->library);
    m_isFileGateWorking = probeFileGate();
}

NvrtcCompiler::~NvrtcCompiler() = default;

/// A later NVRTC might open files in a way that the gate does not see, and would then read them from the disk.
bool NvrtcCompiler::probeFileGate() const {
    const std::string probe = "/nonexistent/kernelpad-probe.h";
    const std::string header = "#error read_through_the_gate\n";
    const FileGate gate([&](const std::string& path) { return path == probe ? &header : nullptr; });
    NvrtcProgram program(*m_api, "probe.cu", fmt::format("#include \"{}\"\n", probe));
    program.compile(nvrtcOptions({}, m_toolkit), {});
    return contains(program.log(), "read_through_the_gate");
}

std::vector<int> NvrtcCompiler::supportedCapabilities() {
    int count = 0;
    m_api->check(m_api->nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> capabilities(count);
    m_api->check(m_api->nvrtcGetSupportedArchs(capabilities.data()), "nvrtcGetSupportedArchs");
    return capabilities;
}

void NvrtcCompiler::requireSupported(const Target& target) {
    std::vector<std::string> names;
    for (const int capability : supportedCapabilities()) {
        if (capability == target.capability)
            return;
        names.push_back(Target{capability}.name());
    }
    std::string advice;
    if (m_toolkit.version.major > 12 && target.capability >= 50 && target.capability < 75)
        advice = " Older GPUs need NVRTC 12.8 or 12.9. " + howToFetch({12, 9});
    else if (target.capability > 100 && m_toolkit.version < newestKnownNvrtc)
        advice = " A newer NVRTC may have it. " + howToFetch(newestKnownNvrtc);
    throw badInput("NVRTC {} cannot build for {}. It has {}.{}", m_toolkit.version.toString(), target.name(),
                   join(names, ", "), advice);
}

CompileOutput NvrtcCompiler::compile(const CompileRequest& request, const std::stop_token& stop) {
    requireSupported(request.target);
    const std::vector<std::string> options = nvrtcOptions(request, m_toolkit);
    IncludeRecorder includes(request);
    std::optional<NvrtcRun> run;
    if (request.expectsEdits && m_isFileGateWorking)
        run = m_precompiler->compile(request, options, includes, stop);
    const bool isPrecompiled = run.has_value();
    if (!run) {
        m_precompiler->abandon(stop);
        const auto provide = [&](const std::string& path) { return includes.provide(path); };
        run = runNvrtc(*m_api, {request, request.source, options, provide}, stop);
    }

    if (!m_isFileGateWorking)
        requireHeadersOnDisk(request, run->log, m_toolkit);

    const NvrtcProgram& program = *run->program;
    const nvrtcResult result = run->result;
    CompileOutput output{
        .succeeded = result == NVRTC_SUCCESS, .log = run->log, .usedPrecompiledHeaders = isPrecompiled};
    if (result == NVRTC_ERROR_INVALID_OPTION)
        throw badInput("NVRTC refused an option: {}.", trim(replaceAll(output.log, "nvrtc: error: ", "")));
    if (result != NVRTC_ERROR_COMPILATION)
        m_api->check(result, "nvrtcCompileProgram");
    output.diagnostics = parseDiagnostics(output.log);
    attributeToDefines(output.diagnostics);
    output.dependencies = includes.dependencies();
    if (!output.succeeded) {
        explainFailure(request, stop, output);
        return output;
    }

    output.ptx = program.ptx();
    output.cubin = program.cubin();
    const auto isInstance = [&](std::size_t index, const std::string& symbol) {
        return program.symbolOf(request.options.instances[index]) == symbol;
    };
    describeKernels(request, isInstance, output);

    output.includedFiles = std::move(run->includedFiles);
    if (!m_isFileGateWorking)
        output.uncacheableBecause = "this NVRTC does not let Kernelpad see which headers it reads";
    else if (const auto macro = includes.findClockMacro([&](auto path) { return m_toolkit.ownsHeader(path); }))
        output.uncacheableBecause = "the source uses " + *macro;
    return output;
}

void NvrtcCompiler::explainFailure(const CompileRequest& request, const std::stop_token& stop, CompileOutput& output) {
    std::vector<Diagnostic>& diagnostics = output.diagnostics;
    explainNameExpressionErrors(diagnostics);
    explainLackOfMemory(diagnostics);
    ensureError(output);

    // A failed compile gives no PTX, so a mistake in inline assembly takes a second one to trace to its line.
    if (request.target.isPtx || std::none_of(diagnostics.begin(), diagnostics.end(), isInPtx))
        return;
    CompileRequest toPtx = request;
    toPtx.target.isPtx = true;
    traceToSource(compile(toPtx, stop).ptx, diagnostics);
}

} // namespace kp
