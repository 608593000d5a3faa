#pragma once

#include "core/gpu/buffer_set.h"
#include "core/gpu/gpu_launch.h"
#include "core/gpu/module_cache.h"
#include "core/gpu/texel_mirror.h"

#include <deque>
#include <map>

namespace kp {

/// A plan whose launches have passed the device's limits and have their buffers, so that it can run again and again.
class GpuJob {
public:
    /// Throws Error, naming the limit, for a launch that the device cannot take.
    GpuJob(LaunchPlan plan, std::shared_ptr<const LoadedModule> module, const DeviceInfo& device);

    /// Takes or makes the buffers, and sets the variables. With `former`, it goes on from what that one left.
    void attach(BufferSet& buffers, ServiceKernels& services, const std::stop_token& stop,
                const GpuJob* former = nullptr);

    /// Is given each launch to queue, with whatever it wants before and after.
    using Wrapper = std::function<void(GpuLaunch& launch, const KernelCall& call)>;

    /// Queues all the launches, on whatever the buffers hold.
    void enqueue(const Wrapper& wrap = [](GpuLaunch& launch, const KernelCall& /*call*/) { launch.enqueue(); });

    /// After the first run: notes what it changed, and tells `result` that and any write into a guard zone.
    void findWrites(ServiceKernels& services, RunResult& result);

    /// What must be restored, in this order, for the job to start afresh.
    std::span<const Snapshot* const> spoilt() const { return m_spoilt; }
    /// What it needs restored besides, after another job of the same module has run.
    std::vector<const Snapshot*> variables() const;

    void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) const;

    const LaunchPlan& plan() const { return m_plan; }
    const std::shared_ptr<const LoadedModule>& module() const { return m_module; }
    const KernelResources& resources() const { return m_launches.front().resources(); }

private:
    /// For a variable, or a buffer with pointers.
    std::shared_ptr<GpuBuffer> makeOwnBuffer(const BufferSpec& spec, ServiceKernels& services,
                                             const std::stop_token& stop) const;
    /// The step, the parameter and the offset, since the turns of a step may each have a call.
    using Place = std::array<std::uint64_t, 3>;
    static Place placeOf(const KernelCall& call, const BufferArgument& argument);
    Bytes valueOf(const AsTensorMap& argument, DeviceAddress buffer);

    LaunchPlan m_plan;
    int m_capability;
    std::shared_ptr<const LoadedModule> m_module;
    std::deque<GpuLaunch> m_launches; ///< For each call.
    std::vector<std::shared_ptr<const GpuBuffer>> m_buffers;
    Relocation m_relocation;
    std::map<Place, TexelMirror> m_mirrors;
    std::map<Bytes, DeviceMemory> m_storedMaps; ///< By their contents.
    BufferHolders m_startingHolders;
    BufferHolders m_holders;
    std::vector<const Snapshot*> m_spoilt;
};

} // namespace kp
