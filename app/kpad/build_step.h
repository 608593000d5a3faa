#pragma once

#include "app/kpad/arguments.h"
#include "app/kpad/report.h"
#include "core/machine/build_flow.h"

/// What `compile` and `run` share.
namespace kp::cli {

void applyOptions(const BuildArguments& arguments, BuildOptions& options);
/// Opens the file and lays the arguments over its settings.
BuildInput buildInputFor(const BuildArguments& arguments);

/// Gives the report the lists that must be there even if nothing is built.
void startBuildReport(Report& report);

void reportDiagnostic(const Diagnostic& diagnostic, Report& report);

void reportWarning(std::string message, Report& report);
/// Tells the diagnostics and adds the build to the JSON. Fails the report for a source that did not compile.
void reportBuild(const BuildResult& result, Report& report);

/// "saxpy.cu for sm_90: cache hit in 0.41 ms".
std::string buildHeadline(const BuildResult& result);

/// Throws Error unless the name ends in .cubin or .ptx.
bool wantsPtx(const fs::path& output);

Json kernelsJson(std::span<const Kernel> kernels);
std::string describeResources(const KernelResources& resources);
/// A line for each kernel's signature, and one for its resources.
std::string describeKernels(std::span<const Kernel> kernels);

/// Reads one of an enum's names, or throws Error listing them.
template <NamedEnum Enum>
Enum parseChoice(std::string_view option, std::string_view text) {
    if (const auto value = enumNamed<Enum>(text))
        return *value;
    std::vector<std::string_view> names;
    for (const auto& [value, name] : enumNames(Enum{}))
        names.push_back(name);
    throw badInput("{} must be one of {}, not '{}'.", option, fmt::join(names, ", "), text);
}

} // namespace kp::cli
