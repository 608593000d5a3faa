#pragma once

#include "core/sim/decode/decoder.h"

namespace kp::sim {

void decodeMemoryBarrier(Decoder& decoder);

/// The rest of cp.async.mbarrier.arrive, once the copies have landed.
void emitArrivalOfCopies(Decoder& decoder);

} // namespace kp::sim
