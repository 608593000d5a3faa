#include "core/data/summary.h"

#include "core/base/parallel.h"

#include <cmath>

namespace kp {
namespace {

/// Calls `use(first cell, lane, values)` on runs that stay in the processor's cache.
template <typename Use>
void forEachRun(ValueSource& source, const std::stop_token& stop, const Use& use) {
    constexpr std::uint64_t runCells = 4096;
    const PictureLayout& layout = source.layout();
    const std::uint64_t ahead = (1U << 20U) / layout.cellBytes;
    for (std::uint64_t first = 0; first < layout.cells; first += runCells) {
        throwIfStopped(stop);
        for (std::size_t lane = 0; lane < layout.lanes.size(); ++lane)
            use(first, lane, source.values(first, std::min(runCells, layout.cells - first), lane, ahead));
    }
}

void countInBins(ValueSource& source, std::size_t mostBins, ValueSummary& summary, const std::stop_token& stop) {
    const std::vector<Lane>& lanes = source.layout().lanes;
    const bool areWhole = std::ranges::none_of(lanes, isFloating, &Lane::scalar);
    const auto most = static_cast<double>(mostBins);
    const double perBin = summary.highest / most - summary.lowest / most; // The range itself may overflow.
    summary.binWidth = areWhole ? std::ceil(perBin + 1 / most) : (perBin > 0 ? perBin : 1);
    summary.binStart = areWhole || perBin == 0 ? summary.lowest - 0.5 : summary.lowest;
    const auto binOf = [&](double value) {
        const double place = value / summary.binWidth - summary.binStart / summary.binWidth;
        return static_cast<std::size_t>(std::clamp(place, 0.0, most - 1));
    };
    summary.bins.resize(binOf(summary.highest) + 1);
    forEachRun(source, stop, [&](std::uint64_t /*first*/, std::size_t /*lane*/, std::span<const double> values) {
        for (const double value : values) {
            if (std::isfinite(value))
                ++summary.bins[std::min(binOf(value), summary.bins.size() - 1)];
        }
    });
}

} // namespace

ValueSummary summarizeValues(ValueSource& source, std::size_t mostBins, const std::stop_token& stop) {
    ValueSummary summary;
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
    long double total = 0;
    forEachRun(source, stop, [&](std::uint64_t first, std::size_t lane, std::span<const double> values) {
        double sum = 0;
        double low = lowest;
        double high = highest;
        for (const double& value : values) {
            if (std::isfinite(value)) [[likely]] {
                low = std::min(low, value);
                high = std::max(high, value);
                sum += value;
                continue;
            }
            ++(std::isnan(value) ? summary.nans : summary.infinities);
            std::optional<CellLane>& earliest = std::isnan(value) ? summary.firstNaN : summary.firstInfinity;
            const std::uint64_t cell = first + static_cast<std::uint64_t>(&value - values.data());
            if (!earliest || cell < earliest->cell)
                earliest = {cell, lane};
        }
        lowest = low;
        highest = high;
        total += sum;
    });
    summary.finite = source.layout().cells * source.layout().lanes.size() - summary.nans - summary.infinities;
    if (summary.finite == 0)
        return summary;
    summary.lowest = lowest;
    summary.highest = highest;
    summary.mean = static_cast<double>(total / static_cast<long double>(summary.finite));
    if (mostBins > 0)
        countInBins(source, mostBins, summary, stop);
    return summary;
}

} // namespace kp
