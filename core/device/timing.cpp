#include "core/device/timing.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace kp {

std::string describeMethod(const Timing& timing) {
    constexpr std::array<std::string_view, 4> endings{
        "until the median was stable", "until time ran out, before the median was stable",
        "up to the sample limit, before the median was stable", "only until it was clearly slower than another"};
    std::string text =
        fmt::format("{}, with {} L2 at {:.0f} MHz, sampled {}.",
                    timing.method == TimingMethod::Cupti ? "The kernel's own duration from CUPTI"
                                                         : "Events behind a held stream, which add a few µs",
                    nameOf(timing.l2), timing.clockMHz, endings.at(static_cast<std::size_t>(timing.stopReason)));
    if (timing.throttledSamples > 0)
        text += fmt::format(" Dropped {} taken while throttled.", counted(timing.throttledSamples, "sample"));
    if (!timing.fallbackReason.empty())
        text += " CUPTI could not be used: " + timing.fallbackReason;
    return text;
}

} // namespace kp
