#pragma once

#include "core/sim/decode/decoder.h"

namespace kp::sim {

/// cp.async.bulk and cp.reduce.async.bulk, of bytes or of a tensor's box.
void decodeBulkCopy(Decoder& decoder);

/// st.async and red.async.
void decodeMessage(Decoder& decoder);

} // namespace kp::sim
