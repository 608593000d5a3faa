#pragma once

#include "core/run/checked_run.h"

namespace kp {

/// Another kernel, or an earlier version of this one, set up to solve the same problem.
struct Rival {
    std::string name; ///< "naive", "run 12".
    PreparedRun run;
};

/// The project's reference or baseline, as `role` says; nothing where it names none. It may compile.
/// The rival keeps its own grid, block and defines, and takes the run's sizes and data. Throws SetupError.
std::optional<Rival> findRival(const Environment& environment, const PreparedRun& run, SetupField role,
                               const std::stop_token& stop);

/// "run:12", as a reference or a baseline names a run of the history.
std::string rivalTextOf(std::int64_t runId);
inline constexpr std::string_view pinnedRivalText = "pinned";

} // namespace kp
