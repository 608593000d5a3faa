#include "core/predict/bound.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp {

std::optional<Diagnosis> diagnoseUnits(const UnitShares& shares) {
    constexpr double saturated = 0.7;
    constexpr std::array<const char*, UnitShares().size()> units{
        "The rate at which instructions are issued",
        "Arithmetic in single or half precision",
        "Integer arithmetic",
        "Double-precision arithmetic",
        "The unit for special functions and conversions",
        "The rate of the tensor cores",
        "The bandwidth of shared memory and L1",
        "The bandwidth of L2",
        "The bandwidth of device memory",
        "The rate at which blocks can start",
        "The constant cache, which serves one address at a time,"};
    if (std::ranges::max(shares) < saturated)
        return std::nullopt;
    // A unit that takes nearly every issue says more than that the schedulers are busy.
    auto busiest = static_cast<std::size_t>(std::max_element(shares.begin() + 1, shares.end()) - shares.begin());
    if (shares.at(busiest) <= 0.85 * shares.front())
        busiest = 0;
    // Whatever comes from the memory passes L2.
    if (const auto memory = static_cast<std::size_t>(Bound::Memory);
        static_cast<Bound>(busiest) == Bound::L2 && shares[memory] > 0.9 * shares.at(busiest))
        busiest = memory;
    // Likewise, shared memory feeds the tensor cores.
    if (const auto tensor = static_cast<std::size_t>(Bound::Tensor);
        static_cast<Bound>(busiest) == Bound::SharedMemory && shares[tensor] > 0.9 * shares.at(busiest))
        busiest = tensor;
    return Diagnosis{static_cast<Bound>(busiest),
                     fmt::format("{} bounds it, at {:.0f}% of its peak.", units.at(busiest),
                                 100 * std::min(shares.at(busiest), 1.0))};
}

Diagnosis diagnoseLatency(std::string_view awaited, const Parallelism& parallelism) {
    std::string cause = "Each has too little independent work to do meanwhile.";
    if (parallelism.blocks < parallelism.multiprocessors)
        cause = fmt::format("The grid has only {} for {} multiprocessors.", counted(parallelism.blocks, "block"),
                            parallelism.multiprocessors);
    else if (2 * parallelism.warps <= parallelism.mostWarps)
        cause = fmt::format("A multiprocessor has only {:.0f} of {} warps to choose from.", parallelism.warps,
                            parallelism.mostWarps);
    return {Bound::Latency, fmt::format("Latency bounds it: no unit is kept busy, and the warps mostly wait for {}. {}",
                                        awaited, cause)};
}

} // namespace kp
