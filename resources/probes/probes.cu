// Each launch here measures one property of a GPU. `sms` is its number of multiprocessors, `l2` the bytes of its L2,
// and `smem` the most shared memory of a block. A GPU profile needs some of them. The others show how closely the model
// follows each mechanism, and give the constants that it takes from the H100 for all GPUs.
#include <cuda_fp16.h>
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

//> launch: nothing | 1 | 32 |
//> wave: nothing | sms*8 | 256 |
//> small blocks: nothing | sms*200 | 32 |
//> medium blocks: nothing | sms*200 | 256 |
//> large blocks: nothing | sms*200 | 1024 |
//> one small block at a time: nothing | sms*100 | 32 | shared=smem
//> one medium block at a time: nothing | sms*100 | 256 | shared=smem
//> one large block at a time: nothing | sms*100 | 1024 | shared=smem
__global__ void nothing() {}

//> one store: touch | 1 | 32 | mode=0; data=zeros(64)
//> one load and store: touch | 1 | 32 | mode=1; data=zeros(64)
//> large blocks with a store: touch | sms*200 | 1024 | mode=0; data=zeros(64)
__global__ void touch(int mode, int* data) {
    if (mode == 1)
        data[32 + threadIdx.x] = data[threadIdx.x];
    else if (blockIdx.x == 0 && threadIdx.x < 32)
        data[threadIdx.x] = 1;
}

//> a store at a time: lastStore | sms*100 | 32 | shared=smem; data=zeros(sms*3200)
//> medium stores at a time: lastStore | sms*100 | 256 | shared=smem; data=zeros(sms*25600)
__global__ void lastStore(int* data) {
    data[INDEX] = 1;
}

//> clock: spin | 1 | 1 | cycles=1000000
__global__ void spin(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {}
}

/// `Chains` independent chains, each of `rounds` × 16 dependent steps.
template <int Chains, typename T, typename Step>
__device__ void repeat(int rounds, T* data, Step step) {
    T values[Chains];
    for (int chain = 0; chain < Chains; ++chain)
        values[chain] = data[threadIdx.x + chain];
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int turn = 0; turn < 16; ++turn)
            for (T& value : values)
                value = step(value);
    }
    for (int chain = 0; chain < Chains; ++chain)
        if (rounds < 0)
            data[threadIdx.x + chain] = values[chain];
}

#define CHAINS(name, T, statement)                                                                                     \
    __global__ void name##Latency(int rounds, T* data) {                                                               \
        repeat<1>(rounds, data, [](T x) { statement; return x; });                                                     \
    }                                                                                                                  \
    __global__ void name##Rate(int rounds, T* data) {                                                                  \
        repeat<4>(rounds, data, [](T x) { statement; return x; });                                                     \
    }

//> single rate: singleRate | sms | 1024 | rounds=1000; data=zeros(1100)
CHAINS(single, float, asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x)))

//> double latency: doubleLatency | 1 | 32 | rounds=1000; data=zeros(1100)
//> double rate: doubleRate | sms | 1024 | rounds=100; data=zeros(1100)
CHAINS(double, double, asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+d"(x)))

//> special latency: specialLatency | 1 | 32 | rounds=1000; data=zeros(1100)
//> special rate: specialRate | sms | 1024 | rounds=100; data=zeros(1100)
CHAINS(special, float, asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)))

//> conversion latency: conversionLatency | 1 | 32 | rounds=1000; data=zeros(1100)
//> conversion rate: conversionRate | sms | 1024 | rounds=100; data=zeros(1100)
CHAINS(conversion, float, asm volatile("{ .reg .f64 d; cvt.f64.f32 d, %0; add.f64 d, d, d; cvt.rn.f32.f64 %0, d; }" : "+f"(x)))

//> shuffle latency: shuffleLatency | 1 | 32 | rounds=1000; data=zeros(1100)
//> shuffle rate: shuffleRate | sms | 1024 | rounds=100; data=zeros(1100)
CHAINS(shuffle, int, asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(x)))

