#pragma once

#include "core/analysis/inspect/inspection.h"

namespace kp {

/// The source, then each header where it was first read. An entry records only their order, so the nesting is worked
/// out from the #include lines that the files hold now.
std::vector<IncludedFile> includeTreeOf(const Build& build, const EntryHead& head);

} // namespace kp
