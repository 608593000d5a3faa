#pragma once

#include "core/base/error.h"
#include "core/base/this_process.h"

#include <algorithm>
#include <future>
#include <vector>

namespace kp {

/// Calls `work(begin, end)` on parts of [0, count), one for each core but none smaller than `grain`, and waits.
/// Throws what the earliest part that failed threw.
template <typename Work>
void inParallel(std::uint64_t count, std::uint64_t grain, const Work& work) {
    const std::uint64_t parts = std::clamp<std::uint64_t>(count / std::max<std::uint64_t>(grain, 1), 1, usableCores());
    std::vector<std::future<void>> helpers;
    helpers.reserve(parts);
    for (std::uint64_t part = 1; part < parts; ++part)
        helpers.push_back(std::async(std::launch::async, work, count * part / parts, count * (part + 1) / parts));
    work(std::uint64_t{0}, count / parts);
    for (std::future<void>& helper : helpers)
        helper.get();
}

/// Calls `work(first, count)` on runs of items that are short enough to hold in memory and to keep a stop prompt.
template <typename Work>
void forEachBatch(std::uint64_t count, std::uint64_t itemBytes, const std::stop_token& stop, const Work& work) {
    constexpr std::uint64_t batchBytes = 8U << 20U;
    const std::uint64_t batch = std::max<std::uint64_t>(1, batchBytes / itemBytes);
    for (std::uint64_t first = 0; first < count; first += batch) {
        throwIfStopped(stop);
        work(first, std::min(batch, count - first));
    }
}

} // namespace kp