//> barrier of a warp: barrierLatency | 1 | 32 | rounds=500; data=zeros(1100)
//> barrier of 8 warps: barrierLatency | 1 | 256 | rounds=500; data=zeros(1100)
//> barrier of 32 warps: barrierLatency | 1 | 1024 | rounds=500; data=zeros(1100)
//> barrier rate: barrierLatency | sms*4 | 256 | rounds=500; data=zeros(1100)
CHAINS(barrier, int, __syncthreads())

#if __CUDA_ARCH__ >= 800
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
#else
#define HALF_MMA "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
#define MMA HALF_MMA HALF_MMA
#endif
//> tensor latency: tensorLatency | 1 | 32 | rounds=500; data=zeros(1100)
//> tensor rate: tensorRate | sms | 512 | rounds=100; data=zeros(1100)
CHAINS(tensor, float4, asm volatile(MMA : "+f"(x.x), "+f"(x.y), "+f"(x.z), "+f"(x.w) : "r"(threadIdx.x)))

//> branch latency: branches | 1 | 32 | rounds=20000; data=zeros(32)
//> branch rate: branches | sms*2 | 1024 | rounds=2000; data=zeros(1024)
__global__ void branches(int rounds, float* data) {
    float value = data[threadIdx.x];
#pragma unroll 1
    for (int round = 0; round < rounds; ++round)
        value = value * value + 1;
    data[threadIdx.x] = value;
}

//> shared latency: sharedChase | 1 | 32 | rounds=500; data=zeros(1100)
//> shared rate: sharedChase | sms*2 | 1024 | rounds=200; data=zeros(1100)
__global__ void sharedChase(int rounds, unsigned* data) {
    __shared__ unsigned next[32];
    const unsigned own = __cvta_generic_to_shared(&next[threadIdx.x % 32]);
    next[threadIdx.x % 32] = own;
    __syncthreads();
    data[threadIdx.x] = own;
    repeat<1>(rounds, data, [](unsigned x) {
        asm volatile("ld.shared.u32 %0, [%0];" : "+r"(x)::"memory");
        return x;
    });
}

// Lane i of a warp takes part in the word i * step.
//> shared atomics apart: sharedAtomics | sms | 1024 | rounds=1000; step=1; data=zeros(1)
//> shared atomics together: sharedAtomics | sms | 1024 | rounds=200; step=0; data=zeros(1)
__global__ void sharedAtomics(int rounds, int step, int* data) {
    __shared__ int counts[1024];
    for (int round = 0; round < rounds; ++round)
        atomicAdd(&counts[threadIdx.x * step], round);
    if (rounds < 0)
        *data = counts[5];
}

// One thread's loads each wait for the last. They go round `lines` lines of 128 bytes, which hold zeros.
//> chase in l1: chase | 1 | 1 | rounds=20000; lines=64; data=zeros(lines*32)
//> chase in l2: chase | 1 | 1 | rounds=8192; lines=8192; data=zeros(lines*32)
//> chase in memory: chase | sms | 1 | rounds=8192; lines=1<<21; data=zeros(lines*32)
//> a warp's chase in l2: chase | 1 | 32 | rounds=1024; lines=32768; data=zeros(lines*32)
//> a warp's chase in memory: chase | sms | 32 | rounds=256; lines=1<<21; data=zeros(lines*32)
__global__ void chase(int rounds, unsigned lines, unsigned* data) {
    unsigned line = INDEX * rounds * 4099U;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round)
        line += data[(line & (lines - 1)) * 32] + 4099;
    if (rounds < 0)
        *data = line;
}

//> l1 latency: l1Chase | 1 | 1 | rounds=500; data=zeros(64)
__global__ void l1Chase(int rounds, unsigned* data) {
    repeat<1>(rounds, data, [data](unsigned x) {
        asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(x) : "l"(data + x));
        return x;
    });
}

