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
    std::optional<std::size_t> rowParameter; ///< The n of `a[i * n + j]`.
    std::uint32_t rowLength = 0;             ///< The 1024 of `a[y * 1024 + x]`; 0 when unknown.
};
KP_MEMBERS(IndexPattern, blockSpans, rows, boundStep, bytesPerIndex, rowParameter, rowLength)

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
    std::uint32_t smallestSharedArray = 0;         ///< In elements, among those of over a warp's size; 0 without one.
    IndexPattern indexing;
    TexelUse textures;
    TexelUse surfaces;
    bool ignoresData = false;                  ///< No address and no branch depends on a loaded or a floating value.
    std::vector<std::size_t> loopParameters;   ///< Those that bound a loop which is not spread over the grid.
    std::vector<std::size_t> loadedParameters; ///< Those that the address of a plain load is made from.

    std::vector<std::string> variableSymbols; ///< Of the module's variables that it uses.
};
KP_MEMBERS(KernelTraits, dimensions, usesDynamicShared, prints, syncsGrid, maxBlock, requiredBlock, requiredCluster,
           maxClusterBlocks, smallestSharedArray, indexing, textures, surfaces, ignoresData, loopParameters,
           loadedParameters, variableSymbols)

/// A value in host code, as a launch expression over the kernel's parameters, its template parameters, blockDim and
/// gridDim.
struct SiteFormula {
    std::string text;       ///< Empty where it cannot be read.
    bool isCertain = false; ///< Otherwise the program may replace it, as it may the default of an option.
};
KP_MEMBERS(SiteFormula, text, isCertain)

/// What the host code passes for one parameter.
struct SiteArgument {
    SiteFormula number; ///< 0 for a null pointer.
    // The rest is of a pointer.
    SiteFormula bytes;                 ///< Of its allocation.
    std::string offset;                ///< In elements from the start of that; empty for none.
    std::optional<std::size_t> sameAs; ///< An earlier parameter that points into that allocation.
    bool isFilled = true;              ///< The allocation may hold something else than zeros.
    bool isCleared = false;
};
KP_MEMBERS(SiteArgument, number, bytes, offset, sameAs, isFilled, isCleared)

/// How the source's own host code launches a kernel.
struct LaunchSite {
    std::string file;
    int line = 0;
    std::array<SiteFormula, 3> gridSides;
    std::array<SiteFormula, 3> blockSides;
    SiteFormula shared;
    std::vector<SiteArgument> arguments; ///< In the order of the parameters; there may be fewer.
    bool isBorrowed = false;             ///< From another instance of the template.
};
KP_MEMBERS(LaunchSite, file, line, gridSides, blockSides, shared, arguments, isBorrowed)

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
    std::vector<DeviceVariable> variables;       ///< The user's own in its module, whichever kernel uses them.
    std::vector<std::string> variablesSetByHost; ///< Without their namespaces.
    std::vector<std::string> templateParameters; ///< Their names.
    /// Where the name is too long to read: "gemm#2 <…Major::K…>", with what tells it from the other instances.
    /// CuTe's types are in its own notation.
    std::string shortName;

    const std::string& label() const { return shortName.empty() ? name : shortName; }
};
KP_MEMBERS(Kernel, name, symbol, instanceNames, parameters, resources, traits, site, variables, variablesSetByHost,
           templateParameters, shortName)

/// "saxpy(int n, const float* x)".
std::string signatureOf(const Kernel& kernel);

/// "fill" from "fill(float*, int)".
std::string_view withoutParameterList(std::string_view name);

} // namespace kp
