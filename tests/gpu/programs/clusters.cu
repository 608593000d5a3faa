// Clusters with their barriers and shared memory, bulk copies, 128-bit atomics and dependent launches.
#include "seeded.cuh"

#include <cooperative_groups.h>
#include <cuda.h>

namespace cg = cooperative_groups;

constexpr int threads = 64, blocks = 8, words = 1024; // Each block has `words` of the result.

__device__ u32 addressIn(u32 rank, u32 address) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

#define KERNEL(name) __global__ void name(const u32* in, u32* all, const __grid_constant__ CUtensorMap map)
#define PLACE \
    const cg::cluster_group cluster = cg::this_cluster(); \
    [[maybe_unused]] const u32 t = threadIdx.x, rank = cluster.block_rank(), next = (rank + 1) % cluster.num_blocks(); \
    u32* const out = all + words * blockIdx.x

KERNEL(neighbours) {
    PLACE;
    __shared__ u32 own[threads], given[threads], bins[8];
    own[t] = in[blockIdx.x * threads + t];
    bins[t % 8] = 0;
    cluster.sync();
    const u32* theirs = cluster.map_shared_rank(own, next);
    cluster.map_shared_rank(given, next)[threads - 1 - t] = theirs[t] + own[t];
    atomicAdd(cluster.map_shared_rank(bins, t % cluster.num_blocks()) + own[t] % 8, 1);
    u32 facts[3];
    asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(facts[0]) : "r"(addressIn(next, sharedAddress(own + (t ^ 5)))));
    asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(facts[1]) : "r"(addressIn(next, sharedAddress(own))));
    asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(facts[2]));
    cluster.barrier_wait(cluster.barrier_arrive());
    out[t] = given[t];
    out[threads + t] = bins[t % 8];
    out[2 * threads + t] = facts[t % 3];
    out[3 * threads + t] = cluster.query_shared_rank(theirs) + 16 * cluster.query_shared_rank(own) + 256 * __isClusterShared(theirs) +
                           512 * __isShared(theirs) + 1024 * __isShared(cluster.map_shared_rank(own, rank)) + 2048 * __isClusterShared(in);
}

KERNEL(throughGlobalMemory) {
    PLACE;
    if (t >= 40)
        return;
    out[t] = in[t] + rank;
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    out[threads + t] = all[words * (blockIdx.x - rank + next) + 39 - t];
}

KERNEL(messages) {
    PLACE;
    __shared__ alignas(16) u32 box[4 * threads], totals[2];
    __shared__ u64 states[2];
    const u32 full = sharedAddress(states), done = full + 8, v = in[blockIdx.x * threads + t];
    if (t == 0) {
        startBarrier(full, 1);
        startBarrier(done, threads);
        totals[0] = totals[1] = 0;
        expectBytes(full, sizeof box + 8 * threads);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster.sync();
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%3, %4, %3, %5}, [%1];"
                 "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%2], %3, [%1];"
                 "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.max.s32 [%2+4], %3, [%1];"
                 ::"r"(addressIn(next, sharedAddress(box + 4 * t))), "r"(addressIn(next, full)),
                 "r"(addressIn(next, sharedAddress(totals))), "r"(v), "r"(t), "r"(rank) : "memory");
    out[words - 1 - t] = awaitPhase(full, 0) + totals[t % 2];
    copyWords(out, box, sizeof box);
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(addressIn(next, done)) : "memory");
    out[words / 2 + t] = awaitPhase(done, 0);
    cluster.sync();
}

