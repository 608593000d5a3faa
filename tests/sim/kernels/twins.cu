// Each kernel is faulty when FAULTY is 1 and correct when it is 0. A comment that starts with "finds" marks each line
// that a finding of that kind must name. All run as 2 blocks of 64 threads, with in = arange(128) and out = zeros(128).
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out)

constexpr unsigned everyLane = 0xffffffff;

// Bounds and alignment.

KERNEL(readPastEnd) {
    if (FAULTY || I + 6 < 128)
        out[I] = in[I + 6]; // finds out-of-bounds
}

KERNEL(writeBeforeStart) {
    out[int(I) - FAULTY] = 1; // finds out-of-bounds
}

KERNEL(overrunIntoNextSharedArray) {
    __shared__ int first[64], second[64];
    second[T] = 0;
    first[T + FAULTY * (T == 63)] = in[I]; // finds out-of-bounds
    __syncthreads();
    out[I] = first[T / 2] + second[63 - T];
}

KERNEL(overrunLocalArray) {
    int scratch[8] = {};
    scratch[in[I] % (8 + FAULTY)] = 1; // finds out-of-bounds
    out[I] = scratch[in[I] % 7];
}

__constant__ int weights[4] = {1, 2, 3, 4};

KERNEL(overrunConstantArray) {
    out[I] = weights[in[I] % (4 + FAULTY)]; // finds out-of-bounds
}

KERNEL(readThatTheOptimiserDeletes) {
    int unused = in[I + FAULTY]; // finds out-of-bounds
    out[I] = unused * 0;
}

KERNEL(nullPointer) {
    int* target = FAULTY && in[I] == 77 ? nullptr : out;
    target[I] = 1; // finds out-of-bounds
}

KERNEL(overrunInLibraryCode) {
    atomicAdd(&out[I + FAULTY], 1); // finds out-of-bounds
}

KERNEL(misalignedVector) {
    const int4 four = *reinterpret_cast<const int4*>(in + T % 16 * 4 + FAULTY); // finds misaligned
    out[I] = four.x + four.y + four.z + four.w;
}

// Races.

KERNEL(readBeforeWrite) {
    __shared__ int tile[64];
    tile[T] = in[I]; // finds race
    if (!FAULTY) __syncthreads();
    out[I] = tile[63 - T]; // finds race
}

KERNEL(overwriteInNextRound) {
    __shared__ int tile[64];
#pragma unroll 1
    for (int round = 0; round < in[3]; ++round) {
        tile[T] = in[I] + round; // finds race
        __syncthreads();
        out[I] += tile[63 - T]; // finds race
        if (!FAULTY) __syncthreads();
    }
}

KERNEL(raceInsideWarp) {
    __shared__ int tile[64];
    tile[T] = in[I]; // finds race
    if (!FAULTY) __syncwarp();
    out[I] = tile[T ^ 1]; // finds race
}

KERNEL(syncwarpAcrossWarps) {
    __shared__ int tile[64];
    tile[T] = in[I]; // finds race
    __syncwarp();
    out[I] = tile[T ^ (FAULTY ? 32 : 16)]; // finds race
}

KERNEL(syncwarpOfHalfWarps) {
    __shared__ int tile[64];
    tile[T] = in[I]; // finds race
    __syncwarp(T % 32 < 16 ? 0x0000ffff : 0xffff0000);
    out[I] = tile[T ^ (FAULTY ? 16 : 8)]; // finds race
}

KERNEL(volatileIsNoBarrier) {
    __shared__ volatile int tile[64];
    tile[T] = in[I]; // finds race
    if (!FAULTY) __syncwarp();
    out[I] = tile[T ^ 1]; // finds race
}

KERNEL(flagWithoutFence) {
    __shared__ int value;
    __shared__ volatile int flag;
    if (T == 0) flag = 0;
    __syncthreads();
    if (T == 40) {
        value = in[I]; // finds race
        if (!FAULTY) __threadfence_block();
        flag = 1;
    }
    if (T >= 32) return;
    while (flag == 0) {}
    __threadfence_block();
    out[I] = value; // finds race
}

KERNEL(neighbouringBytes) {
    __shared__ char flags[64];
    flags[T >> FAULTY] = T; // finds race
    __syncthreads();
    out[I] = flags[T / 2];
}

KERNEL(sumWithoutAtomic) {
    if (FAULTY) out[0] += in[I]; // finds race
    else atomicAdd(out, in[I]);
}

