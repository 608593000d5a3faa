#include "core/data/tolerance.h"

#include "core/data/lane_values.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kp {
namespace {

/// A value or an error of this size is taken for rounding noise only where there is a sign that terms have cancelled.
constexpr double noticeable = 0.01;
/// What is this many times smaller than the typical value is small.
constexpr double smallRatio = 16;

/// Some of the magnitudes of the expected values, with no others between them.
struct Magnitudes {
    std::uint64_t count = 0;
    double lowest = std::numeric_limits<double>::infinity();
    double highest = 0;

    void add(const Magnitudes& other) {
        count += other.count;
        lowest = std::min(lowest, other.lowest);
        highest = std::max(highest, other.highest);
    }
    /// As a sentinel is, even one that a score was added to.
    bool isOneValue() const { return count > 1 && highest <= 1.01 * lowest; }
};

/// Of one lane's finite values.
struct Census {
    std::vector<Magnitudes> binades; ///< One for each power of two that has values, rising. Zeros are in none.
    std::uint64_t zeros = 0;
    bool areWhole = true;
    bool hasBothSigns = false;
    double highestFall = 0; ///< The largest magnitude after which a small one comes.
};

Census takeCensus(const BufferSpec& spec, const Lane& lane, ByteView expected) {
    constexpr unsigned fractionBits = 52;
    constexpr std::uint64_t blockElements = 1024;
    Census census{std::vector<Magnitudes>(2048)};
    std::array<double, blockElements> block{};
    double least = 0;
    double most = 0;
    const std::uint64_t elements = spec.elementCount();
    for (std::uint64_t first = 0; first < elements; first += blockElements) {
        const auto values = std::span(block).first(std::min(blockElements, elements - first));
        loadLane(&expected[first * spec.element.size], spec.element.size, lane, values);
        for (const double value : values) {
            if (!std::isfinite(value))
                continue;
            const double size = std::abs(value);
            least = std::min(least, value);
            most = std::max(most, value);
            if (const double peak = std::max(most, -least); census.highestFall < peak && size * smallRatio < peak)
                census.highestFall = peak;
            census.areWhole = census.areWhole && size == std::trunc(size);
            if (size == 0)
                ++census.zeros;
            else
                census.binades[std::bit_cast<std::uint64_t>(size) >> fractionBits].add({1, size, size});
        }
    }
    census.hasBothSigns = least < 0 && most > 0;
    std::erase_if(census.binades, [](const Magnitudes& each) { return each.count == 0; });
    return census;
}

struct Median {
    std::size_t binade = 0;
    double value = 0;
};

Median medianAmong(std::span<const Magnitudes> binades) {
    Magnitudes all;
    for (const Magnitudes& each : binades)
        all.add(each);
    std::uint64_t rank = (all.count - 1) / 2;
    std::size_t index = 0;
    for (; rank >= binades[index].count; ++index)
        rank -= binades[index].count;
    const auto [count, lowest, highest] = binades[index];
    const double share = rank == 0 ? 0 : static_cast<double>(rank) / static_cast<double>(count - 1);
    return {index, lowest + (highest - lowest) * share};
}

/// The values round one binade that no gap parts from it.
struct Cluster {
    std::size_t firstBinade = 0;
    Magnitudes values;
};

Cluster clusterAround(std::span<const Magnitudes> binades, std::size_t binade) {
    constexpr double gap = 4;
    Cluster cluster{binade, binades[binade]};
    while (cluster.firstBinade > 0 && binades[cluster.firstBinade - 1].highest * gap > cluster.values.lowest)
        cluster.values.add(binades[--cluster.firstBinade]);
    while (++binade < binades.size() && binades[binade].lowest < cluster.values.highest * gap)
        cluster.values.add(binades[binade]);
    return cluster;
}

/// How many binades lie below the median's and are of another kind: it is a sentinel, or an outlier beside them.
std::size_t binadesApart(std::span<const Magnitudes> binades, const Cluster& typical) {
    if (typical.values.isOneValue())
        return typical.firstBinade;
    constexpr double wideGap = 1000;
    for (std::size_t count = typical.firstBinade; count > 0; --count) {
        if (binades[count - 1].highest * wideGap <= binades[count].lowest)
            return medianAmong(binades.first(count)).value >= noticeable ? count : 0;
    }
    return 0;
}

/// Where terms cancel, the error is that of the terms and not of the result. So the absolute tolerance follows the
/// median of the values, except for those that are evidently no remainders of larger ones. Gives the lowest median.
double addBands(Allowance& allowance, const Census& census, int precision) {
    constexpr double largestOrdinary = 9000;
    constexpr double surelySentinel = 1e8;
    const double relative = allowance.relative;
    std::vector<ToleranceBand>& bands = allowance.bands;
    double residue = 0;
    double typical = 0;
    Cluster cluster;
    for (std::span binades(census.binades); !binades.empty();) {
        const Median median = medianAmong(binades);
        typical = median.value;
        cluster = clusterAround(binades, median.binade);
        binades = binades.first(binadesApart(binades, cluster));
        bands.push_back({binades.empty() ? 0 : 2 * binades.back().highest, std::max(relative * typical, residue)});
        // Among the ones of an identity matrix, the rest may be noise after all.
        if (const double noise = std::min(relative, std::ldexp(64, -precision)) * typical; typical < largestOrdinary)
            residue = std::max(residue, std::min(noise, noticeable));
    }
    if (bands.empty())
        return 0;
    const bool isMask =
        cluster.values.isOneValue() && (cluster.values.count * 16 >= census.zeros || typical >= surelySentinel);
    // Values that only grow, such as a prefix sum, are small at the start because their terms are.
    const double ofSmall = std::max(noticeable, relative * std::max(1.0, isMask ? 0 : census.highestFall));
    if ((isMask || !census.hasBothSigns) && ofSmall < bands.back().absolute) {
        bands.back().from = typical / smallRatio;
        bands.push_back({0, ofSmall});
    }
    return typical;
}

/// Room for a long sum taken in another order, which for the short types is a few steps of their precision.
double usualRelativeTolerance(Scalar scalar) {
    if (!isFloating(scalar) || scalar == Scalar::E8M0)
        return 0;
    if (isMinifloat(scalar)) // Nothing is summed in these, so one step is enough.
        return std::ldexp(2, -precisionOf(scalar));
    return std::array{4e-3, 3e-2, 1e-4, 1e-10}.at(static_cast<std::size_t>(scalar) -
                                                  static_cast<std::size_t>(Scalar::F16));
}

} // namespace

