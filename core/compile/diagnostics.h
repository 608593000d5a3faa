#pragma once

#include "core/base/enum_names.h"
#include "core/base/members.h"
#include "core/types/kernel.h"

#include <map>

namespace kp {

enum class Severity { Note, Warning, Error };

constexpr auto enumNames(Severity /*tag*/) {
    return EnumNames<Severity, 3>{
        {{Severity::Note, "note"}, {Severity::Warning, "warning"}, {Severity::Error, "error"}}};
}

struct Diagnostic {
    Severity severity = Severity::Error;
    std::string file; ///< Empty when it concerns no file.
    int line = 0;     ///< From 1; 0 when unknown.
    int column = 0;   ///< Likewise.
    std::string message;
    std::vector<std::string> details; ///< Overload candidates, or the chain of instantiations.
    std::string excerpt;              ///< The source line.

    bool operator==(const Diagnostic&) const = default;
};
KP_MEMBERS(Diagnostic, severity, file, line, column, message, details, excerpt)

/// The file that ptxas's messages about a line of its input are given, until that line is traced to the source.
inline constexpr std::string_view ptxInputName = "generated PTX";

/// Reads the messages of NVRTC's front end and of ptxas.
std::vector<Diagnostic> parseDiagnostics(std::string_view log);

/// Reads ptxas's verbose report: resources by kernel symbol.
std::map<std::string, KernelResources> parseResources(std::string_view log);

/// "saxpy.cu:3:7: error: ...", with the details and the marked source line below.
std::string formatDiagnostic(const Diagnostic& diagnostic);

} // namespace kp
