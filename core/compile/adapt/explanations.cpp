#include "core/compile/adapt/explanations.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/compile/adapt/demotion.h"
#include "core/compile/adapt/host_facts.h"
#include "core/compile/adapt/stand_ins.h"
#include "core/source/scan/host_scope.h"
#include "core/source/scan/standard_names.h"
#include "core/toolkit/cutlass.h"

#include <fmt/format.h>

namespace kp::adapt {
namespace {

using namespace scan;

std::string placeOf(const ScannedSource& source, Index at) {
    const Lexeme& lexeme = source.code[at];
    return fmt::format("{}:{}", fs::path(source.unit.pathOf(lexeme)).filename().string(), source.unit.lineOf(lexeme));
}

/// The declaration of that name which the compiler did not see whole.
const Declaration* hostCodeNamed(const ScannedSource& source, const Adaptation& adaptation, std::string_view name) {
    for (const std::size_t index : source.declarations.named(name)) {
        const Declaration& each = source.declarations[index];
        if (adaptation.verdicts[index].treatment != Treatment::Kept && (isHostState(each) || !each.body.empty()))
            return &each;
    }
    return nullptr;
}

void explainUseOfHostCode(const ScannedSource& source, const Adaptation& adaptation, Diagnostic& error) {
    const std::string name = undefinedNameIn(error);
    const Declaration* host = hostCodeNamed(source, adaptation, name);
    if (host == nullptr)
        return;
    const std::string place = placeOf(source, host->nameAt);
    if (isHostState(*host)) {
        error.details.push_back(fmt::format("{} is a host variable ({}), which a kernel cannot reach. Pass it as an "
                                            "argument, or make it const, __constant__ or __device__.",
                                            quote(name), place));
        return;
    }
    if (!host->isFunction())
        return;
    const auto sign = findHostCode(source.code, host->range);
    std::string reason = host->space == Space::Host ? "it is marked __host__" : "it does not compile for the device";
    if (sign && host->space != Space::Host)
        reason =
            "it uses " + quote(source.code.spell({*sign, std::max(source.code.afterQualifiedName(*sign), *sign + 1)}));
    const auto use = adaptation.firstUseOf(source, name);
    if (use && !error.message.ends_with("is undefined"))
        error = source.diagnosticAt(source.code[*use], Severity::Error,
                                    fmt::format("device code calls the host function {}", quote(name)));
    error.details.push_back(fmt::format("{} ({}) is host code: {}.", quote(name), place, reason));
}

/// Once a namespace's host variable is gone, its name would mean an outer variable that it hid.
std::optional<Index> findUseOfHiddenVariable(const ScannedSource& source, const Adaptation& adaptation) {
    const Declarations& declarations = source.declarations;
    std::optional<HostScope> scope;
    for (const Declaration& host : declarations.all()) {
        const auto namesakes = declarations.named(host.name());
        const auto isHidden = [&](std::size_t index) {
            return adaptation.verdicts[index].treatment == Treatment::Kept && !declarations[index].parent &&
                   declarations[index].scope.size() < host.scope.size() &&
                   host.scope.starts_with(declarations[index].scope);
        };
        if (!isHostState(host) || host.scope.empty() || std::none_of(namesakes.begin(), namesakes.end(), isHidden))
            continue;
        if (!scope)
            scope.emplace(source.code, declarations);
        for (const Index at : scope->occurrences(host.name(), {host.range.end, source.code.size()})) {
            const auto user = declarations.around(at);
            if (!user || adaptation.edits[at] != Edit::Keep || source.code.isMember(at) ||
                source.code.text(at - 1) == "::" || !declarations[*user].body.contains(at) ||
                !declarations[*user].scope.starts_with(host.scope))
                continue;
            if (declarations[*user].isFunction() && !scope->isLocal(at, declarations[*user]))
                return at;
        }
    }
    return std::nullopt;
}

/// What only host code used is unused now, libcu++ defines some macros of the prelude in other words, and the branches
/// for GCC are taken.
bool isCausedByAdapting(const ScannedSource& source, const Adaptation& adaptation, const Diagnostic& diagnostic) {
    if (diagnostic.severity != Severity::Warning)
        return false;
    if (diagnostic.message == "unrecognized #pragma" && contains(diagnostic.excerpt, "GCC"))
        return true;
    const Range line = source.rangeOf(diagnostic);
    if (contains(diagnostic.message, "redefinition of macro"))
        return contains(diagnostic.message, standInFolder);
    const auto around = line.empty() ? std::nullopt : source.declarations.around(line.begin);
    if (!around)
        return false;
    const Declaration& declaration = source.declarations[*around];
    const bool isOfWhole = !declaration.isFunction() || line.contains(declaration.nameAt);
    const bool isOfName = contains(diagnostic.message, std::string(declaration.name()) + '"');
    return adaptation.verdicts[*around].treatment == Treatment::DeclaredOnly ||
           (isOfWhole && isOfName &&
            (contains(diagnostic.message, "never referenced") || contains(diagnostic.message, "never used")));
}

bool isInstanceOf(std::string_view instance, const Declaration& kernel) {
    const std::vector<Lexeme> words = lex(instance);
    return std::any_of(words.begin(), words.end(), [&](const Lexeme& word) { return word.text == kernel.name(); });
}

void addOpenTemplate(const ScannedSource& source, const Declaration& kernel, CompileOutput& output,
                     std::vector<Diagnostic>& remarks) {
    const std::string name = kernel.scope + std::string(kernel.name());
    const std::vector<std::string>& given = source.request.options.instances;
    const auto isBuilt = [&](const Kernel& each) {
        return contains(each.name, std::string(kernel.name()) + '<') && isInstanceOf(each.name, kernel);
    };
    const auto isListed = [&](const OpenField& each) { return each.name == name; };
    std::vector<OpenField>& fields = output.report.openFields;
    if (std::any_of(given.begin(), given.end(), [&](const std::string& each) { return isInstanceOf(each, kernel); }) ||
        std::any_of(output.kernels.begin(), output.kernels.end(), isBuilt) ||
        std::any_of(fields.begin(), fields.end(), isListed))
        return;
    std::vector<std::string> parameters;
    for (const TemplateParameter& parameter : templateParametersOf(source.code, kernel))
        parameters.push_back(source.code.spell(parameter.written));
    const Diagnostic& remark = remarks.emplace_back(source.diagnosticAt(
        source.code[kernel.nameAt], Severity::Note,
        fmt::format(
            "the source does not say which arguments the template {} takes; name an instance of <{}> to compile it",
            quote(name), join(parameters, ", "))));
    fields.push_back({OpenFieldKind::TemplateArguments, name, std::move(parameters), remark.file, remark.line});
}

void attachSites(const ScannedSource& source, std::span<Kernel> kernels) {
    std::unordered_multimap<std::string, const KernelUse*> launches;
    for (const KernelUse& use : source.kernels.uses) {
        if (use.site)
            launches.emplace(use.name, &use);
    }
    const auto plainName = [](const Kernel& kernel) {
        return std::string(withoutParameterList(replaceAll(kernel.name, "(anonymous namespace)::", "")));
    };
    std::map<std::pair<std::string, std::size_t>, int> overloads;
    for (const Kernel& kernel : kernels)
        ++overloads[{plainName(kernel), kernel.parameters.size()}];
    for (Kernel& kernel : kernels) {
        std::vector<std::string> names = kernel.instanceNames;
        if (overloads[{plainName(kernel), kernel.parameters.size()}] == 1)
            names.push_back(plainName(kernel));
        for (const std::string& name : names) {
            for (auto [each, end] = launches.equal_range(name); each != end && !kernel.site; ++each) {
                const KernelUse& use = *each->second;
                const bool isOverloaded = kernel.name.ends_with(')');
                if (isOverloaded && use.site->arguments.size() != kernel.parameters.size())
                    continue;
                kernel.site = use.site;
            }
        }
    }
}

} // namespace

void refuseUsesOfHostCode(const ScannedSource& source, const Adaptation& adaptation, CompileOutput& output) {
    if (const auto use = output.succeeded ? findUseOfHiddenVariable(source, adaptation) : std::nullopt) {
        output.diagnostics.push_back(source.diagnosticAt(
            source.code[*use], Severity::Error, fmt::format("identifier \"{}\" is undefined", source.code.text(*use))));
        output.succeeded = false;
    }
    const std::string_view ptx = output.ptx;
    for (auto at = ptx.find("\n.extern .func"); at != std::string_view::npos;
         at = ptx.find("\n.extern .func", at + 1)) {
        const std::string_view line = trim(ptx.substr(at, ptx.find('\n', at + 1) - at));
        const std::string symbol(line.substr(line.find_last_of(" \t") + 1));
        Diagnostic error{.message = fmt::format("Unresolved extern function '{}'", demangle(symbol))};
        if (hostCodeNamed(source, adaptation, undefinedNameIn(error)) != nullptr) {
            output.diagnostics.push_back(std::move(error));
            output.succeeded = false;
        }
    }
}

void explainAdaptation(const ScannedSource& source, const Adaptation& adaptation, CompileOutput& output) {
    std::erase_if(output.diagnostics,
                  [&](const Diagnostic& each) { return isCausedByAdapting(source, adaptation, each); });
    for (Diagnostic& error : output.diagnostics) {
        if (error.severity == Severity::Error)
            explainUseOfHostCode(source, adaptation, error);
    }
    output.report.hostLines = adaptation.hostLines;
    addRemarks(adaptation.remarks, output);
}

void reportOnKernels(const ScannedSource& source, std::span<const std::string> refused, CompileOutput& output) {
    attachSites(source, output.kernels);
    addHostFacts(source, output.kernels);
    std::vector<Diagnostic> remarks;
    std::set<std::size_t> open(source.kernels.openTemplates.begin(), source.kernels.openTemplates.end());
    for (const KernelUse& use : source.kernels.uses) {
        if (std::find(refused.begin(), refused.end(), use.name) != refused.end())
            open.insert(use.declaration);
    }
    for (const std::size_t index : open) {
        const Declaration& kernel = source.declarations[index];
        if (!isCutlassHeader(source.unit.files[source.code[kernel.nameAt].file].path))
            addOpenTemplate(source, kernel, output, remarks);
    }
    for (const std::size_t index : source.kernels.overusedTemplates) {
        const Declaration& kernel = source.declarations[index];
        remarks.push_back(
            source.diagnosticAt(source.code[kernel.nameAt], Severity::Note,
                                fmt::format("only the first {} instances of {} were taken from the host code",
                                            limits::instancesPerTemplate, quote(kernel.name()))));
    }
    addRemarks(remarks, output);
}

void addRemarks(std::span<const Diagnostic> remarks, CompileOutput& output) {
    remarks = remarks.first(std::min(remarks.size(), limits::diagnostics));
    std::string log;
    for (const Diagnostic& remark : remarks)
        log += formatDiagnostic(remark) + '\n';
    output.log.insert(0, log);
    output.diagnostics.insert(output.diagnostics.end(), remarks.begin(), remarks.end());
}

} // namespace kp::adapt
