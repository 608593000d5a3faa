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
