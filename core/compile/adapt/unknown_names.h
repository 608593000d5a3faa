#pragma once

#include "core/compile/adapt/adaptation.h"

namespace kp::adapt {

/// The header that was left out and, by its name, may declare this one: <cublas_v2.h> for CUBLAS_VERSION.
const scan::Include* headerNamedLike(std::string_view name, std::span<const scan::Include> includes);

/// A condition takes a name that it does not know for 0, though a header that was left out might have defined it.
/// Where such a condition bears on device code, this says so. It fails the output if the name is likely to be one of
/// those, since the build would then not be the one that nvcc makes.
void judgeUnknownNames(const ScannedSource& source, const Adaptation& adaptation, CompileOutput& output);

} // namespace kp::adapt
