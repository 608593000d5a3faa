#pragma once

#include "core/base/enum_names.h"
#include "core/base/files.h"
#include "core/base/members.h"

namespace kp {

struct Define {
    std::string name;
    std::optional<std::string> value; ///< Without one, the macro is 1.

    /// From "NAME" or "NAME=VALUE".
    static Define parse(std::string_view text);
    std::string toString() const { return value ? name + '=' + *value : name; }
    bool operator==(const Define&) const = default;
};
KP_MEMBERS(Define, name, value)

enum class CppStandard { Cpp11, Cpp14, Cpp17, Cpp20 };

constexpr auto enumNames(CppStandard /*tag*/) {
    using enum CppStandard;
    return EnumNames<CppStandard, 4>{{{Cpp11, "c++11"}, {Cpp14, "c++14"}, {Cpp17, "c++17"}, {Cpp20, "c++20"}}};
}

enum class CompilerKind { Nvrtc, Nvcc };

constexpr auto enumNames(CompilerKind /*tag*/) {
    return EnumNames<CompilerKind, 2>{{{CompilerKind::Nvrtc, "nvrtc"}, {CompilerKind::Nvcc, "nvcc"}}};
}

struct BuildOptions {
    std::vector<Define> defines;
    std::vector<fs::path> includeFolders; ///< Absolute.
    CppStandard standard = CppStandard::Cpp17;
    bool isDebug = false;
    bool usesFastMath = false;
    unsigned maxRegisters = 0;             ///< 0 leaves it to the compiler.
    std::vector<std::string> extraOptions; ///< Passed to the compiler as they are.
    std::vector<std::string> instances;    ///< Template kernels to instantiate: "scale<float, 4>".
    CompilerKind compiler = CompilerKind::Nvrtc;

    /// In place of any of the same name.
    void setDefine(const Define& define);

    bool operator==(const BuildOptions&) const = default;
};
KP_MEMBERS(BuildOptions, defines, includeFolders, standard, isDebug, usesFastMath, maxRegisters, extraOptions,
           instances, compiler)

/// Whether a free option has one of the names, which are without dashes.
bool hasOption(const BuildOptions& options, std::initializer_list<std::string_view> names);

/// What the free options give to one that has a short and a long spelling: "x" for -Ix or --include-path=x.
std::vector<std::string> valuesOfOption(const BuildOptions& options, char letter, std::string_view longName);

/// Throws Error for options that are malformed, or that would make the cache serve a wrong binary.
void validate(const BuildOptions& options);

/// True for an option that only steers code generation or warnings. Any other could write a file or start a
/// program, so a project file cannot use it without the user's consent.
bool isHarmlessOption(std::string_view option);

} // namespace kp
