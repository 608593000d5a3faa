#include "app/kpad/build_step.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/kernel_list.h"
#include "core/project/project_file.h"

#include <set>

namespace kp::cli {
namespace {

template <typename Item>
void addOnce(std::vector<Item>& list, const Item& item) {
    if (std::find(list.begin(), list.end(), item) == list.end())
        list.push_back(item);
}

Json diagnosticJson(const Diagnostic& diagnostic) {
    return {{"severity", nameOf(diagnostic.severity)},
            {"file", diagnostic.file},
            {"line", diagnostic.line},
            {"column", diagnostic.column},
            {"message", diagnostic.message},
            {"details", diagnostic.details}};
}

Json kernelJson(const Kernel& kernel) {
    const auto resource = [&](std::uint32_t KernelResources::*member) {
        return kernel.resources ? Json((*kernel.resources).*member) : Json();
    };
    Json parameters = Json::array();
    for (const Parameter& parameter : kernel.parameters)
        parameters.push_back({{"name", parameter.name}, {"type", parameter.type.name}, {"bytes", parameter.type.size}});
    return {{"name", kernel.name},
            {"symbol", kernel.symbol},
            {"registers", resource(&KernelResources::registers)},
            {"shared_bytes", resource(&KernelResources::sharedBytes)},
            {"local_bytes", resource(&KernelResources::localBytes)},
            {"spill_store_bytes", resource(&KernelResources::spillStoreBytes)},
            {"spill_load_bytes", resource(&KernelResources::spillLoadBytes)},
            {"params", parameters}};
}

Json openFieldJson(const OpenField& field) {
    return {{"kind", nameOf(field.kind)},
            {"name", field.name},
            {"parameters", field.parameters},
            {"file", field.file},
            {"line", field.line}};
}

/// Several targets mostly give the same ones.
void reportSource(const SourceReport& source, Report& report) {
    const auto addNew = [](Json& list, const std::vector<Json>& items) {
        const std::set<Json> earlier(list.begin(), list.end());
        std::copy_if(items.begin(), items.end(), std::back_inserter(list),
                     [&](const Json& item) { return !earlier.contains(item); });
    };
    std::vector<Json> fields;
    std::transform(source.openFields.begin(), source.openFields.end(), std::back_inserter(fields), openFieldJson);
    addNew(report["open_fields"], fields);
    std::vector<Json> ranges;
    ranges.reserve(source.hostLines.size());
    for (const HostLines& lines : source.hostLines)
        ranges.push_back({{"file", lines.file}, {"first", lines.first}, {"last", lines.last}});
    addNew(report["host_lines"], ranges);
    report["needs_nvcc"] = report["needs_nvcc"] == true || source.needsNvcc;
}

} // namespace

void applyOptions(const BuildArguments& arguments, BuildOptions& options) {
    for (const std::string& text : arguments.defines)
        options.setDefine(Define::parse(text));
    for (const std::string& folder : arguments.includeFolders)
        options.includeFolders.push_back(absolutePath(folder));
    options.extraOptions.insert(options.extraOptions.end(), arguments.options.begin(), arguments.options.end());
    for (const std::string& kernel : arguments.kernels) {
        const auto isSame = [&](const std::string& each) { return withoutSpaces(each) == withoutSpaces(kernel); };
        if (namesTemplateInstance(kernel) && std::none_of(options.instances.begin(), options.instances.end(), isSame))
            options.instances.push_back(kernel);
    }
    if (arguments.standard)
        options.standard = parseChoice<CppStandard>("--std", *arguments.standard);
    if (arguments.compiler)
        options.compiler = parseChoice<CompilerKind>("--compiler", *arguments.compiler);
    options.maxRegisters = arguments.maxRegisters.value_or(options.maxRegisters);
    options.isDebug = options.isDebug || arguments.isDebug;
    options.usesFastMath = options.usesFastMath || arguments.usesFastMath;
}

BuildInput buildInputFor(const BuildArguments& arguments) {
    BuildInput input{.project = openProject(arguments.file),
                     .trustedOptions = arguments.options,
                     .usesCache = !arguments.skipsCache};
    Project& project = input.project;
    if (!isProjectFile(arguments.file))
        project.folder = fs::current_path();
    applyOptions(arguments, project.build);
    if (arguments.trustsOptions)
        input.trustedOptions = optionsNeedingConsent(project);
    if (!arguments.targets.empty())
        project.targets.clear();
    for (const std::string& target : arguments.targets)
        addOnce(project.targets, Target::parse(target));
    if (!arguments.kernels.empty())
        project.kernel = arguments.kernels.front();
    return input;
}

void startBuildReport(Report& report) {
    report["diagnostics"] = Json::array();
    report["builds"] = Json::array();
    report["open_fields"] = Json::array();
    report["host_lines"] = Json::array();
    report["needs_nvcc"] = false;
}

void reportDiagnostic(const Diagnostic& diagnostic, Report& report) {
    report["diagnostics"].push_back(diagnosticJson(diagnostic));
    Report::tell(formatDiagnostic(diagnostic));
}

void reportWarning(std::string message, Report& report) {
    reportDiagnostic({.severity = Severity::Warning, .message = std::move(message)}, report);
}

void reportBuild(const BuildResult& result, Report& report) {
    const Json earlier = report["diagnostics"]; // Several targets mostly give the same ones.
    for (const Diagnostic& diagnostic : result.diagnostics) {
        if (std::find(earlier.begin(), earlier.end(), diagnosticJson(diagnostic)) == earlier.end())
            reportDiagnostic(diagnostic, report);
    }
    reportSource(result.report, report);
    if (!result.build) {
        const auto errors = std::count_if(result.diagnostics.begin(), result.diagnostics.end(),
                                          [](const Diagnostic& each) { return each.severity == Severity::Error; });
        report.fail(ExitStatus::KernelAtFault, fmt::format("The source did not compile for {}: {}.",
                                                           result.target.name(), counted(errors, "error")));
        return;
    }
    const Build& build = *result.build;
    report["builds"].push_back({{"id", build.id},
                                {"arch", build.target.name()},
                                {"compiler", build.compiler},
                                {"cache", nameOf(result.cacheUse)},
                                {"miss_reasons", result.missReasons},
                                {"time_ms", result.milliseconds},
                                {"kernels", kernelsJson(build.kernels)},
                                {"log", build.log}});
}

std::string buildHeadline(const BuildResult& result) {
    std::string how = result.cacheUse == CacheUse::Hit ? "cache hit" : "compiled";
    how += " in " + formatMilliseconds(result.milliseconds);
    if (!result.missReasons.empty())
        how += fmt::format(" (cache miss: {})", join(result.missReasons, "; "));
    return fmt::format("{} for {}: {}", result.build->sourcePath.filename().string(), result.target.name(), how);
}

bool wantsPtx(const fs::path& output) {
    const std::string ending = toLower(output.extension().native());
    if (ending != ".ptx" && ending != ".cubin")
        throw badInput("-o {} must end in .cubin or .ptx.", quote(output.string()));
    return ending == ".ptx";
}

Json kernelsJson(std::span<const Kernel> kernels) {
    Json list = Json::array();
    for (const Kernel& kernel : kernels)
        list.push_back(kernelJson(kernel));
    return list;
}

std::string describeResources(const KernelResources& resources) {
    std::string text = fmt::format("{}, {} shared, {} local", counted(resources.registers, "register"),
                                   formatBytes(resources.sharedBytes), formatBytes(resources.localBytes));
    if (resources.spillStoreBytes + resources.spillLoadBytes > 0) {
        text += fmt::format(", spills: {} stored, {} loaded", formatBytes(resources.spillStoreBytes),
                            formatBytes(resources.spillLoadBytes));
    }
    return text;
}

std::string describeKernels(std::span<const Kernel> kernels) {
    if (kernels.empty())
        return "  No kernels. Of a template, name an instance: --kernel 'scale<float,4>'";
    std::vector<std::string> lines;
    for (const Kernel& kernel : kernels) {
        lines.push_back("  " + singleLine(signatureOf(kernel)));
        if (kernel.resources)
            lines.push_back("      " + describeResources(*kernel.resources));
    }
    return join(lines, "\n");
}

} // namespace kp::cli
