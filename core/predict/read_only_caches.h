#pragma once

#include "core/predict/memory_path.h"

/// A multiprocessor's caches for constants and for instructions. Their sizes and delays are the H100's, from its
/// probes.
namespace kp::predict {

/// Drops the line that came first.
class QueueCache {
public:
    explicit QueueCache(std::uint64_t lines) : m_capacity(lines) {}

    /// When the line is there. `fetch` gives that for one that is absent.
    template <typename Fetch>
    double readyAt(std::uint32_t line, const Fetch& fetch) {
        if (line >= m_lines.size())
            m_lines.resize(line + 1);
        if (m_lines[line].number == 0 || m_fetches - m_lines[line].number >= m_capacity)
            m_lines[line] = {++m_fetches, fetch()};
        return m_lines[line].readyAt;
    }

private:
    struct Line {
        std::uint64_t number = 0; ///< Of its fetch, from 1.
        double readyAt = 0;
    };

    std::uint64_t m_capacity;
    std::uint64_t m_fetches = 0;
    std::vector<Line> m_lines;
};

class ConstantCache {
public:
    /// Gives when the load's result is there. `hasScoreboard` unless it is a uniform one, which takes no port.
    double load(double now, bool hasScoreboard, const sass::Request& request, std::span<const sass::LineUse> lines);

    Server port;

private:
    QueueCache m_lines{32};
};

class InstructionCache {
public:
    explicit InstructionCache(std::size_t instructions);

    /// When an instruction that is wanted now can issue.
    double fetch(double now, std::uint32_t instruction) { return m_holdsAll ? now : fetchLine(now, instruction); }

private:
    double fetchLine(double now, std::uint32_t instruction);

    QueueCache m_first;
    QueueCache m_second;
    Server m_port;
    bool m_holdsAll;
};

} // namespace kp::predict
