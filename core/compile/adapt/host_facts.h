#pragma once

#include "core/compile/adapt/scanned_source.h"

namespace kp::adapt {

/// Tells the kernels, which have their own launches already, the names of their template parameters and which variables
/// the host sets. An instance that the source does not launch borrows the launch of one that it does.
void addHostFacts(const ScannedSource& source, std::span<Kernel> kernels);

} // namespace kp::adapt
