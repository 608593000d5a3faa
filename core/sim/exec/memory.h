#pragma once

#include "core/device/device.h"
#include "core/sim/exec/program.h"
#include "core/sim/exec/written_bytes.h"

#include <atomic>
#include <deque>
#include <stop_token>

namespace kp::sim {

class Block;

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
    bool isOnHeap = false;                              ///< A kernel allocated it.
    DeviceAddress hostAddress = 0;                      ///< Of attached memory.
    Block* owner = nullptr;                             ///< Of a shared array.
    mutable bool isWritten = false;                     ///< By a kernel, through noteWrite().
    mutable std::shared_ptr<WrittenBytes> writtenBytes; ///< Null unless a check is to follow them.

    /// Of its first byte, as a kernel sees it. It is for global and constant memory.
    DeviceAddress address() const;
};

/// Memory as a texture or a surface object shows it.
struct TexelView : TextureImage {
    std::uint32_t region = 0;
    std::uint8_t* data = nullptr; ///< Of its first texel; null once the region has been freed.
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
    /// As HostMemoryAccess::attach().
    void attach(const std::string& name, DeviceAddress address, std::span<std::uint8_t> bytes);
    /// The attached region that an address of the host's is in or just outside, or null.
    const Region* attachedNear(DeviceAddress address) const;

    /// For a kernel, which must then be running on one thread, since they move the regions. The first gives 0 once the
    /// heap would pass `heapBytes`, and the second false for an address that the first did not give.
    DeviceAddress allocateOnHeap(const Allocation& allocation, std::uint64_t heapBytes);
    bool freeOnHeap(DeviceAddress allocation);
    /// The race check tells allocations apart by their regions, so none may be reused while it watches.
    void allowReuse(bool isAllowed) { m_mayReuseRegions = isAllowed; }

    /// These three throw Error where no allocation starts at the address, or holds all those bytes.
    void free(DeviceAddress allocation);
    Region& regionAt(DeviceAddress allocation);
    std::span<std::uint8_t> bytesAt(DeviceAddress address, std::uint64_t count);
    /// The same, for a copy or a fill that is about to set them all.
    std::span<std::uint8_t> bytesToWrite(DeviceAddress address, std::uint64_t count);
    /// With the address of its first byte. Throws Error where there is none.
    std::pair<Region*, DeviceAddress> regionAround(DeviceAddress address);

    /// Has checks note which bytes of the allocation are written from now on.
    void followWrites(DeviceAddress allocation, bool startsUndefined);
    /// The allocations that kernels have written since the last call.
    std::vector<DeviceAddress> takeWritten();

    /// Sets the parameters for a launch. Throws Error where they do not fit the program.
    void bind(const Program& program, std::span<const Bytes> parameters);
    /// Throws Error where the texels do not lie in one allocation.
    TextureHandle addTexture(const TextureImage& image);
    void dropTexture(TextureHandle texture);
    /// Handles then start again from the first.
    void dropTextures() { m_texels.clear(); }

    std::span<const Region> regions() const { return m_regions; }
    /// Null for a number that is no handle.
    const TexelView* texelsOf(TextureHandle handle) const;

    static void noteWrite(const Region& region) {
        if (const std::atomic_ref isWritten(region.isWritten); !isWritten.load(std::memory_order_relaxed))
            isWritten.store(true, std::memory_order_relaxed);
    }

private:
    void setStorage(std::size_t region, std::uint64_t bytes);

    Region& newRegion();

    std::vector<std::optional<TexelView>> m_texels;
    std::map<DeviceAddress, std::uint32_t>
        m_attached; ///< A freed one stays until its addresses or its region are reused.
    bool m_mayReuseRegions = true;
    std::uint64_t m_heapBytesInUse = 0;
    std::vector<Region> m_regions;
    std::vector<ZeroedMemory> m_storage;
    std::deque<std::size_t> m_freed; ///< The oldest first.
    std::uint64_t m_bytesInUse = 0;
};

} // namespace kp::sim
