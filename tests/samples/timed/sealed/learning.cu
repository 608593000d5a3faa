// Layers of neural networks.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define COLUMN (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__device__ float sumOfWarp(float value) {
    for (int reach = 16; reach > 0; reach /= 2)
        value += __shfl_xor_sync(~0U, value, reach);
    return value;
}

//> few rows: rmsNorm | rows/4 | 32, 4 | rows=256; n=1024; in=randn(rows, n); gain=rand(n); out=zeros(rows, n)
//> many rows: rmsNorm | rows/8 | 32, 8 | rows=16384; n=4096; in=randn(rows, n); gain=rand(n); out=zeros(rows, n)
__global__ void rmsNorm(int n, const __nv_bfloat16* in, const __nv_bfloat16* gain, __nv_bfloat16* out) {
    size_t start = size_t(blockIdx.x * blockDim.y + threadIdx.y) * n;
    float squares = 0;
    for (int i = threadIdx.x; i < n; i += 32)
        squares += float(in[start + i]) * float(in[start + i]);
    float scale = rsqrtf(sumOfWarp(squares) / n + 1e-5f);
    for (int i = threadIdx.x; i < n; i += 32)
        out[start + i] = float(in[start + i]) * scale * float(gain[i]);
}

//> short: rotatePairs | tokens, 32 | 64 | tokens=128; x=randn(tokens, 32, 128)
//> long: rotatePairs | tokens, 32 | 64 | tokens=8192; x=randn(tokens, 32, 128)
__global__ void rotatePairs(float* x) {
    float* head = x + (blockIdx.x * 32 + blockIdx.y) * 128;
    float angle = blockIdx.x * powf(10000, threadIdx.x / -64.f), a = head[threadIdx.x], b = head[threadIdx.x + 64];
    head[threadIdx.x] = a * cosf(angle) - b * sinf(angle);
    head[threadIdx.x + 64] = a * sinf(angle) + b * cosf(angle);
}

//> cached: gatedUnit | n/256 | 256 | n=1<<19; gate=randn(n); up=randn(n); out=zeros(n)
//> large: gatedUnit | n/512 | 512 | n=1<<25; gate=randn(n); up=randn(n); out=zeros(n)
__global__ void gatedUnit(int n, const __half2* gate, const __half2* up, __half2* out) {
    float2 g = __half22float2(gate[COLUMN]);
    out[COLUMN] = __floats2half2_rn(g.x / (1 + __expf(-g.x)), g.y / (1 + __expf(-g.y))) * up[COLUMN];
}

//> first layer: convolveChannels | side/16, side/16, 32 | 16, 16 | side=224; channels=3; in=rand(channels, side+2, side+2); weights=rand(32, channels, 9); out=zeros(32, side, side)
//> deep layer: convolveChannels | side/8, side/8, 128 | 8, 8 | side=56; channels=64; in=rand(channels, side+2, side+2); weights=rand(128, channels, 9); out=zeros(128, side, side)
__global__ void convolveChannels(int side, int channels, const float* in, const float* weights, float* out) {
    float sum = 0;
    for (int c = 0; c < channels; ++c)
        for (int k = 0; k < 9; ++k)
            sum += in[(c * (side + 2) + ROW + k / 3) * (side + 2) + COLUMN + k % 3] * weights[(blockIdx.z * channels + c) * 9 + k];
    out[(blockIdx.z * side + ROW) * side + COLUMN] = fmaxf(sum, 0);
}

//> medium: unfoldPatches | n/256 | 256 | side=112; n=64*side*side; in=rand(64, side, side); out=zeros(9, n)
__global__ void unfoldPatches(int side, const float* in, float* out) {
    int i = COLUMN, x = i % side, y = i / side % side, c = i / side / side;
    for (int k = 0; k < 9; ++k) {
        int u = x + k % 3 - 1, v = y + k / 3 - 1;
        out[((c * 9 + k) * side + y) * side + x] = u >= 0 && v >= 0 && u < side && v < side ? in[(c * side + v) * side + u] : 0;
    }
}

//> small: linearLayer | outputs/16, batch/16 | 16, 16 | batch=64; inputs=784; outputs=256; x=rand(batch, inputs); w=rand(outputs, inputs); y=zeros(batch, outputs)
//> large: linearLayer | outputs/32, batch/8 | 32, 8 | batch=1024; inputs=768; outputs=1024; x=rand(batch, inputs); w=rand(outputs, inputs); y=zeros(batch, outputs)
__global__ void linearLayer(int inputs, int outputs, const float* x, const float* w, float* y) {
    float sum = 0;
    for (int k = 0; k < inputs; ++k)
        sum += x[ROW * inputs + k] * w[COLUMN * inputs + k];
    y[ROW * outputs + COLUMN] = 1 / (1 + expf(-sum));
}

//> medium: columnsOfResults | n/64, n/64 | 512 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> large: columnsOfResults | n/64, n/64 | 512 | n=3072; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void columnsOfResults(int n, const float* a, const float* b, float* c) {
    __shared__ float left[64][8], right[8][64];
    int t = threadIdx.x;
    float sums[8] = {};
    for (int start = 0; start < n; start += 8) {
        left[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * n + start + t % 8];
        right[t / 64][t % 64] = b[(start + t / 64) * n + blockIdx.x * 64 + t % 64];
        __syncthreads();
        for (int k = 0; k < 8; ++k)
            for (int i = 0; i < 8; ++i)
                sums[i] += left[t / 64 * 8 + i][k] * right[k][t % 64];
        __syncthreads();
    }
    for (int i = 0; i < 8; ++i)
        c[(blockIdx.y * 64 + t / 64 * 8 + i) * n + blockIdx.x * 64 + t % 64] = sums[i];
}

