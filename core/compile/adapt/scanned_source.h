#pragma once

#include "core/compile/adapt/header_search.h"
#include "core/source/scan/kernel_uses.h"

namespace kp::adapt {

/// A request's source, read as its compiler would read it. The request must outlive it.
class ScannedSource {
public:
    /// Throws Error past a limit, and for a header that cannot be read.
    ScannedSource(const CompileRequest& original, const Toolkit& toolkit);

    /// True where NVRTC would refuse it whatever the doubtful conditions come to, so that trying is a waste of time.
    bool isCertainlyNotForNvrtc() const;

    /// Whether NVRTC might accept it as it is, and yet build something else than nvcc does.
    bool meansMoreToNvcc() const;
    /// Whether it names a macro such as __TIME__, or a piece from which pasting could make one.
    bool mayReadClock() const;

    /// Located at a lexeme.
    Diagnostic diagnosticAt(const scan::Lexeme& lexeme, Severity severity, std::string message) const;
    /// The lexemes on the diagnostic's line, or else those of the macro call that spans it.
    scan::Range rangeOf(const Diagnostic& diagnostic) const;

    const CompileRequest& request;
    HeaderSearch headers;
    scan::Unit unit;
    scan::Code code;
    scan::Declarations declarations;
    scan::KernelUses kernels;
};

} // namespace kp::adapt
