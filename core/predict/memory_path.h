#pragma once

#include "core/predict/memory_traffic.h"

#include <random>

namespace kp::predict {

/// Something that serves one request after the other.
struct Server {
    double freeAt = 0;
    double busy = 0;

    /// Gives when it is done.
    double serve(double arrival, double cycles) {
        busy += cycles;
        return freeAt = std::max(freeAt, arrival) + cycles;
    }
};

/// One multiprocessor's L1 and shared memory, and its share of L2 and of the memory.
class MemoryPath {
public:
    /// `sharers` multiprocessors are at work.
    MemoryPath(const GpuProfile& gpu, const MemoryTraffic& traffic, std::uint64_t l1Bytes, double sharers);

    struct Times {
        double taken = 0; ///< When its registers have been read.
        double done = 0;
    };
    /// `copy` tells a block from others that follow the same trace.
    Times access(double now, const StepCost& cost, const sass::Request& request, std::span<const sass::LineUse> lines,
                 std::uint32_t copy);
    Times shuffle(double now);

    /// When its queue has room again.
    double acceptsAt() const;
    /// When all writes have arrived.
    double drainedAt() const { return std::max({banks.freeAt, writePort.freeAt, l2.freeAt, memory.freeAt}); }

    Server banks;
    Server readPort;
    Server writePort;
    Server l2;
    Server memory;

private:
    struct CachedLine {
        std::uint64_t tag = UINT64_MAX;
        std::uint64_t lastUse = 0;
        double readyAt = 0;
        std::uint8_t sectors = 0;
    };

    CachedLine& lineFor(std::uint64_t tag);
    double load(double start, const sass::LineUse& use, CachedLine& cached, const MissRate& rate, bool misses);
    double store(double start, const StepCost& cost, const sass::LineUse& use, const MissRate& rate, bool misses);
    double l2LatencyOf(std::uint32_t line) const;
    double fromMemory(double start, double bytes, bool isWrite);
    bool drawMiss(const MissRate& rate);

    const GpuProfile& m_gpu;
    const MemoryTraffic& m_traffic;
    double m_sharers;
    double m_leastCycles; ///< Of any request.
    double m_wavefrontCycles;
    std::vector<CachedLine> m_l1;
    std::uint64_t m_uses = 0;
    double m_draw = 0;
    double m_writeCycles = 0;  ///< Of memory.busy.
    std::minstd_rand m_random; ///< With its default seed, so that a prediction is repeatable.
};

} // namespace kp::predict
