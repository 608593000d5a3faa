#include "core/sim/paused_launch.h"

#include "core/base/error.h"

namespace kp::sim {

class PausedLaunch::Watcher : public Observer {
public:
    explicit Watcher(PausedLaunch& owner) : m_owner(owner) {}

    bool wantsSteps() const override { return true; }

    void onStep(const Warp& warp, const Instruction& step) override {
        if (m_owner.m_stopsAt && m_owner.m_stopsAt({&warp, &step})) {
            m_owner.m_position = {&warp, &step};
            m_owner.m_hasStopped.release();
            m_owner.m_mayRun.acquire();
        }
        if (!m_owner.m_stopsAt)
            throw cancelled();
    }

private:
    PausedLaunch& m_owner;
};

PausedLaunch::PausedLaunch(Simulator& device, ModuleId module, KernelLaunch launch, SimulationPlan simulation)
    : m_device(device) {
    simulation.options.threads = 1;
    simulation.timeoutSeconds = std::numeric_limits<double>::infinity();
    device.watchWith([this](const Block& /*block*/) { return std::make_unique<Watcher>(*this); });
    m_result =
        std::async(std::launch::async, [this, module, launch = std::move(launch), simulation = std::move(simulation)] {
            m_mayRun.acquire();
            std::packaged_task<RunResult()> work([&] { return m_device.launch(module, launch, simulation, {}); });
            work();
            m_hasEnded = true;
            m_hasStopped.release();
            return work.get_future().get();
        });
}

PausedLaunch::~PausedLaunch() {
    runUntil(nullptr);
    m_device.watchWith(nullptr);
}

std::optional<PausedLaunch::Position> PausedLaunch::runUntil(Condition stopsAt) {
    m_position.reset();
    if (!m_hasEnded) {
        m_stopsAt = std::move(stopsAt);
        m_mayRun.release();
        m_hasStopped.acquire();
    }
    return m_position;
}

RunResult PausedLaunch::finish() {
    runUntil([](const Position& /*position*/) { return false; });
    return m_result.get();
}

} // namespace kp::sim
