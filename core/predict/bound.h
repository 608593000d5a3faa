#pragma once

#include "core/base/enum_names.h"

#include <cstdint>
#include <string>

namespace kp {

/// What keeps a launch from being faster. Those before Launch are units, which can be busy for a share of the time.
enum class Bound {
    Issue,
    Float,
    Integer,
    Double,
    Special,
    Tensor,
    SharedMemory,
    L2,
    Memory,
    BlockStarts,
    Constants,
    Launch,
    Latency,
    Atomics
};

constexpr auto enumNames(Bound /*tag*/) {
    using enum Bound;
    return EnumNames<Bound, 14>{{{Issue, "issue"},
                                 {Float, "fp32"},
                                 {Integer, "integer"},
                                 {Double, "fp64"},
                                 {Special, "special-functions"},
                                 {Tensor, "tensor"},
                                 {SharedMemory, "l1-shared"},
                                 {L2, "l2"},
                                 {Memory, "memory"},
                                 {BlockStarts, "block-starts"},
                                 {Constants, "constant-memory"},
                                 {Launch, "launch"},
                                 {Latency, "latency"},
                                 {Atomics, "atomics"}}};
}

/// For each unit, by its Bound.
using UnitShares = std::array<double, static_cast<std::size_t>(Bound::Launch)>;

/// What bounds a launch, whether the model or a GPU's counters say so.
struct Diagnosis {
    Bound bound = Bound::Launch;
    std::string explanation;
};

/// Nothing where no unit is near its peak.
std::optional<Diagnosis> diagnoseUnits(const UnitShares& shares);

/// What decides how well a launch hides its waits.
struct Parallelism {
    std::uint64_t blocks = 0;
    std::uint32_t multiprocessors = 0;
    double warps = 0; ///< On a multiprocessor at one time.
    std::uint32_t mostWarps = 0;
};

/// For a launch that keeps no unit busy. `awaited` is what its warps mostly wait for: "global memory".
Diagnosis diagnoseLatency(std::string_view awaited, const Parallelism& parallelism);

} // namespace kp
