#include "core/compile/build_options.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

using Names = std::initializer_list<std::string_view>;

struct SplitOption {
    std::string_view name; ///< Without its dashes.
    std::string_view value;
};

SplitOption split(std::string_view option) {
    option = trim(option);
    option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
    const auto end = std::min(option.find_first_of("= \t"), option.size());
    return {option.substr(0, end), trim(option.substr(std::min(end + 1, option.size())))};
}

bool isPlainValue(std::string_view value) {
    return std::all_of(value.begin(), value.end(),
                       [](char each) { return isIdentifierCharacter(each) || each == '+' || each == ','; });
}

bool isHarmlessPtxasOption(std::string_view option) {
    const auto [name, value] = split(option);
    return isPlainValue(value) && !contains(value, ",") &&
           isAmong(name, {"O0",
                          "O1",
                          "O2",
                          "O3",
                          "opt-level",
                          "v",
                          "verbose",
                          "dlcm",
                          "def-load-cache",
                          "dscm",
                          "def-store-cache",
                          "warn-spills",
                          "warn-on-spills",
                          "warn-lmem-usage",
                          "warn-on-local-memory-usage",
                          "warn-double-usage",
                          "warn-on-double-precision-use",
                          "allow-expensive-optimizations",
                          "register-usage-level",
                          "maxrregcount"});
}

void validateDefine(const Define& define) {
    const std::string_view name = define.name;
    const auto parameters = name.find('(');
    if (!isIdentifier(name.substr(0, parameters)) || (parameters != std::string_view::npos && !name.ends_with(')')))
        throw badInput("{} is not a macro name. Write NAME or NAME=VALUE.", quote(name));
}

void validateExtraOption(std::string_view option) {
    const std::string_view name = split(option).name;
    if (!trim(option).starts_with('-'))
        throw badInput("{} is not a compiler option. Join an option and its value with '='.", quote(option));
    if (name.find_first_of("DUI") == 0) // The rest is a macro or a folder, not part of the option's name.
        return;
    if (isAmong(name, {"arch", "gpu-architecture", "code", "gpu-code", "gencode", "generate-code"}))
        throw badInput("{} cannot be a free option. Choose the target instead (--arch).", quote(option));
    if (contains(name, "pch"))
        throw badInput("{} is not supported: a precompiled header can go stale unnoticed.", quote(option));
    if (isAmong(name, {"dlto", "dlink-time-opt", "optix-ir", "gen-opt-lto", "fdevice-syntax-only"}))
        throw badInput("{} is not supported: it gives neither a CUBIN nor PTX.", quote(option));
}

} // namespace

Define Define::parse(std::string_view text) {
    const auto equals = text.find('=');
    Define define{std::string(trim(text.substr(0, equals)))};
    if (equals != std::string_view::npos)
        define.value = trim(text.substr(equals + 1));
    return define;
}

void BuildOptions::setDefine(const Define& define) {
    std::erase_if(defines, [&](const Define& earlier) { return earlier.name == define.name; });
    defines.push_back(define);
}

bool hasOption(const BuildOptions& options, Names names) {
    return std::any_of(options.extraOptions.begin(), options.extraOptions.end(),
                       [&](const std::string& option) { return isAmong(split(option).name, names); });
}

std::vector<std::string> valuesOfOption(const BuildOptions& options, char letter, std::string_view longName) {
    std::vector<std::string> values;
    for (const std::string& option : options.extraOptions) {
        const auto [name, value] = split(option);
        if (name == longName || name == std::string_view(&letter, 1))
            values.emplace_back(value);
        else if (trim(option).starts_with(std::string{'-', letter}))
            values.emplace_back(trim(option).substr(2));
    }
    return values;
}

void validate(const BuildOptions& options) {
    std::vector<std::string> texts = options.extraOptions;
    texts.insert(texts.end(), options.instances.begin(), options.instances.end());
    for (const Define& define : options.defines) {
        validateDefine(define);
        texts.push_back(define.toString());
    }
    for (const std::string& text : texts) {
        if (text.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos)
            throw badInput("{} must be one line of text.", quote(text));
    }
    std::for_each(options.extraOptions.begin(), options.extraOptions.end(), validateExtraOption);
    if (options.maxRegisters != 0 && (options.maxRegisters < 16 || options.maxRegisters > 255))
        throw badInput("The register cap is {}, but must be from 16 to 255.", options.maxRegisters);
}

bool isHarmlessOption(std::string_view option) {
    if (option.starts_with("-D") || option.starts_with("-U"))
        return option.size() > 2 && isPlainValue(replaceAll(option.substr(2), "=", ""));
    const auto [name, value] = split(option);
    if (isAmong(name, {"Xptxas", "ptxas-options"}))
        return isHarmlessPtxasOption(value);
    // clang-format off
    return isPlainValue(value) && isAmong(name, {
        "std", "G", "device-debug", "lineinfo", "generate-line-info", "dopt", "Ofc", "Ofast-compile", "maxrregcount",
        "ftz", "prec-sqrt", "prec-div", "fmad", "use_fast_math", "extra-device-vectorization", "restrict",
        "modify-stack-limit", "builtin-move-forward", "builtin-initializer-list", "default-device",
        "device-as-default-execution-space", "device-int128", "device-float128", "jump-table-density", "minimal",
        "device-stack-protector", "frandom-seed", "no-source-include", "undefine-macro",
        "O0", "O1", "O2", "O3", "expt-relaxed-constexpr", "extended-lambda", "expt-extended-lambda",
        "rdc", "relocatable-device-code", "res-usage", "resource-usage",
        "w", "disable-warnings", "Wreorder", "Werror", "warning-as-error", "diag-error", "diag-suppress", "diag-warn",
        "opt-info", "optimization-info", "err-no", "display-error-number", "no-err-no", "no-display-error-number"});
    // clang-format on
}

} // namespace kp