KERNEL(bulkCopies) {
    PLACE;
    __shared__ alignas(1024) u32 tile[words];
    __shared__ u64 state;
    const u32 barrier = sharedAddress(&state), at = sharedAddress(tile);
    const u16 everyone = (1 << cluster.num_blocks()) - 1;
    copyWords(tile, in + 16 * blockIdx.x, sizeof tile);
    if (t == 0) {
        startBarrier(barrier, 1);
        expectBytes(barrier, 1024 + 256 + 512 + 128 + 128);
    }
    fenceProxy();
    cluster.sync();
    if (t == 0 && rank == 0)
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                     " [%0], [%1, {32, %4}], [%2], %3;" ::"r"(at), "l"(&map), "r"(barrier), "h"(everyone), "r"(blockIdx.x) : "memory");
    if (t == 1 && rank == 1)
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], %3;"
                     ::"r"(at + 1024), "l"(in + 4), "r"(barrier), "h"(everyone) : "memory");
    if (t == 33)
        asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0+1280], [%1+3072], 512, [%2];"
                     "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0+2048], [%1+3584], 128, [%2];"
                     "cp.async.bulk.prefetch.L2.global [%3], 128;"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0+2304], [%3], 128, [%2];"
                     ::"r"(addressIn(next, at)), "r"(at), "r"(addressIn(next, barrier)), "l"(in + 64) : "memory");
    if (awaitPhase(barrier, 0) && t == 0) {
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 3072;"
                     "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0+3072], [%1], 256;"
                     "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.noftz.f16 [%0+3328], [%1], 256;"
                     "cp.reduce.async.bulk.global.shared::cta.bulk_group.min.bf16 [%0+3584], [%1], 256;"
                     "cp.reduce.async.bulk.global.shared::cta.bulk_group.xor.b64 [%0+3840], [%1], 256;" ::"l"(out), "r"(at) : "memory");
        awaitStores();
    }
    cluster.sync();
}

struct alignas(16) Pair { u64 count, sum; };

KERNEL(wideAtomics) {
    PLACE;
    __shared__ Pair local;
    Pair* const global = reinterpret_cast<Pair*>(all);
    if (t == 0)
        local = {1, 2};
    __syncthreads();
    for (Pair* place : {&local, global}) {
        for (Pair seen{0, 0}, assumed{1, 0}; seen.count != assumed.count || seen.sum != assumed.sum;) {
            assumed = seen;
            seen = atomicCAS(place, assumed, Pair{assumed.count + 1, assumed.sum + (u64(in[t]) << 20)});
        }
    }
    __syncthreads();
    Pair* const own = reinterpret_cast<Pair*>(out) + 1 + t;
    own[threads] = atomicExch(own, Pair{local.sum, local.count + t});
    asm volatile("{ .reg .b128 v; ld.relaxed.gpu.b128 v, [%0]; st.release.gpu.b128 [%1], v; }" ::"l"(own), "l"(own + 2 * threads) : "memory");
}

KERNEL(primary) {
    cudaTriggerProgrammaticLaunchCompletion();
    all[words * blockIdx.x + threadIdx.x] = in[threadIdx.x] + blockIdx.x;
}

KERNEL(dependent) {
    cudaGridDependencySynchronize();
    all[words * blockIdx.x + threads + threadIdx.x] = all[words * (blocks - 1 - blockIdx.x) + threadIdx.x];
}

int main(int count, char**) {
    printsAll = count > 1;
    Random random{1};
    const DeviceBytes in(randomNumbers(random, 4 * words * blocks, f32, Close));
    const cuuint64_t sizes[] = {60, 12}, strides[] = {256};
    const cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
    CUtensorMap map;
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, in.get(), sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    const auto launch = [&](decltype(primary)* kernel, const DeviceBytes& out, cudaLaunchAttribute attribute) {
        const cudaLaunchConfig_t config{blocks, threads, 0, nullptr, &attribute, 1};
        cudaLaunchKernelEx(&config, kernel, in.get<const u32>(), out.get(), map);
    };
    cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
#define TRY(kernel) { const DeviceBytes out(randomNumbers(random, 4 * words * blocks, f32, Close)); launch(kernel, out, attribute); out.print(format(#kernel " by %u", size)); }
    for (const u32 size : {2, 4, 8}) {
        attribute.val.clusterDim = {size, 1, 1};
        TRY(neighbours) TRY(throughGlobalMemory) TRY(messages) TRY(bulkCopies) TRY(wideAtomics)
    }
    const DeviceBytes out(Bytes(4 * words * blocks));
    attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
    attribute.val.programmaticStreamSerializationAllowed = 1;
    launch(primary, out, attribute);
    launch(dependent, out, attribute);
    out.print("dependent launch");
}
