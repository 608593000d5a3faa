#pragma once

#include "core/base/members.h"
#include "core/data/buffer_spec.h"
#include "core/device/device_range.h"
#include "core/device/simulation.h"
#include "core/device/tensor_map.h"
#include "core/device/texture_options.h"
#include "core/types/target.h"

#include <variant>

namespace kp {

/// How the driver compiles a PTX build.
struct JitOptions {
    unsigned optimizationLevel = 4; ///< 0 to 4.
    unsigned maxRegisters = 0;      ///< 0 leaves it to the driver.
    bool isDebug = false;

    bool operator==(const JitOptions&) const = default;
};
KP_MEMBERS(JitOptions, optimizationLevel, maxRegisters, isDebug)

struct ModuleImage {
    std::string id; ///< Images with one id have the same contents.
    Target target;
    Bytes cubin; ///< Without one, the PTX is compiled on loading.
    std::string ptx;
    JitOptions jit;
};
KP_MEMBERS(ModuleImage, id, target, cubin, ptx, jit)

/// One kernel with its shape and the bytes of its parameters.
struct KernelLaunch {
    std::string symbol;
    KernelTraits traits;
    Dim3 grid;
    Dim3 block;
    std::optional<Dim3> cluster;
    std::uint32_t sharedBytes = 0;
    std::vector<Bytes> parameters;
};
KP_MEMBERS(KernelLaunch, symbol, traits, grid, block, cluster, sharedBytes, parameters)

struct AsPointer {
    std::int64_t offset = 0; ///< In bytes from the buffer's start.

    DeviceAddress from(DeviceAddress start) const { return start + static_cast<std::uint64_t>(offset); }
};
KP_MEMBERS(AsPointer, offset)

struct AsTensorMap {
    TensorMap map;           ///< Its address counts from the buffer's start.
    bool isInMemory = false; ///< The kernel takes a pointer to it.

    TensorMap on(DeviceAddress start) const;
};
KP_MEMBERS(AsTensorMap, map, isInMemory)

/// An argument that is made from a buffer, and so is known only once the device has made that. All others are scalars.
struct BufferArgument {
    std::size_t parameter = 0;
    std::uint64_t offset = 0; ///< In the parameter.
    std::size_t buffer = 0;
    /// What the kernel gets: an address in the buffer, the handle of a texture or a surface, or a tensor map.
    std::variant<AsPointer, TextureOptions, AsTensorMap> kind;

    /// Throws Error where the parameter has no room for it.
    void store(ByteView value, std::vector<Bytes>& parameters) const;
};
KP_MEMBERS(BufferArgument, parameter, offset, buffer, kind)

/// A launch on a plan's buffers, made once or several times in a row.
struct KernelCall {
    KernelLaunch launch;
    std::vector<BufferArgument> buffers;
    std::uint64_t repeats = 1;
    /// After each launch, each buffer of a list takes over the memory of the next, and the last that of the first.
    std::vector<std::vector<std::size_t>> swaps;
    std::size_t step = 0; ///< Which of the user's steps it belongs to.

    /// Null where that part of that parameter is a scalar or a null pointer.
    const BufferArgument* bufferAt(std::size_t parameter, std::uint64_t offset) const;
};
KP_MEMBERS(KernelCall, launch, buffers, repeats, swaps, step)

/// One run with every expression evaluated: calls that follow each other on the same buffers.
/// It refers to no file, so any machine can run it.
struct LaunchPlan {
    ModuleImage module;
    std::vector<BufferSpec> buffers;
    std::vector<KernelCall> calls; ///< Never empty.
    std::uint64_t cycles = 1;      ///< How often all the calls are gone through.
    /// Goes on from what the last run left, as a frame of an animation does, where that had the same buffers.
    bool continues = false;
    SimulationPlan simulation;

    const KernelLaunch& first() const { return calls.front().launch; }
    std::uint64_t launchCount() const;
    std::uint64_t bufferBytes() const;
    std::size_t stepCount() const { return calls.back().step + 1; }
    bool syncsGrid() const;
    /// Whether this can go on from a run of that.
    bool canContinue(const LaunchPlan& former) const;
};
KP_MEMBERS(LaunchPlan, module, buffers, calls, cycles, continues, simulation)

/// For each of a plan's buffers, which one's memory it has at present.
class BufferHolders {
public:
    explicit BufferHolders(std::size_t count = 0);

    /// Throws Error for a buffer that the plan does not have.
    std::size_t operator[](std::size_t buffer) const;
    void swapAfter(const KernelCall& call);

private:
    std::vector<std::size_t> m_holders;
};

/// Calls `launch(index of the call)` for each launch in turn, until that returns false, and swaps after each.
void forEachLaunch(const LaunchPlan& plan, BufferHolders& holders, const std::function<bool(std::size_t)>& launch);

} // namespace kp
