// Kernels for sm_90a, each faulty where FAULTY is 1 and correct otherwise. "finds" marks both lines of each finding.
// They run in one cluster of 2 blocks of 128 threads, with 1024 ints in and out.
#pragma nv_diag_suppress 177
#define KERNEL(name) extern "C" __global__ void __cluster_dims__(2) name(const int* in, int* out)
#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define AT(place) "r"(static_cast<unsigned>(__cvta_generic_to_shared(place)))

#define INIT(barrier, count) PTX("mbarrier.init.shared.b64 [%0], %1;", AT(barrier), "n"(count))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared.b64 _, [%0];", AT(barrier))
#define EXPECT(barrier, bytes) PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", AT(barrier), "n"(bytes))
#define WAIT(barrier, parity) \
    PTX("{ .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra L; }", AT(barrier), "r"(parity))
#define LOAD(tile, source, barrier) \
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];", AT(tile), \
        "l"(source), AT(barrier))
#define STORE(target, tile) \
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512; cp.async.bulk.commit_group;", "l"(target), AT(tile))
#define AWAIT_STORES() PTX("cp.async.bulk.wait_group.read 0;")
#define PROXY_FENCE() PTX("fence.proxy.async;")
#define CLUSTER_SYNC() PTX("barrier.cluster.arrive; barrier.cluster.wait;")

#define PRODUCT_FENCE() PTX("wgmma.fence.sync.aligned;")
#define PRODUCT(sums, tile) \
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %4, 1;" \
                 "wgmma.commit_group.sync.aligned;" \
                 : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) \
                 : "l"(__cvta_generic_to_shared(tile) / 16 % 16384 | 8ULL << 16 | 16ULL << 32) : "memory")
#define AWAIT_PRODUCTS(sums) \
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) :: "memory")

#define WITH_TILE \
    __shared__ alignas(128) int tile[512]; \
    __shared__ unsigned long long full, empty; \
    const unsigned t = threadIdx.x; \
    int* const own = out + 128 * blockIdx.x;
#define SET_UP WITH_TILE if (t == 0) { INIT(&full, 1); INIT(&empty, 128); PROXY_FENCE(); } __syncthreads();
#define FILL for (int i = t; i < 512; i += 128) tile[i] = in[i]

__device__ int* inOtherBlock(int* place) { return static_cast<int*>(__cluster_map_shared_rank(place, 1 - blockIdx.x)); }

KERNEL(readBeforeThePhase) {
    SET_UP
    if (t == 0) {
        EXPECT(&full, 512);
        LOAD(tile, in, &full); // finds async-race
    }
    if (!FAULTY)
        WAIT(&full, 0);
    own[t] = tile[t]; // finds async-race
    WAIT(&full, 0);
}

KERNEL(onlyOneThreadWaits) {
    SET_UP
    if (t == 0) {
        EXPECT(&full, 512);
        LOAD(tile, in, &full); // finds async-race
        WAIT(&full, 0);
    }
    if (!FAULTY)
        __syncthreads();
    own[t] = tile[t]; // finds async-race
}

KERNEL(refillWhileInUse) {
    SET_UP
    int sum = 0;
#pragma unroll 1
    for (int turn = 0; turn < 2; ++turn) {
        if (t == 0) {
            if (!FAULTY && turn > 0)
                WAIT(&empty, 0);
            EXPECT(&full, 512);
            LOAD(tile, in + 128 * turn, &full); // finds async-race
        }
        WAIT(&full, turn);
        if (FAULTY)
            __syncthreads();
        sum += tile[t]; // finds async-race
        ARRIVE(&empty);
    }
    own[t] = sum;
}

KERNEL(wrongParity) {
    SET_UP
    if (t == 0) {
        EXPECT(&full, 512);
        LOAD(tile, in, &full); // finds async-race
    }
    __syncthreads();
    WAIT(&full, FAULTY);
    own[t] = tile[t]; // finds async-race
    __syncthreads();
    WAIT(&full, 0);
}

KERNEL(tooManyBytesExpected) {
    SET_UP
    if (t == 0) {
        EXPECT(&full, FAULTY ? 1024 : 512); // finds mbarrier
        LOAD(tile, in, &full);
    }
    WAIT(&full, 0); // finds mbarrier
    own[t] = tile[t];
}

KERNEL(tooFewBytesExpected) {
    SET_UP
    if (t == 0) {
        EXPECT(&full, FAULTY ? 256 : 512); // finds mbarrier
        LOAD(tile, in, &full); // finds mbarrier
    }
    WAIT(&full, 0);
    own[t] = tile[t];
}

