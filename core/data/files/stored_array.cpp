#include "core/data/files/stored_array.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace kp {

std::uint64_t StoredArray::recordCount() const {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

std::optional<std::size_t> findField(std::span<const std::string_view> names, std::string_view wanted) {
    if (wanted.empty())
        return std::nullopt;
    if (const auto exact = std::ranges::find(names, wanted); exact != names.end())
        return exact - names.begin();
    const std::string lower = toLower(wanted);
    if (std::ranges::count(names, lower, toLower) != 1)
        return std::nullopt;
    return std::ranges::find(names, lower, toLower) - names.begin();
}

ElementSource lazyRecords(std::uint64_t recordBytes, std::function<Bytes()> make) {
    struct State {
        std::mutex mutex;
        std::optional<Bytes> records;
    };
    return [recordBytes, make = std::move(make), state = std::make_shared<State>()](std::uint64_t first,
                                                                                    std::span<std::uint8_t> target) {
        const std::scoped_lock lock(state->mutex);
        if (!state->records)
            state->records = make();
        if (first * recordBytes + target.size() > state->records->size())
            throw badInput("It holds fewer values than its header says.");
        std::copy_n(state->records->data() + first * recordBytes, target.size(), target.data());
    };
}

} // namespace kp
