#include "core/cache/foreign/change_watch.h"

#include <thread>

namespace kp::foreign {
namespace {

constexpr std::size_t mostPerCall = 4'000;

/// File times advance in ticks, and a second change within one leaves no trace. After the tick, every change does.
void waitForTick(const NodeStatus& status) {
    constexpr std::chrono::milliseconds longestTick{10};
    const auto age = std::chrono::system_clock::now().time_since_epoch() - status.changedAt;
    if (age.count() >= 0 && age < longestTick)
        std::this_thread::sleep_for(longestTick - age);
}

std::uint64_t stampOf(const std::string& path) {
    return statusOf(path).value_or(NodeStatus{}).stamp;
}

} // namespace

ChangeWatch::Watched ChangeWatch::observe(const Folder& folder) {
    const NodeStatus status = folder.status();
    waitForTick(status);
    return {folder.path(), status.stamp};
}

ChangeWatch::Watched ChangeWatch::observe(std::string path) {
    const NodeStatus status = statusOf(path).value_or(NodeStatus{});
    waitForTick(status);
    return {std::move(path), status.stamp};
}

void ChangeWatch::add(Watched watched, Urgency urgency) {
    if (urgency == EveryTime && m_everyTime.size() < mostPerCall)
        return m_everyTime.push_back(std::move(watched));
    const std::string& path = watched.path;
    const auto ownStart = std::mismatch(path.begin(), path.end(), m_lastAdded.begin(), m_lastAdded.end()).first;
    m_inTurn.push_back({watched.stamp, static_cast<std::uint32_t>(ownStart - path.begin()),
                        static_cast<std::uint32_t>(path.end() - ownStart)});
    m_pathEnds.append(ownStart, path.end());
    m_lastAdded = std::move(watched.path);
}

const ChangeWatch::Watched& ChangeWatch::takeTurn() {
    if (m_turn.index == m_inTurn.size())
        m_turn = {};
    const Packed& next = m_inTurn[m_turn.index++];
    m_turn.watched.path.erase(next.sharedLetters).append(m_pathEnds, m_turn.letter, next.ownLetters);
    m_turn.watched.stamp = next.stamp;
    m_turn.letter += next.ownLetters;
    return m_turn.watched;
}

bool ChangeWatch::hasChanged() {
    const auto differs = [](const Watched& each) {
        return statusOf(each.path).value_or(NodeStatus{}).stamp != each.stamp;
    };
    m_hasChanged = m_hasChanged || std::any_of(m_everyTime.begin(), m_everyTime.end(), differs);
    for (std::size_t left = std::min(m_inTurn.size(), mostPerCall); left > 0 && !m_hasChanged; --left)
        m_hasChanged = differs(takeTurn());
    return m_hasChanged;
}

bool SourceWatch::isUnchanged(const Dependency& dependency, Mask& asked) {
    constexpr std::hash<std::string> shorten;
    const auto [source, isNew] = m_sources.try_emplace(dependency.path);
    if (isNew) {
        // The stamp comes first, so that a save in between is noticed later.
        source->second = {stampOf(dependency.path), shorten(SourceFiles().observe(dependency.path).hash),
                          Mask{1} << (shorten(dependency.path) % 64U)};
    }
    asked |= source->second.bit;
    return source->second.hash == shorten(dependency.hash);
}

SourceWatch::Mask SourceWatch::forgetChanged() {
    Mask changed = 0;
    std::erase_if(m_sources, [&](const auto& source) {
        const bool hasChanged = stampOf(source.first) != source.second.stamp;
        changed |= hasChanged ? source.second.bit : 0;
        return hasChanged;
    });
    return changed;
}

} // namespace kp::foreign
