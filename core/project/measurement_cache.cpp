#include "core/project/measurement_cache.h"

#include "core/base/log.h"

namespace kp {

namespace {

template <typename Action>
void tolerating(std::optional<History>& history, const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        log::warning("The history cannot be used: {}", error.what());
        history.reset();
    }
}

} // namespace

MeasurementCache::MeasurementCache(const Environment& environment) {
    tolerating(m_history, [&] { m_history.emplace(environment.historyFile); });
}

MeasurementCache::~MeasurementCache() {
    flush();
}

std::optional<Bytes> MeasurementCache::recall(const std::string& key) {
    const std::scoped_lock lock(m_mutex);
    std::optional<Bytes> body;
    if (m_history)
        tolerating(m_history, [&] { body = m_history->recall(key); });
    return body;
}

void MeasurementCache::remember(std::string key, Bytes body) {
    constexpr double longestDelayMilliseconds = 2000;
    const std::scoped_lock lock(m_mutex);
    m_unwritten.push_back({std::move(key), std::move(body)});
    if (m_sinceWriting.milliseconds() > longestDelayMilliseconds)
        flush();
}

void MeasurementCache::flush() {
    if (m_history && !m_unwritten.empty())
        tolerating(m_history, [&] { m_history->remember(m_unwritten); });
    m_unwritten.clear();
    m_sinceWriting = {};
}

} // namespace kp