KERNEL(raceBetweenBlocks) {
    out[FAULTY ? T : I] = in[I]; // finds race
}

KERNEL(everyoneRaisesOneFlag) {
    out[0] = FAULTY ? in[I] : 1; // finds race
}

KERNEL(plainReadOfCounter) {
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 1); // finds race
    if (!FAULTY) __syncthreads();
    out[I] = count; // finds race
}

__device__ unsigned arrivals;

KERNEL(lastBlockWithoutFence) {
    __shared__ bool isLast;
    out[I] = in[I]; // finds race
    if (!FAULTY) __threadfence();
    __syncthreads();
    if (T == 0) isLast = atomicInc(&arrivals, 2) == 1;
    __syncthreads();
    if (isLast) out[I] = out[(1 - blockIdx.x) * 64 + T] + 1; // finds race
}

__device__ int lock;

KERNEL(lockWithTooNarrowFence) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    out[0] += 1; // finds race
    FAULTY ? __threadfence_block() : __threadfence();
    atomicExch(&lock, 0);
}

KERNEL(namedBarrierForTooFew) {
    __shared__ int tile[64];
    tile[T] = in[I]; // finds race
    asm volatile("bar.sync %0, %1;" ::"r"(FAULTY ? 1 + T / 32 : 1), "r"(FAULTY ? 32 : 64) : "memory");
    out[I] = tile[63 - T]; // finds race
}

// Memory that nothing has written.

KERNEL(histogramNotZeroed) {
    __shared__ int bins[8];
    if (!FAULTY && T < 8) bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[in[I] % 8], 1); // finds uninitialized
}

KERNEL(lastElementNotWritten) {
    __shared__ int tile[64];
    if (T < 64 - FAULTY) tile[T] = in[I];
    __syncthreads();
    out[I] = tile[63 - T]; // finds uninitialized
}

KERNEL(sharedReadThatTheOptimiserDeletes) {
    __shared__ int tile[64];
    if (!FAULTY) tile[T] = 1;
    out[I] = tile[T]; // finds uninitialized
}

KERNEL(localArrayHalfSet) {
    int scratch[8];
    for (int index = 0; index < (FAULTY ? 4 : 8); ++index) scratch[index] = in[index];
    out[I] = scratch[in[I] % 8]; // finds uninitialized
}

struct Padded {
    char tag;
    double value;
    short tail;
};

struct Large {
    char tag;
    double values[40];
};

KERNEL(copyOfPaddedStruct) {
    __shared__ Padded items[64], copies[64];
    if (!FAULTY || T > 0) {
        items[T].tag = 1;
        items[T].value = in[I];
        items[T].tail = 2;
    }
    __syncthreads();
    copies[T] = items[63 - T]; // finds uninitialized
    __syncthreads();
    out[I] = copies[T ^ 1].tag + int(copies[T ^ 1].value) + copies[T ^ 1].tail; // finds uninitialized
}

KERNEL(copyOfLargePaddedStruct) {
    __shared__ Large one, copy;
    if (T == 0 && !FAULTY) one.tag = 1;
    if (T < 40 && !FAULTY) one.values[T] = in[I];
    __syncthreads();
    if (T == 0) copy = one; // finds uninitialized
    __syncthreads();
    out[I] = int(copy.values[T % 40]) + copy.tag; // finds uninitialized
}

KERNEL(asyncCopyNotAwaited) {
    __shared__ int tile[64];
    const unsigned target = __cvta_generic_to_shared(&tile[T]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(target), "l"(in + I) : "memory");
    if (!FAULTY) asm volatile("cp.async.wait_all;" ::: "memory");
    out[I] = tile[T]; // finds uninitialized
}

// Barriers and masks.

KERNEL(barrierInBranch) {
    if (!FAULTY || T < 16)
        __syncthreads(); // finds barrier
    out[I] = in[I];
}

KERNEL(earlyReturnIsNoMistake) {
    __shared__ int tile[64];
    tile[T] = 0;
    if (!FAULTY && T >= 40) return;
    if (T < 40) __syncthreads(); // finds barrier
    out[I] = tile[T];
}

KERNEL(barrierInEachArm) {
    if (FAULTY ? T < 32 : blockIdx.x == 0) {
        atomicAdd(&out[0], 1);
        __syncthreads(); // finds barrier
        atomicAdd(&out[1], 1);
    } else {
        __syncthreads(); // finds barrier
        atomicMax(&out[2], 1);
    }
}

