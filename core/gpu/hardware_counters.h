#pragma once

#include "core/base/files.h"
#include "core/device/counters.h"

#include <functional>

namespace kp {

/// Runs a job once more on fresh inputs, and calls `start` and `stop` round the launch that is to be counted.
using Replay = std::function<void(const std::function<void()>& start, const std::function<void()>& stop)>;

/// Through CUPTI's range profiler, in the current context. A GPU counts only so much at once, so this takes several
/// replays. Throws Error where the counters are locked or absent.
std::vector<CounterValue> readUnitCounters(const fs::path& cupti, unsigned device, const Replay& replay);

/// Likewise through CUPTI's sampling of program counters, for as many replays as give enough samples.
std::vector<StallSamples> sampleStalls(const fs::path& cupti, const Replay& replay);

} // namespace kp