// Each thread has one load on its way at a time, so the time tells the latency under that load.
//> loads 1: oneAtATime | sms*1 | 256 | n=1<<25; writes=0; in=zeros(n); out=ones(n)
//> loads 2: oneAtATime | sms*2 | 256 | n=1<<25; writes=0; in=zeros(n); out=ones(n)
//> loads 4: oneAtATime | sms*4 | 256 | n=1<<25; writes=0; in=zeros(n); out=ones(n)
//> loads 6: oneAtATime | sms*6 | 256 | n=1<<25; writes=0; in=zeros(n); out=ones(n)
//> loads 8: oneAtATime | sms*8 | 256 | n=1<<25; writes=0; in=zeros(n); out=ones(n)
//> copies 1: oneAtATime | sms*1 | 256 | n=1<<25; writes=1; in=zeros(n); out=ones(n)
//> copies 2: oneAtATime | sms*2 | 256 | n=1<<25; writes=1; in=zeros(n); out=ones(n)
//> copies 4: oneAtATime | sms*4 | 256 | n=1<<25; writes=1; in=zeros(n); out=ones(n)
//> copies 6: oneAtATime | sms*6 | 256 | n=1<<25; writes=1; in=zeros(n); out=ones(n)
//> copies 8: oneAtATime | sms*8 | 256 | n=1<<25; writes=1; in=zeros(n); out=ones(n)
__global__ void oneAtATime(int n, int writes, const float2* in, float2* out) {
#pragma unroll 1
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        const float2 value = in[i];
        if (writes != 0 || value.x + value.y < 0)
            out[i] = value;
    }
}

// Each lane loads a word, `step` words after its neighbour's, from an array that L1 holds.
//> l1 rows: l1Loads | sms*2 | 1024 | rounds=200; step=1; data=zeros(4096)
//> l1 sectors: l1Loads | sms*2 | 1024 | rounds=50; step=8; data=zeros(4096)
//> l1 lines: l1Loads | sms*2 | 1024 | rounds=20; step=32; data=zeros(4096)
//> l1 lines on all banks: l1Loads | sms*2 | 1024 | rounds=20; step=33; data=zeros(4096)
__global__ void l1Loads(int rounds, int step, float* data) {
    const float* own = data + threadIdx.x % 32 * step;
    float sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int turn = 0; turn < 8; ++turn) {
            float value;
            asm volatile("ld.global.ca.f32 %0, [%1];" : "=f"(value) : "l"(own + turn * 32 + round % 2 * 1024));
            sum += value;
        }
    }
    if (rounds < 0)
        *data = sum;
}

// The grid goes `rounds` times over n vectors.
//> l2 reads: read | sms*2 | 1024 | n=l2/128; rounds=40; data=zeros(n)
//> one multiprocessor reads: read | 1 | 1024 | n=l2/256; rounds=2; data=zeros(n)
//> reads of 3/8 of l2: read | sms*2 | 1024 | n=l2/128*3; rounds=1; data=zeros(n)
//> reads of 4/8 of l2: read | sms*2 | 1024 | n=l2/128*4; rounds=1; data=zeros(n)
//> reads of 5/8 of l2: read | sms*2 | 1024 | n=l2/128*5; rounds=1; data=zeros(n)
//> reads of 6/8 of l2: read | sms*2 | 1024 | n=l2/128*6; rounds=1; data=zeros(n)
//> reads of 8/8 of l2: read | sms*2 | 1024 | n=l2/128*8; rounds=1; data=zeros(n)
//> reads of 12/8 of l2: read | sms*2 | 1024 | n=l2/128*12; rounds=1; data=zeros(n)
//> memory reads: read | sms*2 | 1024 | n=1<<25; rounds=1; data=zeros(n)
__global__ void read(int n, int rounds, float4* data) {
    float sum = 0;
    for (int round = 0; round < rounds; ++round) {
#pragma unroll 4
        for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) {
            const float4 value = __ldcg(&data[i]);
            sum += value.x + value.y + value.z + value.w;
        }
    }
    if (sum < 0)
        data->x = sum;
}

//> l2 writes: write | sms*2 | 1024 | n=l2/128; rounds=20; data=zeros(n)
//> one multiprocessor writes: write | 1 | 1024 | n=l2/256; rounds=2; data=zeros(n)
//> writes of 4/8 of l2: write | sms*2 | 1024 | n=l2/128*4; rounds=1; data=zeros(n)
//> writes of 8/8 of l2: write | sms*2 | 1024 | n=l2/128*8; rounds=1; data=zeros(n)
//> memory writes: write | sms*2 | 1024 | n=1<<25; rounds=1; data=zeros(n)
__global__ void write(int n, int rounds, float4* data) {
    for (int round = 0; round < rounds; ++round)
        for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
            __stcg(&data[i], make_float4(round + 1, i, 1, 1));
}

