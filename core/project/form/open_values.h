#pragma once

#include "core/compile/source_report.h"
#include "core/project/project.h"

/// What a project holds for the fields that a source leaves open.
namespace kp {

/// One value that an open field asks for: a macro's, or that of one parameter of a template.
struct OpenValue {
    std::string name;     ///< "N", or "parameter 2" where it has none.
    std::string kind;     ///< "int", "typename" or "macro".
    std::string fallback; ///< The source's default; may be empty.
    bool isPack = false;

    bool isNeeded() const { return fallback.empty() && !isPack; }
};

std::vector<OpenValue> valuesAskedBy(const OpenField& field);

/// A text for each of those, blank where the default is used; nothing where the project has not filled the field.
std::optional<std::vector<std::string>> storedTexts(const Project& project, const OpenField& field);

/// Whether no value that is needed is blank.
bool suffices(const OpenField& field, std::span<const std::string> texts);

/// Sets the define, or the template's instance and makes that the kernel to run. Texts that do not suffice remove it.
void storeTexts(Project& project, const OpenField& field, std::span<const std::string> texts);

} // namespace kp