bool Allowance::accepts(double actual, double expected) const {
    const double error = std::abs(actual - expected);
    if (!std::isfinite(error))
        return actual == expected || (std::isnan(actual) && std::isnan(expected));
    const double size = std::abs(expected);
    if (error >= 0.5 && size < wholeBelow)
        return false;
    for (const ToleranceBand& band : bands) {
        if (size >= band.from)
            return error <= band.absolute + relative * size;
    }
    return error <= relative * size;
}

Allowance allowanceFor(const BufferSpec& spec, const Lane& lane, ByteView expected, const Tolerance& tolerance,
                       bool wasWritten) {
    Allowance allowance{tolerance.relative.value_or(usualRelativeTolerance(lane.scalar))};
    if (tolerance.absolute > 0)
        allowance.bands = {{0, *tolerance.absolute}};
    if (tolerance.absolute || allowance.relative == 0 || !isFloating(lane.scalar))
        return allowance;
    if (isMinifloat(lane.scalar) && tolerance.isDefault()) { // The steps of subnormals are all of one size.
        const double step = smallestAboveZero(lane.scalar);
        return {allowance.relative, {{step / allowance.relative, 0}, {0, step}}};
    }

    const int precision = precisionOf(lane.scalar);
    if (!wasWritten && tolerance.isDefault())
        allowance.relative = std::min(allowance.relative, std::ldexp(8, -precision));
    const Census census = takeCensus(spec, lane, expected);
    const double typical = addBands(allowance, census, precision);
    // In a large float, a sum of fractions is whole merely for want of digits.
    constexpr int spareBits = 3;
    if (tolerance.isDefault() && census.areWhole && typical < std::ldexp(1, precision - spareBits))
        allowance.wholeBelow = std::ldexp(1, precision - spareBits + 1);
    return allowance;
}

} // namespace kp
