#pragma once

#include "core/compile/adapt/adaptation.h"

/// What is added to the compiler's output, so that it speaks of the source as the user wrote it.
namespace kp::adapt {

/// Ends the message of an error that sets SourceReport::needsNvcc.
inline constexpr std::string_view adviceOfNvcc = ". Choose nvcc as the compiler (--compiler nvcc)";

/// Fails the output for a use that the compiler cannot notice: a call of a function that has lost its body where there
/// is no ptxas, or a host variable whose name has found another.
void refuseUsesOfHostCode(const ScannedSource& source, const Adaptation& adaptation, CompileOutput& output);

/// Says where an error comes of using host code, drops the warnings that adapting caused, and adds the remarks.
void explainAdaptation(const ScannedSource& source, const Adaptation& adaptation, CompileOutput& output);

/// Gives kernels their launches, and lists what the user has to fill in. `refused` instances did not compile.
void reportOnKernels(const ScannedSource& source, std::span<const std::string> refused, CompileOutput& output);

/// To the diagnostics and to the log.
void addRemarks(std::span<const Diagnostic> remarks, CompileOutput& output);

} // namespace kp::adapt
