#pragma once

#include "core/device/device.h"
#include "core/sim/decode/linked_module.h"
#include "core/sim/exec/observer.h"
#include "core/sim/exec/routine.h"

#include "core/sim/exec/device_runtime.h"
#include <deque>

namespace kp {

/// The Device that executes PTX on this machine's cores.
class Simulator : public Device, public HostMemoryAccess {
public:
    explicit Simulator(sim::VectorLevel level = sim::bestVectorLevel()) : m_level(level) {}
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;

    std::optional<DeviceAddress> allocate(const Allocation& allocation) override;
    void free(DeviceAddress allocation) override { m_memory.free(allocation); }
    void write(DeviceAddress target, ByteView bytes) override;
    void read(DeviceAddress source, std::span<std::uint8_t> target) override;
    ModuleId load(const ModuleImage& image) override;
    std::optional<DeviceRange> findVariable(ModuleId module, const std::string& symbol) override;
    TextureHandle createTexture(const TextureImage& image) override;
    void destroyTexture(TextureHandle texture) override;
    Bytes encodeTensorMap(const TensorMap& map) override;
    RunResult launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                     const RunControl& control) override;

    HostMemoryAccess* hostMemory() override { return this; }
    void attach(const std::string& name, DeviceAddress address, std::span<std::uint8_t> bytes) override {
        m_memory.attach(name, address, bytes);
    }
    void moveVariable(ModuleId module, const std::string& symbol, DeviceAddress address) override;

    // For a client in this process, which need not copy or parse anything twice.
    using Equipper = std::function<void(sim::Block&)>;
    /// Has `equip` add observers to the blocks of later launches; null for none. Any thread may call it.
    /// With `keepsRegisters` their kernels are not streamlined, so that each register keeps its name and its last
    /// value.
    void watchWith(Equipper equip, bool keepsRegisters = false) {
        m_equip = std::move(equip);
        m_keepsRegisters = keepsRegisters;
    }
    sim::GlobalMemory& memory() { return m_memory; }
    ModuleId load(std::shared_ptr<const ptx::Module> parsed);
    /// Another build of a module's source, which works on those of its variables that a kernel has named so far.
    ModuleId loadTwin(std::shared_ptr<const ptx::Module> parsed, ModuleId original);
    /// The decoded kernel, which lasts until the module is used with other options. Throws as launch() does for a
    /// launch that cannot start.
    const sim::Program& prepare(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation);
    /// For a kernel from prepare(), with all the launches that it makes. `secondsSpent` of the time-out have gone on
    /// earlier launches.
    RunResult run(ModuleId module, const sim::Program& program, const KernelLaunch& launch,
                  const SimulationPlan& simulation, const RunControl& control, double secondsSpent = 0);

private:
    struct Module {
        sim::LinkedModule linked;
        SimulationPlan decodedFor;
        bool isStreamlined = false;
        std::map<std::string, sim::Program> kernels;
    };

    Module& moduleOf(ModuleId module);
    /// Puts the work that the kernel queues at the front of `pending`.
    RunResult runGrid(const sim::Program& program, const KernelLaunch& launch, const SimulationPlan& simulation,
                      const RunControl& control, double secondsSpent, std::deque<sim::ChildWork>& pending);
    std::pair<const sim::Program*, KernelLaunch> prepareChild(ModuleId module, sim::ChildLaunch child,
                                                              const SimulationPlan& simulation);

    sim::VectorLevel m_level;
    Equipper m_equip;
    bool m_keepsRegisters = false;
    sim::GlobalMemory m_memory;
    std::deque<Module> m_modules;
    std::map<std::string, std::uint64_t> m_stepsPerWarp; ///< In the last launch of each kernel.
};

} // namespace kp
