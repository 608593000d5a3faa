#undef slots // Qt Test makes it a macro, and it is a name in the simulator.

#include "core/sim/exec/block.h"
#include "core/sim/paused_launch.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class PausingTest : public QObject {
    Q_OBJECT

    using Position = sim::PausedLaunch::Position;

    RunRig m_rig{"cpu"};

    /// A kernel whose one parameter points to 64 zeros.
    struct Loaded {
        explicit Loaded(const LaunchPlan& plan)
            : values(device.allocate({"x", 64 * sizeof(int)}).value()),
              launch(device, device.load(plan.module), withValues(plan.first()), plan.simulation) {}

        KernelLaunch withValues(KernelLaunch bare) const {
            storeRaw(bare.parameters.front().data(), values);
            return bare;
        }

        int valueAt(std::size_t index) {
            return loadRaw<int>(device.memory().bytesAt(values + index * sizeof(int), sizeof(int)).data());
        }

        Simulator device;
        DeviceAddress values;
        sim::PausedLaunch launch;
    };

    static const std::string& opcodeAt(const Position& position) {
        return position.warp->block->program().opcodes.at(position.step->opcode);
    }

private Q_SLOTS:
    void stopsBeforeAStepWithItsRegistersInView() {
        Loaded kernel(
            m_rig.plan("__global__ void k(int* x) { x[blockIdx.x] = 40 + blockIdx.x; }", {.grid = "3", .block = "1"})
                .plan);
        const auto isStore = [](const Position& position) { return opcodeAt(position) == "st.global.u32"; };
        kernel.launch.runUntil(isStore);
        const Position second = kernel.launch.runUntil(isStore).value();
        QVERIFY(kernel.valueAt(0) == 40 && kernel.valueAt(1) == 0);
        const auto holdsValue = [&](const auto& named) {
            return named.first.starts_with("%r") && !named.second.isWide &&
                   second.warp->registers.template read<int>(named.second)[0] == 41;
        };
        QVERIFY(std::ranges::any_of(second.warp->block->program().functions.front().registers, holdsValue));
        QVERIFY(kernel.launch.finish().isCompleted);
        QCOMPARE(kernel.valueAt(2), 42);
    }

    void canBeAbandonedAnywhere() {
        const LaunchPlan plan =
            m_rig.plan("__global__ void k(volatile int* x) { for (;;) x[0] = x[0] + 1; }", {.grid = "1", .block = "1"})
                .plan;
        { const Loaded neverStarted(plan); }
        Loaded kernel(plan);
        QVERIFY(kernel.launch.runUntil([&](const Position& /*position*/) { return kernel.valueAt(0) == 1000; }));
    }

    /// Each block waits for the next, so the order hangs on when the scheduler starts more.
    void takesTheSameStepsWhereverItStops() {
        const LaunchPlan plan = m_rig
                                    .plan(R"(__global__ void k(volatile int* x) {
            while (blockIdx.x < 7 && x[blockIdx.x + 1] == 0) {}
            x[blockIdx.x] = 1;
        })",
                                          {.grid = "8", .block = "64"})
                                    .plan;
        const auto trace = [&](std::uint64_t stopsEvery) {
            Loaded kernel(plan);
            std::uint64_t hash = 0;
            std::uint64_t steps = 0;
            while (kernel.launch.runUntil([&](const Position& at) {
                hash = (hash * 31 + at.warp->block->number()) * 31 + at.warp->index * 1000 + at.step->opcode;
                return ++steps % stopsEvery == 0;
            }))
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            return std::tuple(hash, steps, kernel.valueAt(0));
        };
        const auto unbroken = trace(UINT64_MAX);
        QCOMPARE(std::get<2>(unbroken), 1);
        QVERIFY(trace(9'973) == unbroken);
    }

    void aClustersBlocksAreInFlightTogether() {
        Loaded kernel(m_rig
                          .plan("__global__ void k(int* x) { __syncthreads(); x[threadIdx.x] = 1; }",
                                {.grid = "4, 2", .block = "64", .cluster = "1, 2"})
                          .plan);
        std::string order;
        std::set<const sim::Block*> blocks;
        kernel.launch.runUntil([&](const Position& at) {
            const sim::Block& block = *at.warp->block;
            blocks.insert(&block);
            const Dim3 index = block.launch().indexOf(block.number());
            if (const std::string name = fmt::format("{}{} ", index.x, index.y); !contains(order, name))
                order += name;
            return false;
        });
        QCOMPARE(order, "00 01 10 11 20 21 30 31 ");
        QCOMPARE(blocks.size(), 2U);
    }
};

KP_TEST(PausingTest)

} // namespace kp::test

#include "pausing_test.moc"

#include <set>

#include <thread>
