#pragma once

#include "core/predict/gpu_profile.h"
#include "core/predict/sass/machine_code.h"

namespace kp::predict {

/// What a scheduler hands an instruction to.
enum class Pipe : std::uint8_t {
    None,
    Float,
    IntegerMultiply,
    Integer,
    Double,
    Special,
    Tensor,
    Uniform,
    Memory,
    Count
};

enum class Effect : std::uint8_t {
    None,
    LoadConstant,
    Load,
    Store,
    Atomic,
    AsyncCopy,
    BulkLoad,
    BulkStore,
    Shuffle,
    Fence,
    Barrier,
    CommitCopies,
    AwaitSome,
    ArriveWithCopies,
    Product,
    AwaitProducts
};

/// What the model needs of an instruction.
struct StepCost {
    Pipe pipe = Pipe::None;
    Effect effect = Effect::None;
    sass::Control control;
    float pipeCycles = 0;
    float issueCycles = 1;
    float latency = 0; ///< Until its scoreboard is free, where it does not go to memory.
    bool skipsL1 = false;
    bool isFloat = false;         ///< Of an atomic.
    bool isRetried = false;       ///< A compare-and-swap in shared memory, which fails where another came in between.
    std::uint8_t awaited = 0;     ///< The scoreboard of AwaitSome,
    std::uint8_t leftPending = 0; ///< and how many of its latest uses may go on.
    float productCycles = 0;      ///< For which a warpgroup's product takes the warp's tensor core,
    float bankCycles = 0;         ///< and the warp's share of reading its operands.
    bool endsGroup = false;       ///< Of products.
    std::uint32_t line = 0;

    bool writes() const { return effect == Effect::Store || effect == Effect::Atomic || effect == Effect::BulkStore; }
};

std::vector<StepCost> costsOf(const sass::MachineCode& code, const GpuProfile& gpu);

} // namespace kp::predict