KERNEL(barrierInRaggedLoop) {
    int sum = 0;
#pragma unroll 1
    for (int index = T; index < (FAULTY ? 100 : 128); index += 64) {
        sum += in[index];
        __syncthreads(); // finds barrier
    }
    out[I] = sum;
}

KERNEL(maskNamesLanesThatSkip) {
    int value = in[I];
    if (T % 32 < 16)
        value += __shfl_xor_sync(FAULTY ? everyLane : 0x0000ffff, value, 1); // finds warp-mask
    out[I] = value;
}

KERNEL(maskLeavesOutItself) {
    out[I] = __ballot_sync(FAULTY ? 0x0000ffff : everyLane, in[I] > 3); // finds warp-mask
}

KERNEL(shuffleFromLaneOutsideMask) {
    if (T % 32 < 16)
        out[I] = __shfl_sync(0x0000ffff, in[I], FAULTY ? 20 : 10); // finds warp-mask
}

// Deadlock, and asserts.

KERNEL(shuffleAgainstBarrier) {
    int value = in[I];
    if (T % 32 < 16)
        value = __shfl_xor_sync(FAULTY ? everyLane : 0x0000ffff, value, 1); // finds deadlock
    __syncthreads(); // finds deadlock
    out[I] = value;
}

KERNEL(barrierExpectsTooMany) {
    asm volatile("bar.sync 1, %0;" ::"n"(FAULTY ? 96 : 64)); // finds deadlock
}

KERNEL(waitForLaterBlock) {
    volatile int* flag = out;
    if (blockIdx.x == 1) flag[FAULTY] = 1;
    while (flag[0] == 0) {} // finds deadlock
}

KERNEL(mbarrierExpectsTooMany) {
    __shared__ unsigned long long barrier;
    const unsigned address = __cvta_generic_to_shared(&barrier);
    if (T == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address), "n"(64 + FAULTY) : "memory");
    __syncthreads();
    asm volatile("{ .reg .b64 s; .reg .pred p; mbarrier.arrive.shared.b64 s, [%0]; L: mbarrier.try_wait.shared.b64 p, [%0], s; @!p bra L; }" ::"r"(address) : "memory"); // finds deadlock
}

KERNEL(failedAssert) {
    assert(in[I] < 128 - FAULTY); // finds assert
}

// Idioms that look like mistakes, and mistakes that look like idioms.

KERNEL(loadThatTheOptimiserHoists) {
    __shared__ int tile[64];
    const int count = in[40];
    if (T < count) tile[T] = in[I];
    __syncthreads();
    int sum = 0;
#pragma unroll
    for (int index = 0; index < 64; ++index)
        if (index < count + FAULTY) sum += tile[index]; // finds uninitialized
    out[I] = sum; // finds uninitialized
}

KERNEL(compareAndSwapLoop) {
    int old = out[0], assumed; // finds race
    do {
        assumed = old;
        const int wanted = __float_as_int(fmaxf(__int_as_float(assumed), in[I]));
        old = FAULTY ? (atomicExch(out, wanted), assumed) : atomicCAS(out, assumed, wanted); // finds race
    } while (old != assumed);
}

KERNEL(bitFields) {
    __shared__ struct { unsigned low : 5, high : 9; } packed[64];
    if (!FAULTY) packed[T].low = in[I];
    __syncthreads();
    out[I] = packed[63 - T].low * 3; // finds uninitialized
}

KERNEL(barrierInsideReductionStep) {
    __shared__ int tile[64];
    tile[T] = in[I];
    __syncthreads();
    for (int reach = 32; reach > 0; reach /= 2) {
        if (T < reach) {
            tile[T] += tile[T + reach];
            if (FAULTY) __syncthreads(); // finds barrier
        }
        if (!FAULTY) __syncthreads();
    }
    if (T == 0) out[blockIdx.x] = tile[0];
}

__device__ void put(int* out, int value) { out[I] = value; }

KERNEL(barrierUnderBoundsCheck) {
#if !FAULTY
    if (I >= in[100]) {
        put(out, 0);
        return;
    }
#endif
    if (I < in[100]) {
        __syncthreads(); // finds barrier
        put(out, 1);
    }
}

KERNEL(returnFromAFunction) {
    [&] {
        if (!FAULTY && I >= in[100])
            return;
        if (I < in[100])
            __syncthreads(); // finds barrier
        out[I] = 1;
    }();
}

