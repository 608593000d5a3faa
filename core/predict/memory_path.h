#pragma once

#include "core/predict/memory_traffic.h"

#include <random>
#include <unordered_map>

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
    /// Takes cycles of the banks without holding up the accesses that follow, as they share them piece by piece.
    double useBanks(double now, double cycles);

    /// When its queue has room again.
    double acceptsAt() const;
    /// When all writes have arrived.
    double drainedAt() const {
        return std::max({banks.freeAt, writePort.freeAt, l2.freeAt, l2Writes.freeAt, memory.freeAt});
    }

    Server banks;
    Server sharedStream; ///< What the asynchronous units take of the banks.
    Server readPort;
    Server writePort;
    Server l2;
    Server l2Writes; ///< Their way there is narrower than L2 itself.
    Server memory;

private:
    struct CachedLine {
        std::uint64_t tag = UINT64_MAX;
        std::uint64_t lastUse = 0;
        double readyAt = 0;
        std::uint8_t sectors = 0;
    };

    /// A line that this multiprocessor has had from L2, or has put there.
    struct KeptLine {
        double intake = 0;        ///< m_intake at its last use.
        std::uint8_t sectors = 0; ///< Those that L2 still has.
        std::uint8_t lost = 0;    ///< Those that it had.
        bool isDirty = false;
        bool wasWrittenBack = false;
    };

    /// One line of a request.
    struct LineAccess {
        double start = 0;
        const sass::LineUse& use;
        std::uint64_t tag = 0;
        const MissRate& rate;
        bool misses = false; ///< In L2, where its block has not used it yet.
        bool isCommon = false;
        bool isLocal = false;
        bool isBulk = false;
        double l2Share = 1; ///< Of what a plain load of it costs L2.
    };

    CachedLine& lineFor(std::uint64_t tag);
    KeptLine& keptLineFor(const LineAccess& access);
    double load(const LineAccess& access, CachedLine& cached);
    double store(const LineAccess& access, bool isAtomic);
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
    std::unordered_map<std::uint64_t, KeptLine> m_kept;
    KeptLine m_common;   ///< Stands for every line that all blocks use, which they keep in L2 together.
    double m_intake = 0; ///< The bytes for which L2 has had to make room, as all multiprocessors do the same.
    double m_draw = 0;
    double m_writeCycles = 0;  ///< Of memory.busy.
    std::minstd_rand m_random; ///< With its default seed, so that a prediction is repeatable.
};

} // namespace kp::predict
