#pragma once

#include "core/sim/decode/decoder.h"
#include "core/sim/exec/memory_barriers.h"

namespace kp::sim {

enum class AtomicOperation : std::uint8_t {
    Add,
    And,
    Or,
    Xor,
    Exchange,
    CompareAndSwap,
    Minimum,
    Maximum,
    Increment,
    Decrement
};

AtomicOperation takeAtomicOperation(Decoder& decoder);

/// One without a function where the operation does not take the type.
Reducer reducerFor(AtomicOperation operation, ptx::Type type);

} // namespace kp::sim
