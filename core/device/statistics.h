#pragma once

#include "core/base/enum_names.h"

#include <span>
#include <string>
#include <vector>

namespace kp {

struct Statistics {
    double minimum = 0;
    double lowerQuartile = 0;
    double median = 0;
    double upperQuartile = 0;
    double maximum = 0;
    /// Half the width of the median's 95% confidence interval, which assumes no distribution.
    double medianUncertainty = 0;

    /// Half the interquartile range, as a fraction of the median: shown as "± 0.4%".
    double relativeSpread() const { return median > 0 ? (upperQuartile - lowerQuartile) / 2 / median : 0; }
};

/// `samples` must not be empty.
Statistics summarize(std::span<const double> samples);

/// How a kernel's time compares with a baseline's.
struct Speedup {
    enum class Verdict { Faster, Slower, TooClose };

    Verdict verdict = Verdict::TooClose;
    double ratio = 1; ///< The baseline's time over the kernel's.
    double low = 1;   ///< The ends of its 99% interval, which assumes no distribution.
    double high = 1;
    double medianUs = 0;
    double baselineMedianUs = 0;
    std::size_t rounds = 0;

    /// "1.31× faster", "1.05× slower" or "too close to call".
    std::string headline() const;
    /// "1.29× to 1.33×", the way round that the headline is.
    std::string interval() const;
};

constexpr auto enumNames(Speedup::Verdict /*tag*/) {
    using enum Speedup::Verdict;
    return EnumNames<Speedup::Verdict, 3>{{{Faster, "faster"}, {Slower, "slower"}, {TooClose, "too-close"}}};
}

/// From times that were taken in pairs. A difference counts only where its whole interval is beyond half a percent,
/// which the placement of code and data can cause alone, and beyond what the timer resolves.
Speedup judgeSpeedup(std::span<const double> roundsUs, std::span<const double> baselineRoundsUs);

struct Histogram {
    double start = 0;
    double binWidth = 0;
    std::vector<std::size_t> counts;
    std::size_t outliers = 0; ///< Samples so slow that including them would squeeze the rest into one bin.
};

/// At most `mostBins` bins, each a whole number of timer ticks wide, so that none is empty merely by rounding.
Histogram makeHistogram(std::span<const double> samples, std::size_t mostBins);

} // namespace kp
