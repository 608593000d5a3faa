#pragma once

#include "core/base/enum_names.h"
#include "core/base/members.h"

#include <string>
#include <vector>

namespace kp {

/// Whole lines that were left out as host code. They count from 1, and `last` is among them.
struct HostLines {
    std::string file;
    int first = 0;
    int last = 0;

    bool operator==(const HostLines&) const = default;
};
KP_MEMBERS(HostLines, file, first, last)

enum class OpenFieldKind {
    TemplateArguments, ///< Filled by adding "NAME<...>" to BuildOptions::instances.
    Macro,             ///< Filled by a define.
};

constexpr auto enumNames(OpenFieldKind /*tag*/) {
    return EnumNames<OpenFieldKind, 2>{
        {{OpenFieldKind::TemplateArguments, "template-arguments"}, {OpenFieldKind::Macro, "macro"}}};
}

/// Something that the source needs and does not say, for the user to fill in.
struct OpenField {
    OpenFieldKind kind = OpenFieldKind::Macro;
    std::string name;                    ///< Of the macro, or of the kernel with its namespaces.
    std::vector<std::string> parameters; ///< Of a template, as written: "typename T", "int N = 4".
    std::string file;                    ///< Where the kernel is defined, or the macro first used.
    int line = 0;

    bool operator==(const OpenField&) const = default;
};
KP_MEMBERS(OpenField, kind, name, parameters, file, line)

/// What was done to a source so that it would compile, and what it still lacks.
struct SourceReport {
    std::vector<HostLines> hostLines; ///< In the source and in the user's headers; rising within each file.
    std::vector<OpenField> openFields;
    bool needsNvcc = false; ///< The compile failed on something that nvcc has and NVRTC lacks.
};
KP_MEMBERS(SourceReport, hostLines, openFields, needsNvcc)

} // namespace kp