//> memory copy: copy | n/256 | 256 | n=1<<24; in=zeros(n); out=ones(n)
__global__ void copy(int n, const float4* in, float4* out) {
    out[INDEX] = in[INDEX];
}

enum Way { Load, Store, Add, AddFloat, Fetch };

// Each lane takes one word of n, which is a power of two: at random where `step` is 0, and else `step` words after its
// neighbour's.
//> l2 random reads: scattered | sms*16 | 256 | way=0; n=1<<19; step=0; rounds=32; data=zeros(n)
//> l2 random writes: scattered | sms*16 | 256 | way=1; n=1<<19; step=0; rounds=16; data=zeros(n)
//> l2 writes by sector: scattered | sms*16 | 256 | way=1; n=1<<19; step=8; rounds=16; data=zeros(n)
//> memory random reads: scattered | sms*16 | 256 | way=0; n=1<<27; step=0; rounds=16; data=zeros(n)
//> memory reads by line: scattered | sms*16 | 256 | way=0; n=1<<27; step=32; rounds=7; data=zeros(n)
//> memory random writes: scattered | sms*16 | 256 | way=1; n=1<<27; step=0; rounds=8; data=zeros(n)
//> memory writes by sector: scattered | sms*16 | 256 | way=1; n=1<<27; step=8; rounds=24; data=zeros(n)
//> memory writes by line: scattered | sms*16 | 256 | way=1; n=1<<27; step=32; rounds=7; data=zeros(n)
//> random atomics: scattered | sms*16 | 256 | way=2; n=1<<19; step=0; rounds=16; data=zeros(n)
//> atomics in rows: scattered | sms*16 | 256 | way=2; n=1<<19; step=1; rounds=32; data=zeros(n)
//> atomics on one row: scattered | sms*16 | 256 | way=2; n=32; step=1; rounds=2; data=zeros(n)
//> atomics on one sector: scattered | sms*4 | 256 | way=2; n=8; step=0; rounds=1; data=zeros(n)
//> atomics on eight rows: scattered | sms*16 | 256 | way=2; n=256; step=0; rounds=1; data=zeros(n)
//> atomics on 128 rows: scattered | sms*16 | 256 | way=2; n=4096; step=0; rounds=4; data=zeros(n)
//> atomics on one word: scattered | sms | 256 | way=2; n=1; step=1; rounds=4; data=zeros(n)
//> float atomics on one word: scattered | sms | 256 | way=3; n=1; step=1; rounds=4; data=zeros(n)
//> fetching atomics on one word: scattered | sms | 256 | way=4; n=1; step=1; rounds=4; data=zeros(n)
//> stores to one row: scattered | sms*16 | 256 | way=1; n=32; step=1; rounds=4; data=zeros(n)
//> loads from one row: scattered | sms*16 | 256 | way=0; n=32; step=1; rounds=8; data=zeros(n)
__global__ void scattered(int way, unsigned n, unsigned step, int rounds, unsigned* data) {
    unsigned sum = 0;
#pragma unroll 4
    for (int round = 0; round < rounds; ++round) {
        const unsigned turn = round * gridDim.x * blockDim.x + INDEX;
        unsigned mixed = turn * 0x9e3779b1U;
        mixed = (mixed ^ mixed >> 15) * 0x85ebca77U;
        unsigned* word = data + ((step != 0 ? turn * step : mixed ^ mixed >> 13) & (n - 1));
        if (way == Load)
            sum += __ldcg(word);
        else if (way == Store)
            __stcg(word, turn + 1);
        else if (way == Add)
            atomicAdd(word, turn);
        else if (way == AddFloat)
            atomicAdd(reinterpret_cast<float*>(word), 1.0f);
        else
            sum += atomicAdd(word, turn);
    }
    if (sum == 0x12345)
        *data = sum;
}

//> lone atomics on one word: loneAtomics | sms*4 | 256 | rounds=16; data=zeros(1)
__global__ void loneAtomics(int rounds, float* data) {
    for (int round = 0; round < rounds && threadIdx.x % 32 == 0; ++round)
        atomicAdd(data, 1.0f);
}

