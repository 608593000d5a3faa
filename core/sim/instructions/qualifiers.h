#pragma once

#include "core/sim/decode/decoder.h"
#include "core/sim/exec/observer.h"

/// The modifiers that instructions on memory share.
namespace kp::sim {

/// Generic where there is none.
ptx::Space takeSpace(Decoder& decoder);

/// `plainOrdering` where the instruction says nothing.
Ordering takeOrdering(Decoder& decoder, Ordering plainOrdering);
/// 1 without .v2, .v4 or .v8.
unsigned takeVectorLength(Decoder& decoder);
/// Passes over those that only steer the caches. True where a cache policy follows as the last operand.
bool skipCacheHints(Decoder& decoder);

} // namespace kp::sim
