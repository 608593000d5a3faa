#include "core/sim/checks/signals.h"

#include <algorithm>

namespace kp::sim {

namespace {

constexpr std::size_t longestLog = 1024;

/// A full log is halved, by dating every other release back to the one before it.
template <typename Release>
void append(std::vector<Release>& log, const Release& release) {
    if (!log.empty() && log.back().clocks == release.clocks)
        return;
    if (log.size() == longestLog) {
        for (std::size_t index = 0; index < longestLog / 2; ++index)
            log[index] = {log[2 * index + 1].clocks, log[2 * index].signal};
        log.resize(longestLog / 2);
    }
    log.push_back(release);
}

template <typename Release, typename IsTooEarly>
std::uint64_t firstSignalAfter(const std::vector<Release>& log, const IsTooEarly& isTooEarly) {
    const auto first = std::partition_point(log.begin(), log.end(), isTooEarly);
    return first != log.end() ? first->signal : UINT64_MAX;
}

} // namespace

bool Knowledge::hasHeard(Flag flag) const {
    return m_floor > 0 || std::ranges::count(entries(), flag, &Entry::flag) > 0;
}

void Knowledge::add(Entry entry) {
    const std::span used(m_entries.data(), m_count);
    if (entry.signal <= m_floor)
        return;
    if (const auto same = std::ranges::find(used, entry.flag, &Entry::flag); same != used.end()) {
        same->signal = std::max(same->signal, entry.signal);
    } else if (m_count < m_entries.size()) {
        m_entries[m_count++] = entry;
    } else {
        Entry& oldest = *std::ranges::min_element(used, {}, &Entry::signal);
        raiseFloor(std::min(oldest.signal, entry.signal));
        oldest = oldest.signal < entry.signal ? entry : oldest;
    }
}

void Knowledge::join(const Knowledge& other) {
    raiseFloor(other.m_floor);
    for (const Entry& entry : other.entries())
        add(entry);
}

void FlagTable::signal(Flag flag, std::uint64_t signal, const Knowledge& passedOn) {
    constexpr std::size_t mostFlags = 1U << 18U;
    if (m_flags.size() == mostFlags && !m_flags.contains(flag)) {
        m_lastUnlisted = std::max(m_lastUnlisted, signal);
        return;
    }
    Knowledge& known = m_flags[flag];
    known.join(passedOn);
    known.add({flag, signal});
}

void FlagTable::listen(Flag flag, Knowledge& listener) const {
    if (const auto known = m_flags.find(flag); known != m_flags.end())
        listener.join(known->second);
    else
        listener.raiseFloor(m_lastUnlisted);
}

void ReleaseLog::add(unsigned warp, const Lanes<std::uint32_t>& clocks, std::uint64_t signal) {
    append(m_byWarp[warp], {clocks, signal});
    m_lastRelease = signal;
}

void ReleaseLog::addForWholeBlock(std::uint32_t clock, std::uint64_t signal) {
    append(m_wholeBlock, {clock, signal});
    m_lastRelease = signal;
}

void ReleaseLog::noteSignal(Flag flag, std::uint64_t signal) {
    constexpr std::size_t mostFlags = 64;
    if (m_hasTooManySignals)
        return;
    std::vector<std::uint64_t>& signals = m_signals[flag];
    if (signals.empty() || signals.back() < m_lastRelease)
        signals.push_back(signal);
    m_hasTooManySignals = m_signals.size() > mostFlags || signals.size() > longestLog;
}

std::optional<std::uint64_t> ReleaseLog::releaseOf(const Touch& touch) const {
    std::uint64_t signal =
        firstSignalAfter(m_wholeBlock, [&](const auto& release) { return release.clocks <= touch.clock; });
    if (const auto log = m_byWarp.find(touch.thread() / warpLanes); log != m_byWarp.end())
        signal = std::min(signal, firstSignalAfter(log->second, [&](const auto& release) {
                              return release.clocks[touch.thread() % warpLanes] <= touch.clock;
                          }));
    return signal != UINT64_MAX ? std::optional(signal) : std::nullopt;
}

bool ReleaseLog::hasReached(std::uint64_t release, const Knowledge& knowledge) const {
    return release <= knowledge.floor() || std::ranges::any_of(knowledge.entries(), [&](const Knowledge::Entry& heard) {
               const auto given = m_signals.find(heard.flag);
               if (heard.signal < release || m_hasTooManySignals || given == m_signals.end())
                   return heard.signal >= release && m_hasTooManySignals;
               const auto first = std::ranges::lower_bound(given->second, release);
               return first != given->second.end() && *first <= heard.signal;
           });
}

} // namespace kp::sim