// `Length` instructions of 16 bytes each, in a loop that the caches for instructions may or may not hold.
template <int Length>
__device__ void longCode(int rounds, float* data) {
    float values[4] = {data[threadIdx.x], 1, 2, 3};
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int turn = 0; turn < Length; ++turn)
            asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(values[turn % 4]));
    }
    if (rounds < 0)
        data[threadIdx.x] = values[0] + values[1] + values[2] + values[3];
}

#define LONG_CODE(kib) __global__ void code##kib(int rounds, float* data) { longCode<64 * kib>(rounds, data); }
//> one warp in 16 KiB of code: code16 | 1 | 32 | rounds=256; data=zeros(1024)
//> one warp in 64 KiB of code: code64 | 1 | 32 | rounds=64; data=zeros(1024)
//> one warp in 256 KiB of code: code256 | 1 | 32 | rounds=16; data=zeros(1024)
//> one pass through 64 KiB of code: code64 | 1 | 32 | rounds=1; data=zeros(1024)
//> small blocks in 16 KiB of code: code16 | sms*256 | 64 | rounds=1; data=zeros(1024)
//> small blocks in 64 KiB of code: code64 | sms*128 | 64 | rounds=1; data=zeros(1024)
//> small blocks in 256 KiB of code: code256 | sms*128 | 64 | rounds=1; data=zeros(1024)
//> large blocks in 256 KiB of code: code256 | sms*8 | 1024 | rounds=1; data=zeros(1024)
LONG_CODE(16)
LONG_CODE(64)
LONG_CODE(256)

__constant__ unsigned table[8192];

// Each load goes `stride` words on in a table of `words`, and `step` words after the neighbouring lane's.
//> constant latency: constantChase | 1 | 32 | rounds=200; words=256; stride=1; step=0; data=zeros(1024)
//> constants of 16 KiB: constantChase | 1 | 32 | rounds=200; words=4096; stride=16; step=0; data=zeros(1024)
//> constant rate: constantChase | sms*2 | 1024 | rounds=50; words=256; stride=1; step=0; data=zeros(1024)
//> constant rate in 16 KiB: constantChase | sms*2 | 1024 | rounds=50; words=4096; stride=16; step=0; data=zeros(1024)
//> constants apart: constantChase | sms*2 | 1024 | rounds=5; words=256; stride=1; step=1; data=zeros(1024)
//> one warp's constants apart: constantChase | 1 | 32 | rounds=20; words=256; stride=1; step=1; data=zeros(1024)
__global__ void constantChase(int rounds, unsigned words, unsigned stride, unsigned step, unsigned* data) {
    data[threadIdx.x] = threadIdx.x * step;
    repeat<1>(rounds, data, [=](unsigned x) { return x + stride + table[x & (words - 1)]; });
}

// Each lane writes the first `count` words of its own `size`, one store after the other, or first loads each.
//> one member of 8: members | sms*16 | 256 | n=1<<21; size=8; count=1; loads=0; rounds=16; data=zeros(n)
//> two members of 8: members | sms*16 | 256 | n=1<<21; size=8; count=2; loads=0; rounds=16; data=zeros(n)
//> all members of 8: members | sms*16 | 256 | n=1<<21; size=8; count=8; loads=0; rounds=4; data=zeros(n)
//> all members of 4: members | sms*16 | 256 | n=1<<21; size=4; count=4; loads=0; rounds=8; data=zeros(n)
//> all members of 2: members | sms*16 | 256 | n=1<<21; size=2; count=2; loads=0; rounds=16; data=zeros(n)
//> all members of 32: members | sms*16 | 256 | n=1<<21; size=32; count=32; loads=0; rounds=1; data=zeros(n)
//> one member of 32: members | sms*16 | 256 | n=1<<21; size=32; count=1; loads=0; rounds=16; data=zeros(n)
//> whole lines: members | sms*16 | 256 | n=1<<21; size=1; count=1; loads=0; rounds=32; data=zeros(n)
//> updating members of 8: members | sms*16 | 256 | n=1<<21; size=8; count=8; loads=1; rounds=4; data=zeros(n)
//> updating one word: members | 1 | 1 | n=1; size=1; count=1; loads=1; rounds=2000; data=zeros(n)
//> updating a warp's words: members | sms*16 | 256 | n=1<<21; size=0; count=1; loads=1; rounds=16; data=zeros(n)
__global__ void members(unsigned n, unsigned size, int count, int loads, int rounds, unsigned* data) {
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
        unsigned* own = data + ((size != 0 ? (round * gridDim.x * blockDim.x + INDEX) * size : INDEX) & (n - 1));
#pragma unroll 1
        for (int member = 0; member < count; ++member) {
            unsigned value = round;
            if (loads != 0)
                asm volatile("ld.global.u32 %0, [%1];" : "=r"(value) : "l"(own + member) : "memory");
            asm volatile("st.global.u32 [%0], %1;" ::"l"(own + member), "r"(value + 1) : "memory");
        }
    }
}

