#include "core/data/scale.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kp {

std::string shortNumber(double value) {
    if (value != std::round(value) || std::abs(value) >= 1e12)
        return fmt::format("{:.6g}", value);
    return (value < 0 ? "-" : "") + groupDigits(static_cast<std::uint64_t>(std::abs(value)));
}

double roundStep(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least)
            return factor * power;
    }
    return 10 * power;
}

Scale Scale::around(double low, double high, bool isLogarithmic) {
    if (isLogarithmic) {
        const double room = std::max(std::pow(high / low, 0.06), 1.1);
        return {low / room, high * room, true};
    }
    constexpr double farthest = 1e300; // Beyond it, the length of the scale would overflow.
    low = std::clamp(low, -farthest, farthest);
    high = std::clamp(high, -farthest, farthest);
    const double room =
        high > low ? std::max(0.06 * (high - low), 1e-14 * std::abs(high)) : std::max(std::abs(high) / 2, 1.0);
    return {low - room, high + room};
}

double Scale::placeOf(double value) const {
    return isLogarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double Scale::valueAt(double place) const {
    return isLogarithmic ? low * std::pow(high / low, place) : low + place * (high - low);
}

std::vector<double> Scale::ticksFor(int most) const {
    most = std::max(most, 2);
    std::vector<double> all = ticks;
    if (all.empty() && isLogarithmic && high / low > 8) {
        const bool hasRoomBetween = 3 * std::log10(high / low) <= most;
        for (auto decade = static_cast<int>(std::floor(std::log10(low))); decade <= std::log10(high); ++decade) {
            for (const double factor : hasRoomBetween ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0})
                all.push_back(factor * std::pow(10, decade));
        }
    } else if (all.empty() && high > low) {
        const double least = std::max((high - low) / most, isWhole ? 1 : 1e-300);
        const double step = isBinary ? std::exp2(std::ceil(std::log2(least))) : roundStep(least);
        for (int index = 0; index <= most; ++index)
            all.push_back((std::ceil(low / step) + index) * step + 0.0);
    }
    std::erase_if(all, [&](double tick) { return !(tick >= low && tick <= high); });
    const std::size_t stride = std::max<std::size_t>(1, (all.size() + most) / (most + 1));
    std::vector<double> kept;
    for (std::size_t index = 0; index < all.size(); index += stride)
        kept.push_back(all[index]);
    return kept;
}

} // namespace kp
