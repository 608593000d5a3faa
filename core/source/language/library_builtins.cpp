#include "core/source/language/builtin_table.h"

namespace kp::language {
namespace {

constexpr const char* groupsHeader = "cooperative_groups.h";

// clang-format off
void addHalf(BuiltinTable& table) {
    table.begin({}, "cuda_fp16.h");
    table.add(NameKind::Type, {
        {"__half", "A 16-bit float with 5 bits of exponent."}, {"half", "Another name for __half."},
        {"__half2", "Two halves in one register."}, {"half2", "Another name for __half2."}});
    table.addFunctions({
        {"__half __float2half(float x)", "Converts, rounding to the nearest."},
        {"__half __float2half_rn(float x)", "Converts, rounding to the nearest."},
        {"__half __float2half_rz(float x)", "Converts, rounding towards 0."},
        {"__half __double2half(double x)", "Converts, rounding to the nearest."},
        {"__half __int2half_rn(int x)", "Converts, rounding to the nearest."},
        {"float __half2float(__half x)", "Converts exactly."},
        {"int __half2int_rn(__half x)", "Converts, rounding to the nearest."},
        {"__half2 __float2half2_rn(float x)", "One value in both halves."},
        {"__half2 __floats2half2_rn(float low, float high)", "Converts two floats and packs them."},
        {"__half2 __float22half2_rn(float2 x)", "Converts both values."},
        {"float2 __half22float2(__half2 x)", "Converts both values."},
        {"__half2 __half2half2(__half x)", "One value in both halves."},
        {"__half2 __halves2half2(__half low, __half high)", "Packs two halves."},
        {"__half2 make_half2(__half x, __half y)", "Packs two halves."},
        {"__half __low2half(__half2 x)", "The lower half."},
        {"__half __high2half(__half2 x)", "The upper half."},
        {"float __low2float(__half2 x)", "The lower half, as a float."},
        {"float __high2float(__half2 x)", "The upper half, as a float."},
        {"unsigned short __half_as_ushort(__half x)", "The same bits, as an integer."},
        {"__half __ushort_as_half(unsigned short bits)", "The same bits, as a half."},
        {"__half2 __h2div(__half2 a, __half2 b)", "a / b in each half."},
        {"__half __hdiv(__half a, __half b)", "a / b."},
        {"bool __hisnan(__half x)", "Whether it is a NaN."}});
    table.addVariants({{"", ""}, {"2", " in each half"}}, {
        {"__half$ __hadd$(__half$ a, __half$ b)", "a + b$."},
        {"__half$ __hsub$(__half$ a, __half$ b)", "a - b$."},
        {"__half$ __hmul$(__half$ a, __half$ b)", "a * b$."},
        {"__half$ __hfma$(__half$ a, __half$ b, __half$ c)", "a * b + c$, rounded once."},
        {"__half$ __hfma$_relu(__half$ a, __half$ b, __half$ c)", "a * b + c$, or 0 where that is negative."},
        {"__half$ __hneg$(__half$ x)", "-x$."},
        {"__half$ __habs$(__half$ x)", "The magnitude$."},
        {"__half$ __hmin$(__half$ a, __half$ b)", "The lesser$."},
        {"__half$ __hmax$(__half$ a, __half$ b)", "The greater$."},
        {"__half$ h$sqrt(__half$ x)", "The square root$."},
        {"__half$ h$rsqrt(__half$ x)", "1 over the square root$."},
        {"__half$ h$rcp(__half$ x)", "1 / x$."},
        {"__half$ h$exp(__half$ x)", "e to the power x$."},
        {"__half$ h$log(__half$ x)", "The natural logarithm$."},
        {"__half$ h$sin(__half$ x)", "The sine$."},
        {"__half$ h$cos(__half$ x)", "The cosine$."},
        {"__half$ h$floor(__half$ x)", "Rounds down$."},
        {"__half$ h$ceil(__half$ x)", "Rounds up$."}});
    table.addVariants({{"eq", "=="}, {"ne", "!="}, {"lt", "<"}, {"le", "<="}, {"gt", ">"}, {"ge", ">="}}, {
        {"bool __h$(__half a, __half b)", "a $ b; false if either is a NaN."}});
    for (const char* type : {"__half2", "half2"}) {
        table.begin(type, "cuda_fp16.h");
        table.add(NameKind::Variable, {{"__half x", "The lower half."}, {"__half y", "The upper half."}});
    }
}

void addBfloat(BuiltinTable& table) {
    table.begin({}, "cuda_bf16.h");
    table.add(NameKind::Type, {
        {"__nv_bfloat16", "A 16-bit float with the range of a float."}, {"nv_bfloat16", "Another name for __nv_bfloat16."},
        {"__nv_bfloat162", "Two bfloat16 values in one register."}});
    table.addFunctions({
        {"__nv_bfloat16 __float2bfloat16(float x)", "Converts, rounding to the nearest."},
        {"float __bfloat162float(__nv_bfloat16 x)", "Converts exactly."},
        {"__nv_bfloat162 __floats2bfloat162_rn(float low, float high)", "Converts two floats and packs them."},
        {"__nv_bfloat162 __float22bfloat162_rn(float2 x)", "Converts both values."},
        {"float2 __bfloat1622float2(__nv_bfloat162 x)", "Converts both values."}});
    table.begin("__nv_bfloat162", "cuda_bf16.h");
    table.add(NameKind::Variable, {{"__nv_bfloat16 x", "The lower value."}, {"__nv_bfloat16 y", "The upper value."}});
}

void addPipeline(BuiltinTable& table) {
    table.begin({}, "cuda_pipeline.h");
    table.addFunctions({
        {"void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes, size_t zeroFill = 0)", "Starts a copy of 4, 8 or 16 bytes."},
        {"void __pipeline_commit()", "Closes the batch of copies that this thread has started."},
        {"void __pipeline_wait_prior(size_t pending)", "Waits until at most this many batches are unfinished."}});
}

void addGroupNamespace(BuiltinTable& table) {
    table.begin({}, groupsHeader);
    table.add(NameKind::Namespace, groupsNamespace, "Groups of threads that synchronise and exchange values.");
    table.begin(groupsNamespace, groupsHeader);
    table.add(NameKind::Type, {
        {"thread_group", "Any group of threads."},
        {"thread_block", "The threads of one block."},
        {"thread_block_tile<Size>", "A part of a block whose size is a power of 2."},
        {"coalesced_group", "Lanes of a warp that run together."},
        {"grid_group", "Every thread of the launch."}});
    table.addFunctions({
        {"thread_block this_thread_block()", "This thread's block."},
        {"grid_group this_grid()", "The whole grid. Its sync() needs a cooperative launch."},
        {"coalesced_group coalesced_threads()", "The lanes that are running together here."},
        {"thread_block_tile<Size> tiled_partition<Size>(const Group& parent)", "Splits a group into tiles, and gives this thread's."},
        {"void sync(const Group& group)", "Waits for every thread of the group."}});
    table.begin(groupsNamespace, "cooperative_groups/reduce.h");
    table.addFunctions({{"T reduce(const Tile& tile, T value, Operation operation)", "Combines the tile's values. From <cooperative_groups/reduce.h>."}});
    table.add(NameKind::Type, {
        {"plus<T>", "The operation that sums."}, {"less<T>", "The operation that keeps the least."},
        {"greater<T>", "The operation that keeps the greatest."}});
    table.begin(groupsNamespace, "cooperative_groups/scan.h");
    table.addVariants({{"in", "and with"}, {"ex", "but not with"}}, {
        {"T $clusive_scan(const Tile& tile, T value)", "The sum up to $ this thread. From <cooperative_groups/scan.h>."}});
}

void beginGroup(BuiltinTable& table, const char* type, const char* count) {
    table.begin(type, groupsHeader);
    table.addFunctions({{"void sync()", "Waits for every thread of the group."}});
    table.addVariants({{count, ""}}, {
        {"$ thread_rank()", "This thread's number in the group, from 0."},
        {"$ num_threads()", "How many threads the group has."},
        {"$ size()", "How many threads the group has."}});
}

void addGroupMembers(BuiltinTable& table) {
    beginGroup(table, "thread_group", "unsigned long long");
    beginGroup(table, "thread_block", "unsigned");
    table.addFunctions({
        {"dim3 group_index()", "The same as blockIdx."}, {"dim3 thread_index()", "The same as threadIdx."},
        {"dim3 dim_threads()", "The same as blockDim."}});
    beginGroup(table, "grid_group", "unsigned long long");
    table.addFunctions({
        {"unsigned long long block_rank()", "This block's number in the grid, from 0."},
        {"unsigned long long num_blocks()", "How many blocks the grid has."},
        {"bool is_valid()", "Whether the launch allows sync()."}});
    for (const char* type : {"thread_block_tile", "coalesced_group"}) {
        beginGroup(table, type, "unsigned");
        table.addFunctions({
            {"unsigned meta_group_rank()", "This group's number among its parent's parts."},
            {"unsigned meta_group_size()", "How many parts its parent was split into."},
            {"T shfl(T value, int sourceRank)", "The value that another thread of the group holds."},
            {"T shfl_up(T value, unsigned delta)", "The value of the thread delta below."},
            {"T shfl_down(T value, unsigned delta)", "The value of the thread delta above."},
            {"int any(int predicate)", "Non-zero if the predicate holds in any thread."},
            {"int all(int predicate)", "Non-zero if the predicate holds in every thread."},
            {"unsigned ballot(int predicate)", "A bit for each thread whose predicate holds."},
            {"unsigned match_any(T value)", "A bit for each thread that holds the same value."}});
    }
    table.begin("thread_block_tile", groupsHeader);
    table.addFunctions({{"T shfl_xor(T value, unsigned laneMask)", "The value of the thread whose rank is this one's XOR laneMask."}});
}
// clang-format on

} // namespace

void addLibraryBuiltins(BuiltinTable& table) {
    addHalf(table);
    addBfloat(table);
    addPipeline(table);
    addGroupNamespace(table);
    addGroupMembers(table);
}

} // namespace kp::language
