#pragma once

#include "core/run/run.h"

namespace kp {

/// Another kernel, or an earlier version of a run's own, planned for that run's problem.
struct Counterpart {
    std::string name;
    RunRequest run;
};

/// The project's reference or baseline, as `role` says; nothing where it names none. It may have to be compiled. It
/// keeps its own grid, block and defines, and takes the sizes and the data of the planned run. Throws SetupError.
std::optional<Counterpart> findCounterpart(BuildFlow& builds, const RunRequest& run, SetupField role,
                                           const std::stop_token& stop);
/// The same for any text that the setting could have.
Counterpart counterpartNamed(BuildFlow& builds, const RunRequest& run, const std::string& text, SetupField role,
                             const std::stop_token& stop);

/// The project's, ready for the run's device; null where there is none.
std::shared_ptr<const Reference> findReference(BuildFlow& builds, const RunRequest& run, SetupField role,
                                               const std::stop_token& stop);

/// Whether their parameters have the same types, in any order.
bool takeAlikeArguments(const Kernel& left, const Kernel& right);

/// "run:12", as a reference or a baseline names a run of the history.
std::string referenceTextOf(std::int64_t runId);

} // namespace kp
