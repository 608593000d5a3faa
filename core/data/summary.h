#pragma once

#include "core/base/members.h"
#include "core/data/value_source.h"

#include <stop_token>

namespace kp {

struct CellLane {
    std::uint64_t cell = 0;
    std::size_t lane = 0;
};
KP_MEMBERS(CellLane, cell, lane)

struct ValueSummary {
    std::uint64_t finite = 0;
    std::uint64_t nans = 0;
    std::uint64_t infinities = 0;
    double lowest = 0; ///< These three are of the finite values.
    double highest = 0;
    double mean = 0;
    std::optional<CellLane> firstNaN;
    std::optional<CellLane> firstInfinity;
    /// How many finite values lie in each of some equal bins. Integers get bins of a whole width.
    std::vector<std::uint64_t> bins;
    double binStart = 0;
    double binWidth = 0;
};
KP_MEMBERS(ValueSummary, finite, nans, infinities, lowest, highest, mean, firstNaN, firstInfinity, bins, binStart,
           binWidth)

/// Of all the layout's lanes together, with at most `mostBins` bins. Throws Error when asked to stop.
ValueSummary summarizeValues(ValueSource& source, std::size_t mostBins, const std::stop_token& stop);

} // namespace kp
