#pragma once

#include "core/program/recording_code.h"
#include "core/program/recording_replay.h"

#include <map>

namespace kp {

/// How far another order of the kernel's atomic additions can take each buffer of floats, by name. It is measured, by
/// replaying with every term off by a little of its own size. Empty where that cannot be done.
std::map<std::string, Tolerance> measureReordering(Replay& replay, Variation variation);

} // namespace kp