// Each thread goes through `words` of its local memory, and adds to each.
//> local memory in l1: localMemory | sms*2 | 256 | rounds=200; words=16; data=zeros(1)
//> local memory in l2: localMemory | sms*8 | 256 | rounds=20; words=24; data=zeros(1)
//> local memory beyond l1: localMemory | sms*4 | 256 | rounds=10; words=64; data=zeros(1)
//> local memory beyond l2: localMemory | sms*8 | 256 | rounds=4; words=256; data=zeros(1)
__global__ void localMemory(int rounds, int words, int* data) {
    int own[256];
    for (int word = 0; word < words; ++word)
        own[word] = word;
    for (int round = 0; round < rounds; ++round)
        for (int word = 0; word < words; ++word)
            own[word] += round;
    if (own[threadIdx.x % words] == -1)
        *data = 1;
}

//> shared float atomics apart: sharedFloatAtomics | sms | 1024 | rounds=200; step=1; data=zeros(1)
//> shared float atomics together: sharedFloatAtomics | sms | 256 | rounds=2; step=0; data=zeros(1)
//> one warp's shared float atomics: sharedFloatAtomics | sms | 32 | rounds=20; step=0; data=zeros(1)
__global__ void sharedFloatAtomics(int rounds, int step, float* data) {
    __shared__ float sums[1024];
    sums[threadIdx.x] = 0;
    __syncthreads();
    for (int round = 0; round < rounds; ++round)
        atomicAdd(&sums[threadIdx.x * step], 1.0f);
    if (rounds < 0)
        *data = sums[5];
}

// Each block reads its own `n` vectors twice, so L2 must hold those of all resident blocks meanwhile.
//> second pass within l2: twoPasses | sms*64 | 256 | n=l2/sms/8/16/4/256*256; data=zeros(sms*64*n)
//> second pass over half of l2: twoPasses | sms*32 | 256 | n=l2/sms/8/16/2/256*256; data=zeros(sms*32*n)
//> second pass over all of l2: twoPasses | sms*32 | 256 | n=l2/sms/8/16/256*256; data=zeros(sms*32*n)
//> second pass beyond l2: twoPasses | sms*16 | 256 | n=l2/sms/8/16*2/256*256; data=zeros(sms*16*n)
__global__ void twoPasses(int n, float4* data) {
    float sum = 0;
    for (int pass = 0; pass < 2; ++pass) {
#pragma unroll 4
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            const float4 value = __ldcg(&data[blockIdx.x * n + i]);
            sum += value.x + value.y + value.z + value.w;
        }
    }
    if (sum < 0)
        data->x = sum;
}

