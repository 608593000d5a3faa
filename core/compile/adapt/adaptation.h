#pragma once

#include "core/compile/adapt/scanned_source.h"
#include "core/source/scan/rewrite.h"

namespace kp::adapt {

/// A source with its host code left out, ready for the compiler.
struct Adaptation {
    /// `instances` are named besides the request's own.
    Adaptation(const ScannedSource& source, std::span<const std::string> instances, const scan::Demotions& demotions);

    /// The first place where the compiler sees the name used.
    std::optional<scan::Index> firstUseOf(const ScannedSource& source, std::string_view name) const;

    std::vector<scan::Verdict> verdicts;
    std::vector<scan::Edit> edits;
    CompileRequest request; ///< Without those instances.
    std::vector<HostLines> hostLines;
    std::vector<Diagnostic> remarks; ///< What the user should know of what was done.
    bool changesAnything = false;
};

} // namespace kp::adapt
