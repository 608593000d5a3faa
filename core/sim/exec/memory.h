#pragma once

#include "core/device/device.h"
#include "core/sim/exec/program.h"

#include <atomic>
#include <stop_token>

namespace kp::sim {

/// An array as a kernel can reach it: a buffer, a variable, a block's shared array, or a warp's local memory.
struct Region {
    std::string name;
    ptx::Space space = ptx::Space::Global; ///< Global, Constant, Shared or Local.
    std::uint32_t index = 0;               ///< Among the launch's regions, or among the block's shared arrays.
    std::uint8_t* data = nullptr;
    std::uint64_t bytes = 0;
    std::uint32_t elementBytes = 0; ///< 0 where only the accesses tell.
};

/// A buffer as a texture or a surface object shows it.
struct TexelView {
    const Region* region = nullptr;
    std::array<std::int64_t, 3> extent{1, 1, 1}; ///< x first.
    unsigned dimensions = 1;
    Scalar scalar = Scalar::F32;
    unsigned channels = 1;
    TextureOptions options;
};

/// All that the blocks of a run's launches share: parameters, variables and buffers.
class GlobalMemory {
public:
    /// Makes them afresh. Throws Error where they do not fit this machine, and for a stop.
    GlobalMemory(std::span<const ModuleVariable> variables, std::span<const BufferSpec> buffers,
                 const std::stop_token& stop);

    /// For going on with the same buffers: sets those variables whose values have been changed.
    void updateVariables(std::span<const BufferSpec> buffers, const std::stop_token& stop);

    /// Sets the parameters for a launch. Throws Error where the call does not fit the program.
    void bind(const Program& program, const KernelCall& call);
    BufferHolders& holders() { return m_holders; }

    std::span<const Region> regions() const { return m_regions; }
    /// Null for a number that is no handle of the launch's.
    const TexelView* texelsOf(std::uint64_t handle) const;
    void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) const;

    void noteWrite(const Region& region) {
        if (!m_isWritten[region.index].load(std::memory_order_relaxed))
            m_isWritten[region.index].store(true, std::memory_order_relaxed);
    }
    std::vector<bool> writtenBuffers() const;

private:
    Region& add(std::string name, ptx::Space space, std::uint64_t bytes);
    Region& regionOf(std::size_t buffer) { return m_regions[m_bufferRegions[m_holders[buffer]]]; }
    void fill(std::size_t buffer, const std::stop_token& stop);

    std::vector<BufferSpec> m_specs;
    std::vector<std::size_t> m_bufferRegions; ///< Where each buffer started.
    std::vector<Bytes> m_compiledValues;      ///< For each buffer that is a variable.
    BufferHolders m_holders;
    std::vector<TexelView> m_texels;
    std::vector<Region> m_regions;
    std::vector<ZeroedMemory> m_storage;
    std::vector<std::atomic<bool>> m_isWritten;
};

} // namespace kp::sim
