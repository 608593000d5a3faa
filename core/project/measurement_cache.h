#pragma once

#include "core/base/units.h"
#include "core/project/history.h"
#include "core/worker/environment.h"

#include <mutex>

namespace kp {

/// The history's memos, for any thread. Where the history cannot be used, nothing is remembered and nothing fails.
class MeasurementCache {
public:
    explicit MeasurementCache(const Environment& environment);
    MeasurementCache(const MeasurementCache&) = delete;
    MeasurementCache& operator=(const MeasurementCache&) = delete;
    ~MeasurementCache();

    std::optional<Bytes> recall(const std::string& key);
    /// It reaches the disk with others, since each write waits for that.
    void remember(std::string key, Bytes body);

private:
    void flush();

    std::mutex m_mutex;
    std::optional<History> m_history;
    std::vector<Memo> m_unwritten;
    Stopwatch m_sinceWriting;
};

} // namespace kp
