#include "core/compile/compile_results.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/compile/nvrtc_options.h"
#include "core/ptx/outline.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp {

void describeKernels(const CompileRequest& request,
                     const std::function<bool(std::size_t, const std::string&)>& isInstance, CompileOutput& output) {
    output.kernels = listKernels(output);
    const std::vector<std::string>& instances = request.options.instances;
    std::vector<std::string> symbols;
    for (Kernel& kernel : output.kernels) {
        symbols.push_back(kernel.symbol);
        for (std::size_t index = 0; index < instances.size() && !request.skipsInstances; ++index) {
            if (isInstance(index, kernel.symbol))
                kernel.instanceNames.push_back(instances[index]);
        }
    }
    const DebugNames names = request.options.isDebug ? readDebugNames(output.cubin, symbols) : DebugNames();
    output.hasNamedParameters = nameParameters(output.kernels, names.lists);
    // Kernels without parameters need no names, but the module's variables still do.
    if (!nameVariables(output, names.variables) && (!request.options.isDebug || output.cubin.empty()))
        output.hasNamedParameters = false;
}

void attributeToDefines(std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.file == definesHeaderName)
            diagnostic = {.severity = diagnostic.severity,
                          .message =
                              fmt::format("in the define {}: {}", quote(replaceAll(diagnostic.excerpt, "#define ", "")),
                                          diagnostic.message)};
    }
}

void ensureError(CompileOutput& output) {
    const auto isError = [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; };
    if (std::none_of(output.diagnostics.begin(), output.diagnostics.end(), isError))
        output.diagnostics.push_back({.message = fmt::format("the compiler failed: {}", quote(trim(output.log)))});
}

bool isInPtx(const Diagnostic& diagnostic) {
    return diagnostic.file == ptxInputName;
}

void traceToSource(std::string_view ptx, std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& diagnostic : diagnostics) {
        if (const auto origin = isInPtx(diagnostic) ? sourceOfPtxLine(ptx, diagnostic.line) : std::nullopt) {
            diagnostic.file = origin->file;
            diagnostic.line = origin->line;
        }
    }
}

} // namespace kp
