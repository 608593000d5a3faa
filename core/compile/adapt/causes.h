#pragma once

#include "core/compile/adapt/adaptation.h"

namespace kp::adapt {

/// For a compile that failed for a reason which its errors do not name: NVRTC lacks what nvcc has, a header was not
/// found, or CUDA has dropped a feature. Puts that reason first, on a line of the user's, and leaves no error in a
/// header of ours. `adaptation` is null where the source was compiled as it is.
void leadWithCause(const ScannedSource& source, const Adaptation* adaptation, CompileOutput& output);

/// Lists as open fields the undefined names that may be settings.
void offerUndefinedNames(const ScannedSource& source, CompileOutput& output);

} // namespace kp::adapt
