#pragma once

#include "core/device/plan_runner.h"
#include "core/device/relocation.h"
#include "core/sim/simulator.h"

namespace kp::sim {

/// A plan's module and buffers on a simulator of their own, so that they get the same addresses in every run.
class SimulatedPlan {
public:
    /// Throws Error for a launch that the simulator cannot take, for buffers that do not fit, and for a stop.
    SimulatedPlan(std::shared_ptr<const ptx::Module> module, const LaunchPlan& plan, VectorLevel level,
                  const std::stop_token& stop);

    const LaunchPlan& plan() const { return m_plan; }
    /// Takes a plan that can continue this one, and sets those variables whose values it changes.
    void continueWith(const LaunchPlan& plan, const std::stop_token& stop);
    /// Runs the launches in turn, up to the first that does not complete. They share the plan's time-out.
    RunResult run(const RunControl& control);
    void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target);

    // For a client that makes the launches itself.

    Simulator& device() { return m_device; }
    ModuleId module() const { return m_module; }
    /// With the buffers where the swaps so far have put them.
    KernelLaunch withBuffers(const KernelCall& call);
    void swapAfter(const KernelCall& call) { m_holders.swapAfter(call); }
    DeviceAddress addressOf(std::size_t buffer) const { return addressOf(buffer, m_holders); }
    DeviceAddress addressOf(std::size_t buffer, const BufferHolders& holders) const {
        return m_addresses[holders[buffer]];
    }
    /// Gives the buffers their first places and contents again.
    void rewind(const std::stop_token& stop);

private:
    void prepareKernels();
    void makeBuffers(const std::stop_token& stop);
    void fill(std::size_t buffer, const std::stop_token& stop);
    Bytes valueOf(const AsTensorMap& argument, DeviceAddress buffer);

    std::vector<UnwrittenPart> unwrittenParts();

    Simulator m_device;
    ModuleId m_module;
    LaunchPlan m_plan;
    std::vector<const Program*> m_kernels;  ///< For each call.
    std::vector<DeviceAddress> m_addresses; ///< Where each buffer started.
    std::vector<Bytes> m_compiledValues;    ///< For each buffer that is a variable, up to its last that is not zero.
    BufferHolders m_holders;
    Relocation m_relocation;
    std::map<Bytes, DeviceAddress> m_storedMaps; ///< By their contents.
};

} // namespace kp::sim
