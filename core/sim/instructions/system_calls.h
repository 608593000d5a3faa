#pragma once

#include "core/sim/decode/decoder.h"
#include "core/sim/exec/program.h"

namespace kp::sim {

/// Emits a call of a function that the driver supplies on a GPU. False for any other name.
bool emitSystemCall(Decoder& decoder, std::string_view name, const CallSite& call);

/// The part of that for malloc, free and the device's own runtime.
bool emitRuntimeCall(Decoder& decoder, std::string_view name, const CallSite& call);

} // namespace kp::sim
