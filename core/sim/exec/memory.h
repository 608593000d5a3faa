#pragma once

#include "core/device/device.h"
#include "core/sim/exec/program.h"

#include <atomic>
#include <deque>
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
    std::uint32_t sharedOffset = 0; ///< Of a shared array, in its block.
    bool isFreed = false;
    mutable bool isWritten = false; ///< By a kernel, through noteWrite().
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

/// The regions of global memory start with these.
enum FixedRegion : std::size_t { ParameterRegion, GridWorkspaceRegion, FirstAllocatedRegion };

/// All that blocks share: a launch's parameters, variables, allocations and textures.
class GlobalMemory {
public:
    GlobalMemory();

    /// The most that all allocations together may take of this machine.
    static std::uint64_t limitBytes();
    /// Zeroed memory, or nothing where that would pass the limit.
    std::optional<DeviceAddress> allocate(const Allocation& allocation, ptx::Space space = ptx::Space::Global);
    /// These three throw Error where no allocation starts at the address, or holds all those bytes.
    void free(DeviceAddress allocation);
    Region& regionAt(DeviceAddress allocation);
    std::span<std::uint8_t> bytesAt(DeviceAddress address, std::uint64_t count);

    /// Sets the parameters for a launch. Throws Error where they do not fit the program.
    void bind(const Program& program, std::span<const Bytes> parameters);
    /// The handle of a texture or a surface on an allocation. It lasts until dropTextures(), which must come before
    /// any further allocation.
    std::uint64_t addTexture(DeviceAddress allocation, const BufferSpec& layout, const TextureOptions& options);
    void dropTextures() { m_texels.clear(); }

    std::span<const Region> regions() const { return m_regions; }
    /// Null for a number that is no handle.
    const TexelView* texelsOf(std::uint64_t handle) const;

    static void noteWrite(const Region& region) {
        if (const std::atomic_ref isWritten(region.isWritten); !isWritten.load(std::memory_order_relaxed))
            isWritten.store(true, std::memory_order_relaxed);
    }

private:
    void setStorage(std::size_t region, std::uint64_t bytes);

    std::vector<TexelView> m_texels;
    std::vector<Region> m_regions;
    std::vector<ZeroedMemory> m_storage;
    std::deque<std::size_t> m_freed; ///< The oldest first.
    std::uint64_t m_bytesInUse = 0;
};

} // namespace kp::sim
