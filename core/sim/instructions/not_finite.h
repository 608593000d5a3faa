#pragma once

#include "core/sim/decode/decoder.h"

namespace kp::sim {

/// As decodeInstruction(). Arithmetic also gets steps that tell the launch where a NaN is made from operands that are
/// none, and where an infinity is made from finite ones.
void decodeAndTrace(Decoder& decoder);

} // namespace kp::sim
