#include "core/compile/adapt/scanned_source.h"

#include "core/compile/adapt/stand_ins.h"
#include "core/compile/adapt/system_macros.h"

#include <fmt/format.h>

namespace kp::adapt {
namespace {

using namespace scan;

std::vector<std::string> macrosOf(const CompileRequest& request, const Toolkit& toolkit) {
    const BuildOptions& options = request.options;
    const auto [major, minor] = toolkit.version;
    constexpr std::array standards{201103, 201402, 201703, 202002};
    std::vector<std::string> macros{
        "__CUDACC__ 1",
        "__LP64__ 1",
        options.compiler == CompilerKind::Nvrtc ? "__CUDACC_RTC__ 1" : "__NVCC__ 1",
        fmt::format("__cplusplus {}L", standards.at(static_cast<std::size_t>(options.standard))),
        fmt::format("__CUDA_ARCH__ {}", request.target.capability * 10),
        fmt::format("__CUDACC_VER_MAJOR__ {}", major),
        fmt::format("__CUDACC_VER_MINOR__ {}", minor),
        fmt::format("CUDART_VERSION {}", toolkit.version.encoded())};
    for (const char* guard : {"__CUDA_RUNTIME_H__", "__DRIVER_TYPES_H__", "__VECTOR_TYPES_H__"})
        macros.emplace_back(guard);
    if (options.compiler == CompilerKind::Nvcc)
        macros.emplace_back("__GNUC__ 12");
    if (options.isDebug)
        macros.emplace_back("__CUDACC_DEBUG__ 1");
    if (request.target.name().ends_with('a'))
        macros.push_back(fmt::format("__CUDA_ARCH_FEAT_SM{}_ALL 1", request.target.capability));

    std::vector<Define> defines = options.defines;
    for (const std::string& define : valuesOfOption(options, 'D', "define-macro"))
        defines.push_back(Define::parse(define));
    for (const Define& define : defines)
        macros.push_back(define.name + ' ' + define.value.value_or("1"));
    for (const std::string& name : valuesOfOption(options, 'U', "undefine-macro"))
        std::erase_if(macros, [&](const std::string& macro) { return macro.starts_with(name + ' '); });
    return macros;
}

Lexemes readInto(Unit& unit, const CompileRequest& request, const Toolkit& toolkit, HeaderSearch& headers) {
    const PreprocessorSetup setup{
        .macros = macrosOf(request, toolkit),
        .findHeader = [&](const std::string& name, bool isQuoted,
                          const std::string& includer) { return headers.find(name, isQuoted, includer); },
        .findSystemMacro =
            [](std::string_view name, std::span<const Include> includes) {
                const SystemMacro* macro = findSystemMacro(name);
                return macro != nullptr && macro->isDefinedAfter(includes)
                           ? std::optional<std::string_view>(macro->text)
                           : std::nullopt;
            },
        .isForNvrtc = request.options.compiler == CompilerKind::Nvrtc};
    preprocess(request.sourcePath, request.source, setup, unit);
    return unit.lexemes;
}

} // namespace

ScannedSource::ScannedSource(const CompileRequest& original, const Toolkit& toolkit)
    : request(original), headers(original, toolkit), code(readInto(unit, original, toolkit, headers)),
      declarations(code), kernels(findKernelUses(code, declarations)) {
    for (KernelUse& use : kernels.uses) {
        if (use.site) {
            use.site->file = unit.pathOf(code[use.usedAt]);
            use.site->line = unit.lineOf(code[use.usedAt]);
        }
    }
}

bool ScannedSource::isCertainlyNotForNvrtc() const {
    // With these, NVRTC sees or accepts more than the scan knows of.
    if (hasOption(request.options, {"default-device", "device-as-default-execution-space", "include", "pre-include"}))
        return false;
    const auto isAbsent = [](const Include& include) {
        return !include.directive.isDoubtful &&
               (include.kind == HeaderKind::Standard || include.kind == HeaderKind::Missing);
    };
    const auto mains = declarations.named("main");
    return std::any_of(unit.includes.begin(), unit.includes.end(), isAbsent) ||
           std::any_of(mains.begin(), mains.end(), [this](std::size_t index) {
               const Declaration& function = declarations[index];
               return function.isFunction() && function.space == Space::Unmarked && !code[function.nameAt].isDoubtful &&
                      function.nameAt == function.range.begin + 1;
           });
}

bool ScannedSource::meansMoreToNvcc() const {
    const auto knowsNvrtc = [&](const Lexeme& each) { return unit.files[each.file].knowsNvrtc; };
    const auto isWideInteger = [&](const Lexeme& each) {
        return isWideIntegerName(each.text) && !knowsNvrtc(each) && declarations.named(each.text).empty();
    };
    const auto isOfSystem = [](const UnknownName& each) { return isOfHostSystem(each.name); };
    return !hasOption(request.options, {"include", "pre-include"}) &&
           (!unit.testedSystemMacros.empty() || !unit.restatedConditions.empty() ||
            std::ranges::any_of(unit.unknownNames, isOfSystem) || std::ranges::any_of(unit.lexemes, isWideInteger));
}

bool ScannedSource::mayReadClock() const {
    return std::ranges::any_of(unit.lexemes, [](const Lexeme& each) {
        const auto isPieceOf = [&](std::string_view macro) {
            return macro.starts_with(each.text) || macro.ends_with(each.text);
        };
        return each.text.size() > 2 && (isPieceOf("__TIME__") || isPieceOf("__DATE__"));
    });
}

Diagnostic ScannedSource::diagnosticAt(const Lexeme& lexeme, Severity severity, std::string message) const {
    return {
        .severity = severity, .file = unit.pathOf(lexeme), .line = unit.lineOf(lexeme), .message = std::move(message)};
}

Range ScannedSource::rangeOf(const Diagnostic& diagnostic) const {
    const std::string path = diagnostic.line > 0 ? absolutePath(diagnostic.file).native() : "";
    const auto file =
        std::find_if(unit.files.begin(), unit.files.end(), [&](const ScannedFile& each) { return each.path == path; });
    if (file == unit.files.end())
        return {};
    const auto firstFrom = [&](int line) {
        const auto isBefore = [&](const Lexeme& each) { return file->lines.lineOf(each.text) < line; };
        return static_cast<Index>(std::partition_point(file->lexemes.begin(), file->lexemes.end(), isBefore) -
                                  file->lexemes.begin());
    };
    const Range onLine{firstFrom(diagnostic.line), firstFrom(diagnostic.line + 1)};
    const auto isThere = [&, index = file - unit.files.begin()](const Lexeme& each) {
        return each.file == index && each.first < onLine.end && each.last >= onLine.begin;
    };
    const auto begin = std::find_if(unit.lexemes.begin(), unit.lexemes.end(), isThere);
    const auto end = std::find_if_not(begin, unit.lexemes.end(), isThere);
    return {static_cast<Index>(begin - unit.lexemes.begin()), static_cast<Index>(end - unit.lexemes.begin())};
}

} // namespace kp::adapt