KERNEL(arrivalIsMissing) {
    WITH_TILE
    if (t == 0)
        INIT(&empty, 128);
    __syncthreads();
    if (!FAULTY || t < 96)
        ARRIVE(&empty);
    WAIT(&empty, 0); // finds deadlock
    own[t] = t;
}

KERNEL(barrierUsedBeforeItIsSetUp) {
    WITH_TILE
    if (t == 0)
        INIT(&empty, 128); // finds mbarrier
    if (!FAULTY)
        __syncthreads();
    ARRIVE(&empty); // finds mbarrier
    __syncthreads();
    own[t] = t;
}

KERNEL(storeWithoutProxyFence) {
    WITH_TILE
    tile[t] = t; // finds async-fence
    if (!FAULTY)
        PROXY_FENCE();
    __syncthreads();
    if (t == 0) {
        STORE(own, tile); // finds async-fence
        AWAIT_STORES();
    }
}

KERNEL(overwriteWhileItIsStored) {
    WITH_TILE
    tile[t] = t;
    PROXY_FENCE();
    __syncthreads();
    if (t == 0) {
        STORE(own, tile); // finds async-race
        if (!FAULTY)
            AWAIT_STORES();
    }
    __syncthreads();
    *static_cast<volatile int*>(&tile[t]) = 0; // finds async-race
    AWAIT_STORES();
}

KERNEL(productWithoutProxyFence) {
    WITH_TILE
    FILL; // finds async-fence
    if (!FAULTY)
        PROXY_FENCE();
    __syncthreads();
    int sums[4] = {};
    PRODUCT_FENCE();
    PRODUCT(sums, tile); // finds async-fence
    AWAIT_PRODUCTS(sums);
    own[t] = sums[0];
}

KERNEL(productWithoutItsFence) {
    WITH_TILE
    FILL;
    PROXY_FENCE();
    __syncthreads();
    int sums[4] = {};
    PRODUCT_FENCE();
    PRODUCT(sums, tile);
    AWAIT_PRODUCTS(sums);
    sums[0] *= 3; // finds async-fence
    if (!FAULTY)
        PRODUCT_FENCE();
    PRODUCT(sums, tile); // finds async-fence
    AWAIT_PRODUCTS(sums);
    own[t] = sums[0];
}

KERNEL(sumsReadBeforeTheWait) {
    WITH_TILE
    FILL;
    PROXY_FENCE();
    __syncthreads();
    int sums[4] = {};
    PRODUCT_FENCE();
    PRODUCT(sums, tile); // finds async-race
    if (!FAULTY)
        AWAIT_PRODUCTS(sums);
    own[t] = sums[0]; // finds async-race
    AWAIT_PRODUCTS(sums);
}

KERNEL(factorOverwrittenBeforeTheWait) {
    WITH_TILE
    FILL;
    PROXY_FENCE();
    __syncthreads();
    int sums[4] = {};
    PRODUCT_FENCE();
    PRODUCT(sums, tile); // finds async-race
    if (!FAULTY)
        AWAIT_PRODUCTS(sums);
    __syncthreads();
    *static_cast<volatile int*>(&tile[t]) = 0; // finds async-race
    AWAIT_PRODUCTS(sums);
    own[t] = sums[0];
}

KERNEL(blockHasNotStarted) {
    WITH_TILE
    if (!FAULTY)
        CLUSTER_SYNC();
    *inOtherBlock(&tile[t]) = t; // finds absent-block
    CLUSTER_SYNC();
    own[t] = tile[t];
}

KERNEL(blockHasExited) {
    WITH_TILE
    tile[t] = t;
    CLUSTER_SYNC();
    own[t] = *inOtherBlock(&tile[t]); // finds absent-block
    if (!FAULTY)
        CLUSTER_SYNC();
} // finds absent-block

KERNEL(raceInAnotherBlocksMemory) {
    WITH_TILE
    CLUSTER_SYNC();
    tile[t] = t; // finds race
    if (!FAULTY)
        CLUSTER_SYNC();
    own[t] = *inOtherBlock(&tile[t]); // finds race
    CLUSTER_SYNC();
}

KERNEL(atomicThatStaysInItsBlock) {
    WITH_TILE
    tile[t] = 0;
    CLUSTER_SYNC();
    int* const first = static_cast<int*>(__cluster_map_shared_rank(&tile[t], 0));
    FAULTY ? atomicAdd_block(first, 1) : atomicAdd(first, 1); // finds race
    CLUSTER_SYNC();
    own[t] = tile[t];
}