//> medium: quantisedTimesVector | rows/4 | 32, 4 | rows=4096; n=1024; w=randint(0, 1<<30, rows, n); x=randint(0, 1<<30, n); y=zeros(rows)
//> large: quantisedTimesVector | rows/4 | 32, 4 | rows=28672; n=2048; w=randint(0, 1<<30, rows, n); x=randint(0, 1<<30, n); y=zeros(rows)
__global__ void quantisedTimesVector(int n, const int* w, const int* x, float* y) {
    int row = blockIdx.x * 4 + threadIdx.y, sum = 0;
    for (int k = threadIdx.x; k < n; k += 32)
        sum = __dp4a(w[row * n + k], x[k], sum);
    float total = sumOfWarp(sum);
    if (threadIdx.x == 0)
        y[row] = total;
}

//> short: attendOnline | tokens/64, 12 | 64 | tokens=256; q=randn(12, tokens, 32); k=randn(12, tokens, 32); v=randn(12, tokens, 32); out=zeros(12, tokens, 32)
//> long: attendOnline | tokens/64, 32 | 64 | tokens=2048; q=randn(32, tokens, 32); k=randn(32, tokens, 32); v=randn(32, tokens, 32); out=zeros(32, tokens, 32)
__global__ void attendOnline(int tokens, const float* q, const float* k, const float* v, float* out) {
    __shared__ float keys[64 * 32], values[64 * 32];
    int head = blockIdx.y * tokens * 32;
    float query[32], sums[32] = {}, most = -1e30f, total = 0;
    for (int d = 0; d < 32; ++d)
        query[d] = q[head + COLUMN * 32 + d];
    for (int start = 0; start < tokens; start += 64) {
        __syncthreads();
        for (int i = threadIdx.x; i < 64 * 32; i += 64) {
            keys[i] = k[head + start * 32 + i];
            values[i] = v[head + start * 32 + i];
        }
        __syncthreads();
        for (int j = 0; j < 64; ++j) {
            float score = 0;
            for (int d = 0; d < 32; ++d)
                score += query[d] * keys[j * 32 + d];
            float next = fmaxf(most, score), fade = __expf(most - next), weight = __expf(score - next);
            total = total * fade + weight;
            most = next;
            for (int d = 0; d < 32; ++d)
                sums[d] = sums[d] * fade + weight * values[j * 32 + d];
        }
    }
    for (int d = 0; d < 32; ++d)
        out[head + COLUMN * 32 + d] = sums[d] / total;
}

//> few rows: largestOfRow | rows | 1024 | rows=8; n=128000; in=randn(rows, n); out=zeros(rows)
//> many rows: largestOfRow | rows | 128 | rows=8192; n=4000; in=randn(rows, n); out=zeros(rows)
__global__ void largestOfRow(int n, const float* in, int* out) {
    __shared__ int places[1024];
    const float* row = in + size_t(blockIdx.x) * n;
    int best = threadIdx.x;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        best = row[i] > row[best] ? i : best;
    places[threadIdx.x] = best;
    for (int reach = blockDim.x / 2; reach > 0; reach /= 2) {
        __syncthreads();
        if (threadIdx.x < reach && row[places[threadIdx.x + reach]] > row[places[threadIdx.x]])
            places[threadIdx.x] = places[threadIdx.x + reach];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = places[0];
}

//> medium: addToEmbeddings | tokens | 256 | tokens=8192; n=768; ids=randint(0, 50000, tokens); slope=randn(tokens, n); table=zeros(50000, n)
//> small table: addToEmbeddings | tokens | 128 | tokens=16384; n=128; ids=randint(0, 256, tokens); slope=randn(tokens, n); table=zeros(256, n)
__global__ void addToEmbeddings(int n, const int* ids, const float* slope, float* table) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        atomicAdd(&table[ids[blockIdx.x] * n + i], slope[blockIdx.x * n + i]);
}

//> medium: swapHeads | n/256 | 256 | tokens=512; n=4*tokens*768; in=rand(n); out=zeros(n)
//> large: swapHeads | n/256 | 256 | tokens=1024; n=32*tokens*768; in=rand(n); out=zeros(n)
__global__ void swapHeads(int tokens, const float* in, float* out) {
    int i = COLUMN, d = i % 64, token = i / 64 % tokens, head = i / 64 / tokens % 12, batch = i / 768 / tokens;
    out[i] = in[((batch * tokens + token) * 12 + head) * 64 + d];
}

//> cached: dropOut | 528 | 256 | n=1<<21; x=rand(n)
//> large: dropOut | 1056 | 256 | n=1<<26; x=rand(n)
__global__ void dropOut(int n, float* x) {
    for (int i = COLUMN; i < n; i += gridDim.x * blockDim.x) {
        unsigned long long mixed = (i + 1) * 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        x[i] = mixed >> 40 < 1677721 ? 0 : x[i] * 1.111f;
    }
}

//> medium: channelStatistics | 256 | 512 | batch=32; area=784; in=randn(batch, 256, area); out=zeros(256, 2)
__global__ void channelStatistics(int batch, int area, const float* in, float* out) {
    __shared__ float sums[2];
    if (threadIdx.x < 2)
        sums[threadIdx.x] = 0;
    __syncthreads();
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < batch * area; i += blockDim.x) {
        float value = in[(i / area * gridDim.x + blockIdx.x) * area + i % area];
        sum += value;
        squares += value * value;
    }
    atomicAdd(&sums[0], sum);
    atomicAdd(&sums[1], squares);
    __syncthreads();
    if (threadIdx.x < 2)
        out[2 * blockIdx.x + threadIdx.x] = sums[threadIdx.x];
}