KERNEL(asyncCopyIntoUsedTile) {
    __shared__ int tile[64];
    tile[T] = 0;
    const unsigned target = __cvta_generic_to_shared(&tile[T]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(target), "l"(in + I) : "memory");
    if (!FAULTY) asm volatile("cp.async.wait_all;" ::: "memory");
    out[I] = tile[T]; // finds uninitialized
}

KERNEL(volatileCounter) {
    volatile int* counter = out + (FAULTY ? 0 : I);
    *counter = *counter + 1; // finds race
}

KERNEL(forgottenBlockIndex) {
    out[FAULTY ? T : I] = in[T] * 2; // finds race
}

// Values that are undefined matter only where they are used.

KERNEL(sumNeverSet) {
    int total;
    if (!FAULTY)
        total = 0;
    for (int index = 0; index < in[3]; ++index)
        total += in[index]; // finds uninitialized
    out[I] = total; // finds uninitialized
}

KERNEL(setOnOnePathOnly) {
    int bonus;
    if (T < 10)
        bonus = in[I];
    int copy = bonus;
    if (T < 10 + FAULTY)
        out[I] = copy * 2; // finds uninitialized
}

KERNEL(shuffleFromLaneThatLeft) {
    if (T % 32 >= 20)
        return;
    const int next = __shfl_down_sync(0x000fffff, in[I], 1); // finds warp-mask
    if (T % 32 < 19 + FAULTY)
        out[I] = next; // finds warp-mask
}

KERNEL(divisionByZero) {
    out[I] = 1000 / (in[I] + 1 - FAULTY); // finds division-by-zero
}

KERNEL(remainderOfZero) {
    out[I] = 1000ULL % (in[I] + 1 - FAULTY); // finds division-by-zero
}

// Overruns that stay inside an object.

KERNEL(overrunIntoNextRow) {
    __shared__ int tile[9][8];
    tile[T / 8][T % 8] = in[I];
    tile[8][T % 8] = 0;
    __syncthreads();
    out[I] = tile[T / 8][T % 7 + 1 + FAULTY]; // finds out-of-bounds
}

KERNEL(overrunIntoNextMember) {
    struct {
        int first[4], second[4];
    } both = {};
    both.first[in[I] % (4 + FAULTY)] = 1; // finds out-of-bounds
    out[I] = both.first[in[I] % 3] + both.second[in[I] % 4];
}

KERNEL(overrunIntoNextLocalArray) {
    int first[4] = {}, second[4] = {};
    first[in[I] % (4 + FAULTY)] = 1; // finds out-of-bounds
    second[in[I] % 4] = 2;
    out[I] = first[in[I] % 3] + second[in[I] % 3];
}

// Locks, flags and scopes.

__device__ int locks[2];

KERNEL(twoLocksRoundOnePlace) {
    if (T > 0)
        return;
    int* mine = &locks[FAULTY ? blockIdx.x : 0];
    while (atomicCAS(mine, 0, 1) != 0) {}
    __threadfence();
    out[0] += 1; // finds race
    __threadfence();
    atomicExch(mine, 0);
}

KERNEL(lockWithoutAcquireFence) {
    if (T > 0)
        return;
    while (atomicCAS(&lock, 0, 1) != 0) {}
    if (!FAULTY)
        __threadfence();
    out[0] += 1; // finds race
    __threadfence();
    atomicExch(&lock, 0);
}

KERNEL(atomicOfTooNarrowAScope) {
    atomicAdd_block(&out[FAULTY ? 0 : blockIdx.x], 1); // finds race
}

KERNEL(volatileDataWithoutOrder) {
    volatile int* data = out;
    if (T == 0)
        data[FAULTY ? 0 : blockIdx.x] = blockIdx.x + 1; // finds race
}

KERNEL(lastBlockResetsTheCounter) {
    if (T > 0)
        return;
    out[I] = in[I];
    __threadfence();
    if (atomicInc(&arrivals, 2) == 1 - FAULTY) // finds race
        arrivals = 0; // finds race
}

KERNEL(unwrittenValueThatIsDiscarded) {
    __shared__ int tile[64];
    if (T < 40)
        tile[T] = in[I];
    __syncthreads();
    const int value = tile[T]; // finds uninitialized
    out[I] = T < 40 + FAULTY ? value : 0; // finds uninitialized
}
