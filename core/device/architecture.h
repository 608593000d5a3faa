#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace kp {

/// What one multiprocessor (SM) of a compute capability holds. These are the facts that cuda_occupancy.h expects a
/// driver to give it.
struct Architecture {
    static constexpr std::uint32_t threadsPerWarp = 32;
    static constexpr std::uint32_t threadsPerBlock = 1024;
    static constexpr std::uint32_t registers = 65536;
    static constexpr std::uint32_t registersPerThread = 255;
    /// What a block may have until its kernel opts in to more.
    static constexpr std::uint32_t usualSharedBytesPerBlock = 48 * 1024;

    int capability = 0;
    std::string_view example; ///< A GPU that has it, or else its generation.
    std::uint32_t warps = 0;
    std::uint32_t sharedBytes = 0; ///< With the largest carve-out.
    std::uint32_t registersPerBlock = registers;
    /// Set only where the cuda_occupancy.h of a build may be too old to know it. That is then asked about the first
    /// of the generation, and its answer cut down to this.
    std::uint32_t blocks = 0;

    /// What the driver takes for itself in each block.
    std::uint32_t reservedSharedBytes() const { return capability >= 80 ? 1024 : 0; }
    /// Static and dynamic together, with the opt-in.
    std::uint32_t sharedBytesPerBlock() const {
        return capability >= 70 ? sharedBytes - reservedSharedBytes() : usualSharedBytesPerBlock;
    }
    bool hasClusters() const { return capability >= 90; }
    /// The largest block whose threads can each have this many registers.
    std::uint32_t mostThreadsWith(std::uint32_t registersOfThread) const;
};

/// Ascending.
std::span<const Architecture> knownArchitectures();

/// Null for one that is not known.
const Architecture* findArchitecture(int capability);
/// Throws Error, listing the known ones, for any other.
const Architecture& architectureOf(int capability);

} // namespace kp