// A warp's lanes load from `rows` lines that L1 holds, `width` words side by side in each.
//> l1 one word: l1Shapes | sms*2 | 1024 | rounds=200; width=1; pitch=0; start=0; data=zeros(8192)
//> l1 unaligned rows: l1Shapes | sms*2 | 1024 | rounds=200; width=32; pitch=0; start=1; data=zeros(8192)
//> l1 two rows: l1Shapes | sms*2 | 1024 | rounds=200; width=16; pitch=256; start=0; data=zeros(8192)
//> l1 two rows on all banks: l1Shapes | sms*2 | 1024 | rounds=200; width=16; pitch=272; start=0; data=zeros(8192)
//> l1 four rows on all banks: l1Shapes | sms*2 | 1024 | rounds=100; width=8; pitch=264; start=0; data=zeros(8192)
//> l1 eight rows on all banks: l1Shapes | sms*2 | 1024 | rounds=100; width=4; pitch=260; start=0; data=zeros(8192)
__global__ void l1Shapes(int rounds, int width, int pitch, int start, float* data) {
    const float* own = data + start + (width > 1 ? threadIdx.x % 32 / width * pitch + threadIdx.x % width : 0);
    float sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int turn = 0; turn < 8; ++turn) {
            float value;
            asm volatile("ld.global.ca.f32 %0, [%1];" : "=f"(value) : "l"(own + turn * 32 + round % 2 * 4096));
            sum += value;
        }
    }
    if (rounds < 0)
        *data = sum;
}

/// Each lane writes `Count` words of its own `size`, in stores that follow each other at once.
template <int Count>
__device__ void storeTogether(unsigned n, unsigned size, int rounds, unsigned* data) {
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
        unsigned* own = data + ((round * gridDim.x * blockDim.x + INDEX) * size & (n - 1));
#pragma unroll
        for (int member = 0; member < Count; ++member)
            asm volatile("st.global.u32 [%0], %1;" ::"l"(own + member), "r"(round + 1) : "memory");
    }
}

#define STORES(count)                                                                                                  \
    __global__ void stores##count(unsigned n, unsigned size, int rounds, unsigned* data) {                             \
        storeTogether<count>(n, size, rounds, data);                                                                   \
    }
//> 3 of 3 together: stores3 | sms*16 | 256 | n=1<<21; size=3; rounds=16; data=zeros(n+8)
//> 3 of 6 together: stores3 | sms*16 | 256 | n=1<<21; size=6; rounds=8; data=zeros(n+8)
//> 3 of 16 together: stores3 | sms*16 | 256 | n=1<<21; size=16; rounds=4; data=zeros(n+8)
//> 3 of 32 together: stores3 | sms*16 | 256 | n=1<<21; size=32; rounds=4; data=zeros(n+8)
//> 8 of 8 together: stores8 | sms*16 | 256 | n=1<<21; size=8; rounds=4; data=zeros(n+8)
//> 8 of 16 together: stores8 | sms*16 | 256 | n=1<<21; size=16; rounds=2; data=zeros(n+8)
STORES(3)
STORES(8)

#define WIDE "{ .reg .b32 low, high; mov.b64 {low, high}, %0; mul.wide.u32 %0, low, high; }"
#define MIX(name, text)                                                                                                \
    CHAINS(name, Mixed, asm volatile(text : "+l"(x.wide), "+r"(x.first), "+r"(x.second), "+f"(x.real)))
struct Mixed {
    long long wide;
    int first, second;
    float real;
};
// Products of integers, alone and beside instructions for the other units.
//> products: productRate | sms | 512 | rounds=100; data=zeros(1100)
MIX(product, "mad.lo.s32 %1, %1, %1, %2;")
//> products and floats: productFloatRate | sms | 512 | rounds=100; data=zeros(1100)
MIX(productFloat, "mad.lo.s32 %1, %1, %1, %2; fma.rn.f32 %3, %3, %3, %3;")
//> products and logic: productLogicRate | sms | 512 | rounds=100; data=zeros(1100)
MIX(productLogic, "mad.lo.s32 %1, %1, %1, %1; shf.l.wrap.b32 %2, %2, %2, %2;")
//> wide products: wideRate | sms | 512 | rounds=100; data=zeros(1100)
MIX(wide, WIDE)
//> wide products and floats: wideFloatRate | sms | 512 | rounds=100; data=zeros(1100)
MIX(wideFloat, WIDE "fma.rn.f32 %3, %3, %3, %3;")
//> wide products and logic: wideLogicRate | sms | 512 | rounds=100; data=zeros(1100)
MIX(wideLogic, WIDE "shf.l.wrap.b32 %2, %2, %2, %2; shf.l.wrap.b32 %2, %2, %2, %2;")
