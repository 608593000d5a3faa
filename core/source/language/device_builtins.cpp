#include "core/source/language/builtin_table.h"

#include <fmt/format.h>

namespace kp::language {
namespace {

// clang-format off
void addVariablesAndQualifiers(BuiltinTable& table) {
    table.add(NameKind::Variable, {
        {"const uint3 threadIdx", "This thread's place in its block."},
        {"const uint3 blockIdx", "This block's place in the grid."},
        {"const dim3 blockDim", "How many threads a block has along each axis."},
        {"const dim3 gridDim", "How many blocks the grid has along each axis."},
        {"const int warpSize", "Threads in a warp: 32, though not a constant expression."}});
    table.add(NameKind::Qualifier, {
        {"__global__", "Makes a function a kernel, which the host launches."},
        {"__device__", "A function that runs on the GPU, or a variable in global memory."},
        {"__host__", "A function for the CPU. With __device__, it is compiled for both."},
        {"__shared__", "A variable on the chip, with one copy for each block."},
        {"__constant__", "A variable in the 64 KiB that kernels can only read."},
        {"__managed__", "A variable that both the host and the GPU can reach."},
        {"__restrict__", "Promises that no other pointer reaches the same data."},
        {"__forceinline__", "Has every call of the function inlined."},
        {"__noinline__", "Asks that the function stay a real call."},
        {"__grid_constant__", "A const kernel parameter whose address can be taken without a copy."},
        {"__launch_bounds__(maxThreadsPerBlock, minBlocksPerSM = 0)", "Limits registers so that such blocks fit on an SM."},
        {"__maxnreg__(registers)", "The most registers that each thread of the kernel may use."},
        {"__cluster_dims__(x, y = 1, z = 1)", "Groups the kernel's blocks into clusters (sm_90 and later)."},
        {"__align__(bytes)", "Aligns a type or a variable."}});
    table.add(NameKind::Macro, {
        {"__CUDA_ARCH__", "The target as a number: 900 for sm_90."},
        {"__CUDACC__", "Defined wherever CUDA is being compiled."},
        {"__CUDACC_VER_MAJOR__", "The compiler's major version."},
        {"__CUDACC_VER_MINOR__", "The compiler's minor version."},
        {"assert(condition)", "Stops the kernel with a message unless the condition holds."}});
    table.add(NameKind::Type, {
        {"dim3", "Sizes x, y and z; those that are left out are 1."},
        {"size_t", "An unsigned integer as wide as a pointer."},
        {"ptrdiff_t", "A signed integer as wide as a pointer."},
        {"cudaTextureObject_t", "A handle for reading through the texture unit."}});
}

void addSynchronisation(BuiltinTable& table) {
    table.addFunctions({
        {"void __syncthreads()", "Waits for every thread of the block, and makes their writes visible to it."},
        {"int __syncthreads_count(int predicate)", "A block barrier that counts the threads whose predicate holds."},
        {"int __syncthreads_and(int predicate)", "A block barrier; non-zero if the predicate holds in every thread."},
        {"int __syncthreads_or(int predicate)", "A block barrier; non-zero if the predicate holds in any thread."},
        {"void __syncwarp(unsigned mask = 0xffffffff)", "Waits for the lanes in the mask, and orders their memory accesses."},
        {"void __threadfence()", "The whole GPU sees this thread's earlier writes before its later ones."},
        {"void __threadfence_block()", "The block sees this thread's earlier writes before its later ones."},
        {"void __threadfence_system()", "As __threadfence, for the host and other GPUs too."},
        {"void __nanosleep(unsigned nanoseconds)", "Suspends the thread for roughly this long."}});
}

void addWarpFunctions(BuiltinTable& table) {
    table.addFunctions({
        {"T __shfl_sync(unsigned mask, T value, int sourceLane, int width = warpSize)", "The value that another lane holds."},
        {"T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize)", "The value of the lane delta below; the lowest lanes keep their own."},
        {"T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize)", "The value of the lane delta above; the highest lanes keep their own."},
        {"T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = warpSize)", "The value of the lane whose number is this one's XOR laneMask."},
        {"unsigned __ballot_sync(unsigned mask, int predicate)", "A bit for each lane whose predicate holds."},
        {"int __any_sync(unsigned mask, int predicate)", "Non-zero if the predicate holds in any lane of the mask."},
        {"int __all_sync(unsigned mask, int predicate)", "Non-zero if the predicate holds in every lane of the mask."},
        {"unsigned __activemask()", "The lanes that happen to be running together here."},
        {"unsigned __match_any_sync(unsigned mask, T value)", "The lanes that hold the same value as this one."},
        {"unsigned __match_all_sync(unsigned mask, T value, int* allSame)", "The mask if all its lanes hold one value, or else 0."}});
    table.addVariants({{"add", "sum"}, {"min", "least"}, {"max", "greatest"}}, {
        {"T __reduce_$_sync(unsigned mask, T value)", "The $ of the lanes' 32-bit integers (sm_80 and later)."}});
    table.addVariants({{"and", "AND"}, {"or", "OR"}, {"xor", "XOR"}}, {
        {"unsigned __reduce_$_sync(unsigned mask, unsigned value)", "The bitwise $ of the lanes' values (sm_80 and later)."}});
}

void addAtomics(BuiltinTable& table) {
    table.addVariants({{"", ""}, {"_block", " Atomic within the block only."}, {"_system", " Atomic for the host and other GPUs too."}}, {
        {"T atomicAdd$(T* address, T value)", "Adds, and gives the old value.$"},
        {"T atomicSub$(T* address, T value)", "Subtracts from a 32-bit integer, and gives the old value.$"},
        {"T atomicExch$(T* address, T value)", "Stores, and gives the old value.$"},
        {"T atomicMin$(T* address, T value)", "Keeps the lesser integer, and gives the old value.$"},
        {"T atomicMax$(T* address, T value)", "Keeps the greater integer, and gives the old value.$"},
        {"T atomicAnd$(T* address, T value)", "Bitwise AND; gives the old value.$"},
        {"T atomicOr$(T* address, T value)", "Bitwise OR; gives the old value.$"},
        {"T atomicXor$(T* address, T value)", "Bitwise XOR; gives the old value.$"},
        {"T atomicCAS$(T* address, T expected, T value)", "Stores only if it finds what is expected; gives the old value.$"},
        {"unsigned atomicInc$(unsigned* address, unsigned limit)", "Adds 1, going from limit to 0; gives the old value.$"},
        {"unsigned atomicDec$(unsigned* address, unsigned limit)", "Subtracts 1, going from 0 to limit; gives the old value.$"}});
}

void addMemoryAndDebugging(BuiltinTable& table) {
    table.addFunctions({
        {"T __ldg(const T* address)", "Loads through the read-only cache."},
        {"T __ldca(const T* address)", "Loads, caching at every level."},
        {"T __ldcg(const T* address)", "Loads, caching in L2 but not in L1."},
        {"T __ldcs(const T* address)", "Loads data that is read once, so it is evicted first."},
        {"T __ldlu(const T* address)", "Loads data for the last time."},
        {"T __ldcv(const T* address)", "Loads afresh, trusting no cached copy of system memory."},
        {"void __stwb(T* address, T value)", "Stores with write-back caching."},
        {"void __stcg(T* address, T value)", "Stores, caching in L2 but not in L1."},
        {"void __stcs(T* address, T value)", "Stores data that is not needed soon, so it is evicted first."},
        {"void __stwt(T* address, T value)", "Stores through L2 to system memory."},
        {"size_t __cvta_generic_to_shared(const void* pointer)", "The shared-memory address that inline PTX needs."},
        {"size_t __cvta_generic_to_global(const void* pointer)", "The global-memory address that inline PTX needs."},
        {"void* memcpy(void* to, const void* from, size_t bytes)", "Copies bytes, in this thread alone."},
        {"void* memset(void* to, int byte, size_t bytes)", "Fills bytes, in this thread alone."},
        {"void* malloc(size_t bytes)", "Allocates from the GPU's heap; null when that is full."},
        {"void free(void* pointer)", "Gives back what malloc gave."},
        {"int printf(const char* format, ...)", "Prints from this thread. The text appears after the kernel ends."},
        {"long long clock64()", "This SM's cycle counter."},
        {"void __trap()", "Ends the kernel with an error."},
        {"void __brkpt()", "Stops in the debugger."}});
    table.addVariants({{"Global", "global"}, {"Shared", "shared"}, {"Constant", "constant"}, {"Local", "local"}}, {
        {"unsigned __is$(const void* pointer)", "1 if it points into $ memory, or else 0."}});
}
// clang-format on

void addVector(BuiltinTable& table, const std::string& type, const std::string& element, std::size_t lanes) {
    std::vector<std::string> axes{"x", "y", "z", "w"};
    axes.resize(lanes);
    const std::string members = element + ' ' + join(axes, ", " + element + ' ');
    table.begin();
    table.add(NameKind::Type, type, fmt::format("A vector of {}: {}.", element, join(axes, ", ")));
    table.add(NameKind::DeviceFunction, fmt::format("{0} make_{0}({1})", type, members), "A vector of these values.");
    table.begin(type);
    for (const std::string& axis : axes)
        table.add(NameKind::Variable, fmt::format("{} {}", element, axis), fmt::format("The {} component.", axis));
}

void addVectors(BuiltinTable& table) {
    // clang-format off
    constexpr auto elements = std::to_array<std::pair<const char*, const char*>>({
        {"char", "signed char"}, {"uchar", "unsigned char"}, {"short", "short"}, {"ushort", "unsigned short"},
        {"int", "int"}, {"uint", "unsigned"}, {"long", "long"}, {"ulong", "unsigned long"}, {"longlong", "long long"},
        {"ulonglong", "unsigned long long"}, {"float", "float"}, {"double", "double"}});
    // clang-format on
    for (const auto& [prefix, element] : elements) {
        for (std::size_t lanes = 1; lanes <= 4; ++lanes)
            addVector(table, prefix + std::to_string(lanes), element, lanes);
    }
    table.begin("dim3");
    for (const char axis : {'x', 'y', 'z'})
        table.add(NameKind::Variable, fmt::format("unsigned {}", axis), fmt::format("The size along {}.", axis));
}

} // namespace

void addDeviceBuiltins(BuiltinTable& table) {
    table.begin();
    addVariablesAndQualifiers(table);
    addSynchronisation(table);
    addWarpFunctions(table);
    addAtomics(table);
    addMemoryAndDebugging(table);
    addVectors(table);
}

} // namespace kp::language
