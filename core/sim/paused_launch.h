#pragma once

#include "core/sim/simulator.h"

#include <future>
#include <semaphore>

namespace kp::sim {

/// A launch that stands still except during runUntil(), so that its registers and memory can be looked at. It runs on
/// one thread, and so takes the same steps as any other such run, wherever it stops.
class PausedLaunch {
public:
    /// A warp that is about to take a step. Its block and its registers are reached through it.
    struct Position {
        const Warp* warp = nullptr;
        const Instruction* step = nullptr;
    };
    using Condition = std::function<bool(const Position&)>;

    /// The device is this launch's until that has ended or is destroyed. There is no time-out.
    PausedLaunch(Simulator& device, ModuleId module, KernelLaunch launch, SimulationPlan simulation);
    PausedLaunch(const PausedLaunch&) = delete;
    PausedLaunch& operator=(const PausedLaunch&) = delete;
    ~PausedLaunch();

    /// Goes on to the next position for which `stopsAt` holds, or gives nothing once the launch has ended.
    std::optional<Position> runUntil(Condition stopsAt);
    /// Runs the rest. Call it once. Throws as Device::launch() does.
    RunResult finish();

private:
    class Watcher;

    Simulator& m_device;
    Condition m_stopsAt; ///< Null abandons the launch.
    std::optional<Position> m_position;
    bool m_hasEnded = false;
    // The launch's thread and the caller's take turns, so nothing else needs a lock.
    std::binary_semaphore m_mayRun{0};
    std::binary_semaphore m_hasStopped{0};
    std::future<RunResult> m_result;
};

} // namespace kp::sim
