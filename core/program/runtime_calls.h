#pragma once

// What Kernelpad's code inside a user's program (resources/runtime) and the program's server say to each other. Each
// Request is followed by its call's struct and a tail of bytes, and is answered by one Reply and its payload. Both ends
// come from one build and run on one machine, so there is no version. The user's compiler reads this file as C++17.

#include <array>
#include <cstdint>

namespace kp::runtime {

inline constexpr int connectionDescriptor = 3;

/// One sparse file that both ends map holds all pinned and managed memory. Copies of other host memory pass through
/// its start.
inline constexpr std::uint64_t sharedMemoryBytes = 256ULL << 30U;
inline constexpr std::uint64_t stagingBytes = 2U << 20U;

/// Return addresses, as the executable's file has them, the innermost first. Thrust calls from 30 frames down.
using Callers = std::array<std::uint64_t, 48>;
using Shape = std::array<std::uint32_t, 3>;

enum class Call : std::uint32_t {
    Start,
    LoadModule,
    FindKernel,
    CountResidentBlocks,
    Launch,
    FindVariable,
    Allocate,
    Free,
    Reset,
    DescribePointer,
    CountFreeBytes,
    CheckCopy,
    Move,
    Fill,
    CreateTexture,
    DestroyTexture,
    EncodeTensorMap,
    MoveTensorMap,
    // These only tell, and come from a program on NVIDIA's runtime too.
    NoteWait,
    NoteFailure,
    NoteErrorRead,
    NoteCrash,
    NoteEarlyAccess,
    NoteEarlyTime,
    NoteElapsedTime,
    NoteWatching,
    NoteAllocation,
    NoteStep,
    NoteOrder,
    NoteBadTensorMap,
    Refuse,
};

struct Request {
    Call call;
    std::uint64_t payloadBytes;
    Callers callers;
};

struct Reply {
    std::int64_t error; ///< A cudaError_t.
    std::uint64_t value;
    std::uint64_t payloadBytes;
};

struct Range {
    std::uint64_t address;
    std::uint64_t bytes;
};

/// Gives DeviceFacts, and the shared file's descriptor.
struct Start {
    static constexpr Call call = Call::Start;
    std::uint64_t sharedAddress;
};

struct DeviceFacts {
    std::array<char, 256> name;
    std::uint64_t memoryBytes;
    int capability, multiprocessors, threadsPerMultiprocessor, blocksPerMultiprocessor;
    int sharedBytesPerMultiprocessor, mostSharedBytesPerBlock, reservedSharedBytes;
    int l2Bytes, clockKHz, memoryClockKHz, busBits;
    int reachesHostMemory;
    int wantsOrder; ///< NoteOrder.
    /// For predicted times. They are 0 where events are to give the time that has really passed.
    double memoryBytesPerUs, linkBytesPerUs;
};

/// The tail is a fatbin, followed by those that were linked to make it. Gives the module.
struct LoadModule {
    static constexpr Call call = Call::LoadModule;
};

/// The tail is the symbol. Gives the kernel, its KernelFacts, and the size of each parameter in 64 bits.
struct FindKernel {
    static constexpr Call call = Call::FindKernel;
    std::uint64_t module;
};

struct KernelFacts {
    int capability, registers, staticSharedBytes, localBytes, mostThreads;
    Shape requiredCluster;
};

struct CountResidentBlocks {
    static constexpr Call call = Call::CountResidentBlocks;
    std::uint64_t kernel, threads, sharedBytes;
};

/// The tail is the parameters. Gives Launched, the Ranges of shared memory that it wrote, and what it printed.
struct Launch {
    static constexpr Call call = Call::Launch;
    std::uint64_t kernel, sharedBytes, mostSharedBytes, heapBytes;
    Shape grid, block, cluster; ///< The cluster is all 0 where none is given.
    std::uint32_t isCooperative;
    std::uint32_t isTrial; ///< Only its limits are checked.
    std::uint32_t isTimed; ///< An event has been recorded, so its time may be asked for.
};

struct Launched {
    std::int64_t fault; ///< The cudaError_t that now sticks.
    std::uint64_t writtenRanges;
    double predictedUs; ///< 0 where there is no prediction.
};

/// The tail is the symbol. Gives its address.
struct FindVariable {
    static constexpr Call call = Call::FindVariable;
    std::uint64_t module;
    std::uint64_t managedAt; ///< Where it is to live from now on, or 0.
};

enum class MemoryKind : std::uint64_t { Pageable, Device, Pinned, Managed, Registered };

/// The tail may name it. Gives the address.
struct Allocate {
    static constexpr Call call = Call::Allocate;
    MemoryKind kind;
    Range range; ///< With an address only for registered memory, of which the server keeps a copy for kernels.
};

/// Gives how many bytes of shared memory that was.
struct Free {
    static constexpr Call call = Call::Free;
    MemoryKind kind; ///< Device stands for managed memory too.
    std::uint64_t address;
};

struct Reset {
    static constexpr Call call = Call::Reset;
};

/// Gives a MemoryKind.
struct DescribePointer {
    static constexpr Call call = Call::DescribePointer;
    std::uint64_t address;
};

struct CountFreeBytes {
    static constexpr Call call = Call::CountFreeBytes;
};

enum class CopyRole : std::uint32_t {
    Listed,
    Trial,    ///< Only checked.
    Internal, ///< Part of a library's call.
};

/// Gives CopyEnds.
struct CheckCopy {
    static constexpr Call call = Call::CheckCopy;
    Range target, source; ///< From the first to the last byte.
    std::uint64_t bytes;
    std::uint64_t targetHeapBytes, sourceHeapBytes; ///< What malloc gave at that address; 0 where not known.
    std::int32_t kind;                              ///< A cudaMemcpyKind.
    CopyRole role;
};

struct CopyEnds {
    MemoryKind target, source;
};

struct Rows {
    std::uint64_t address, pitch;
};

/// Neither end is pageable.
struct Move {
    static constexpr Call call = Call::Move;
    Rows target, source;
    std::uint64_t width, height;
};

/// Gives the target's MemoryKind.
struct Fill {
    static constexpr Call call = Call::Fill;
    Rows target;
    std::uint64_t width, height;
    std::uint32_t pattern; ///< Repeated along each row.
    CopyRole role;
};

/// Gives the handle.
struct CreateTexture {
    static constexpr Call call = Call::CreateTexture;
    Rows texels;
    std::array<std::uint64_t, 3> extent;
    std::uint64_t layers;
    std::uint32_t formatKind, bits, channels, dimensions; ///< The first is a cudaChannelFormatKind.
    Shape addressModes;                                   ///< Each a cudaTextureAddressMode.
    std::uint32_t isCubeMap, isSurface, isLinearMemory, isFiltered, isNormalized, readsFloats;
};

struct DestroyTexture {
    static constexpr Call call = Call::DestroyTexture;
    std::uint64_t texture;
};

/// The arguments of cuTensorMapEncodeTiled. Gives the map's bytes.
struct EncodeTensorMap {
    static constexpr Call call = Call::EncodeTensorMap;
    std::uint64_t address;
    std::array<std::uint64_t, 5> sizes, strides; ///< The first stride is 0.
    std::array<std::uint32_t, 5> box, steps;
    std::uint32_t type, rank, interleave, swizzle, promotion, fill;
};

/// The tail is a map's bytes. Gives those of the same map at that address.
struct MoveTensorMap {
    static constexpr Call call = Call::MoveTensorMap;
    std::uint64_t address;
};

/// NVIDIA's driver has refused it.
struct NoteBadTensorMap {
    static constexpr Call call = Call::NoteBadTensorMap;
    EncodeTensorMap map;
};

/// The host has shown what kernels printed.
struct NoteWait {
    static constexpr Call call = Call::NoteWait;
};

/// The tail is the function's name, the error's, and any explanation, each ended by a line end.
struct NoteFailure {
    static constexpr Call call = Call::NoteFailure;
    std::int32_t error;
    std::uint32_t isLaunch; ///< With <<<...>>>, which gives no result.
};

/// The program has asked for the last error, and so has not ignored it.
struct NoteErrorRead {
    static constexpr Call call = Call::NoteErrorRead;
};

/// The first caller is one past the instruction that failed.
struct NoteCrash {
    static constexpr Call call = Call::NoteCrash;
    std::uint64_t signal;
    std::uint64_t address;
    /// An x86 does not say which address it was where that is above all of the host's. Else all 0.
    std::array<std::uint64_t, 16> registers;
};

/// What a launch or a copy does with a piece of memory.
enum class Use : std::uint64_t { Read, Written };

/// The host has touched what a launch or a copy writes, or changed what it reads, without having waited for that.
struct NoteEarlyAccess {
    static constexpr Call call = Call::NoteEarlyAccess;
    std::uint64_t address;
    Use use;
    Callers work;
};

/// The host has asked for the time of an event that it has not waited for.
struct NoteEarlyTime {
    static constexpr Call call = Call::NoteEarlyTime;
};

/// The host has been given a predicted time between two events.
struct NoteElapsedTime {
    static constexpr Call call = Call::NoteElapsedTime;
    std::uint32_t isInPartSimulated; ///< Some of the work has no prediction, and counts for as long as it really took.
};

/// CUPTI watches the program.
struct NoteWatching {
    static constexpr Call call = Call::NoteWatching;
};

/// Of NVIDIA's runtime. No bytes stands for a free.
struct NoteAllocation {
    static constexpr Call call = Call::NoteAllocation;
    Range range;
};

enum class StepKind : std::uint32_t { Launch, HostToDevice, DeviceToHost, DeviceToDevice, Fill };

/// What a GPU has done. The tail is a kernel's symbol.
struct NoteStep {
    static constexpr Call call = Call::NoteStep;
    std::uint64_t startNs, endNs;
    std::uint64_t bytes; ///< Of a launch, its dynamic shared memory.
    Shape grid, block;
    StepKind kind;
};

/// A piece of a stream's work.
struct StreamPosition {
    std::uint64_t stream;
    std::uint64_t position; ///< From 1. 0 for work that the host waits for at once.
};

/// Of the launch, the copy or the fill that comes next. The tail is the last StreamPosition of each stream that is sure
/// to have ended before it starts.
struct NoteOrder {
    static constexpr Call call = Call::NoteOrder;
    StreamPosition own;
};

/// Ends the run. The tail says what the program needs and cannot have.
struct Refuse {
    static constexpr Call call = Call::Refuse;
};

} // namespace kp::runtime
