#include "core/predict/read_only_caches.h"

namespace kp::predict {

namespace {

constexpr std::uint32_t instructionsInLine = 8;
constexpr std::uint64_t linesOfFirstLevel = 256;
constexpr std::uint64_t linesOfSecondLevel = 1024;

} // namespace

double ConstantCache::load(double now, bool hasScoreboard, const sass::Request& request,
                           std::span<const sass::LineUse> lines) {
    constexpr double cyclesOfAddress = 2;
    constexpr double latency = 28;
    constexpr double latencyOfReplay = 11;
    constexpr double latencyOfMiss = 74;
    constexpr std::uint32_t linesOfAllBanks = 1U << 13U;
    double done = now;
    for (const sass::LineUse& use : lines)
        done = std::max(done, m_lines.readyAt(use.line % linesOfAllBanks, [&] { return now + latencyOfMiss; }));
    if (!hasScoreboard)
        return done;
    const double replayed = now + latencyOfReplay * (request.wavefronts - 1);
    return std::max({done, replayed, port.serve(now, cyclesOfAddress * request.wavefronts)}) + latency;
}

InstructionCache::InstructionCache(std::size_t instructions)
    : m_first(linesOfFirstLevel), m_second(linesOfSecondLevel),
      m_holdsAll(instructions <= linesOfFirstLevel * instructionsInLine) {
    // The launch has run before.
    for (std::uint32_t line = 0; line * instructionsInLine < instructions && !m_holdsAll; ++line)
        m_second.readyAt(line, [] { return 0.0; });
}

double InstructionCache::fetchLine(double now, std::uint32_t instruction) {
    // Of a warp that runs straight on, and so has its lines fetched ahead.
    constexpr double cyclesFromSecondLevel = 11;
    constexpr double cyclesFromL2 = 38;
    constexpr double cyclesOfPort = 4;
    const std::uint32_t line = instruction / instructionsInLine;
    return std::max(now, m_first.readyAt(line, [&] {
        const double there = m_second.readyAt(line, [&] { return now + cyclesFromL2; });
        return std::max({there, now + cyclesFromSecondLevel, m_port.serve(now, cyclesOfPort)});
    }));
}

} // namespace kp::predict
