#pragma once

#include "core/base/members.h"
#include "core/types/type.h"

#include <optional>

namespace kp {

struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    /// Saturates rather than wraps.
    std::uint64_t volume() const {
        return static_cast<std::uint64_t>(std::min<UInt128>(UInt128{x} * y * z, UINT64_MAX));
    }
    std::uint32_t operator[](std::size_t axis) const { return std::array{x, y, z}.at(axis); }
    bool operator==(const Dim3&) const = default;
};
KP_MEMBERS(Dim3, x, y, z)

/// "256", "16, 16" or "8, 8, 4".
std::string toString(const Dim3& size);

struct Parameter {
    std::string name; ///< "arg2" for an unnamed third parameter.
    Type type;
};
KP_MEMBERS(Parameter, name, type)

struct KernelResources {
    std::uint32_t registers = 0;
    std::uint32_t sharedBytes = 0; ///< Static, per block.
    std::uint32_t localBytes = 0;  ///< Per thread: local arrays, the stack and spills.
    std::uint32_t spillStoreBytes = 0;
    std::uint32_t spillLoadBytes = 0;
    std::uint32_t barriers = 0; ///< __syncthreads() takes one, and each named barrier another.

    bool operator==(const KernelResources&) const = default;
};
KP_MEMBERS(KernelResources, registers, sharedBytes, localBytes, spillStoreBytes, spillLoadBytes, barriers)

/// How far a block moves along one axis of the data: `count` places, or `count` times its own size.
struct BlockSpan {
    std::uint32_t count = 0; ///< 0 when unknown.
    bool isTimesBlockSize = false;
};
KP_MEMBERS(BlockSpan, count, isTimesBlockSize)

/// Whose index is multiplied by a size parameter, as in `a[i * n + j]`.
enum class RowOwner { None, Thread, Block };

constexpr auto enumNames(RowOwner /*tag*/) {
    return EnumNames<RowOwner, 3>{{{RowOwner::None, "none"}, {RowOwner::Thread, "thread"}, {RowOwner::Block, "block"}}};
}

/// What could be seen of how a kernel turns its thread's position into addresses. A hint, never a guarantee.
struct IndexPattern {
    std::array<BlockSpan, 3> blockSpans;
    RowOwner rows = RowOwner::None;
    std::uint32_t boundStep = 1; ///< The 4 of `if (4 * i < n)`.
    /// For each pointer parameter, how far neighbouring threads' accesses lie apart; 0 when unknown.
    std::vector<std::uint32_t> bytesPerIndex;
};
KP_MEMBERS(IndexPattern, blockSpans, rows, boundStep, bytesPerIndex)

/// How a kernel uses its textures, or its surfaces. Of several that differ, the one with the most dimensions counts.
struct TexelUse {
    int dimensions = 0; ///< 0 where it has none.
    std::string type = "float";
    bool isByIndex = false; ///< With tex1Dfetch.
    bool gathers = false;
};
KP_MEMBERS(TexelUse, dimensions, type, isByIndex, gathers)

/// What a kernel's code says about how it must be launched.
struct KernelTraits {
    int dimensions = 1; ///< The last of x, y and z whose thread or block index it reads.
    bool usesDynamicShared = false;
    bool prints = false;
    bool syncsGrid = false;
    std::optional<Dim3> maxBlock;      ///< From __launch_bounds__.
    std::optional<Dim3> requiredBlock; ///< From __block_size__.
    std::optional<Dim3> requiredCluster;
    std::optional<std::uint32_t> maxClusterBlocks; ///< From the third of the __launch_bounds__.
    std::uint32_t smallestSharedArray = 0; ///< In elements, among those of over a warp's size; 0 without one.
    IndexPattern indexing;
    TexelUse textures;
    TexelUse surfaces;
};
KP_MEMBERS(KernelTraits, dimensions, usesDynamicShared, prints, syncsGrid, maxBlock, requiredBlock, requiredCluster, maxClusterBlocks, smallestSharedArray, indexing, textures, surfaces)

/// What the host code passes for one parameter, as far as that is constant.
struct SiteArgument {
    std::string value;             ///< Of a scalar, as a number; empty when unknown.
    std::uint64_t bufferBytes = 0; ///< What was allocated for a pointer; 0 when unknown.
};
KP_MEMBERS(SiteArgument, value, bufferBytes)

/// How the source's own host code launches a kernel. Whatever is not constant there is left out.
struct LaunchSite {
    std::string file;
    int line = 0;
    std::optional<Dim3> grid;
    std::optional<Dim3> block;
    std::optional<std::uint64_t> sharedBytes;
    std::vector<SiteArgument> arguments; ///< In the order of the parameters; there may be fewer.
};
KP_MEMBERS(LaunchSite, file, line, grid, block, sharedBytes, arguments)

/// A __device__ or __constant__ variable.
struct DeviceVariable {
    std::string name; ///< "ns::weights".
    std::string symbol;
    Type type;
};
KP_MEMBERS(DeviceVariable, name, symbol, type)

struct Kernel {
    /// Unique in its build: "ns::scale<float, 4>", with the parameter types added where it is overloaded.
    std::string name;
    std::string symbol;
    std::vector<std::string> instanceNames; ///< The name expressions that gave this kernel.
    std::vector<Parameter> parameters;
    std::optional<KernelResources> resources; ///< A PTX build has none until the driver compiles it.
    KernelTraits traits;
    std::optional<LaunchSite> site;
    std::vector<DeviceVariable> variables; ///< The user's own in its module, whichever kernel uses them.
};
KP_MEMBERS(Kernel, name, symbol, instanceNames, parameters, resources, traits, site, variables)

/// "saxpy(int n, const float* x)".
std::string signatureOf(const Kernel& kernel);

/// "fill" from "fill(float*, int)".
std::string_view withoutParameterList(std::string_view name);

} // namespace kp
