#pragma once

#include "core/device/timing.h"

namespace kp {

/// Each is a share from 0 to 1. Those up to Memory are of a unit's peak.
enum class Counter { Issue, Float, Integer, Double, Special, Tensor, L1, L2, Memory, L1Hits, L2Hits, Occupancy };

constexpr auto enumNames(Counter /*tag*/) {
    using enum Counter;
    return EnumNames<Counter, 12>{{{Issue, "issue"},
                                   {Float, "fp32"},
                                   {Integer, "integer"},
                                   {Double, "fp64"},
                                   {Special, "special_functions"},
                                   {Tensor, "tensor"},
                                   {L1, "l1_shared"},
                                   {L2, "l2"},
                                   {Memory, "memory"},
                                   {L1Hits, "l1_hit_rate"},
                                   {L2Hits, "l2_hit_rate"},
                                   {Occupancy, "achieved_occupancy"}}};
}

struct CounterRequest {
    std::size_t step = 0; ///< Its first launch is counted.
    L2State l2 = L2State::Warm;
};
KP_MEMBERS(CounterRequest, step, l2)

struct CounterValue {
    Counter counter = Counter::Issue;
    double share = 0;
};
KP_MEMBERS(CounterValue, counter, share)

/// How often a warp was found at one instruction in one state.
struct StallSamples {
    std::string symbol;       ///< Of the function.
    std::uint64_t offset = 0; ///< In its code.
    std::string reason;       ///< As the GPU names it: "long_scoreboard".
    std::uint64_t count = 0;
};
KP_MEMBERS(StallSamples, symbol, offset, reason, count)

/// What a GPU's hardware says of one launch.
struct CounterReadings {
    std::vector<CounterValue> values; ///< Without those that this GPU lacks.
    std::vector<StallSamples> stalls;
    std::string stallProblem; ///< Why there are none.
};
KP_MEMBERS(CounterReadings, values, stalls, stallProblem)

} // namespace kp
