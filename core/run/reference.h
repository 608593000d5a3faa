#pragma once

#include "core/run/run.h"

namespace kp {

/// The project's reference or baseline, as `role` says; null where it names none. That is another kernel, or an earlier
/// version of this one, which may have to be compiled. It keeps its own grid, block and defines, and takes the sizes
/// and the data of the planned run. Throws SetupError.
std::shared_ptr<const Reference> findReference(Workers workers, const RunRequest& run, SetupField role,
                                               const std::stop_token& stop);

/// "run:12", as a reference or a baseline names a run of the history.
std::string referenceTextOf(std::int64_t runId);

} // namespace kp
