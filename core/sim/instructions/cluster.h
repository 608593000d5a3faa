#pragma once

#include "core/sim/decode/decoder.h"
#include "core/sim/exec/observer.h"

namespace kp::sim {

/// barrier.cluster.
void decodeClusterBarrier(Decoder& decoder);

/// A step that only tells the observers.
void emitSyncEvent(Decoder& decoder, SyncEvent::Kind kind, std::uint32_t groupsLeft = 0);

/// Has the checks follow the kernel's asynchronous work.
void noteAsyncWork(Decoder& decoder);

} // namespace kp::sim
