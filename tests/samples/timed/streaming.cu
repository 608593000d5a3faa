// Kernels that pass once over their data.
#include <cuda_fp16.h>
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

//> small: axpy | n/256 | 256 | n=1<<14; x=rand(n); y=rand(n)
//> cached: axpy | n/256 | 256 | n=1<<20; x=rand(n); y=rand(n)
//> large: axpy | n/256 | 256 | n=1<<25; x=rand(n); y=rand(n)
//> tiny blocks: axpy | n/32 | 32 | n=1<<22; x=rand(n); y=rand(n)
//> wide blocks: axpy | n/1024 | 1024 | n=1<<24; x=rand(n); y=rand(n)
__global__ void axpy(int n, const float* x, float* y) {
    int i = INDEX;
    if (i < n)
        y[i] = 2.5f * x[i] + y[i];
}

//> cached: add4 | n/128 | 128 | n=1<<18; a=rand(n); b=rand(n); c=zeros(n)
//> large: add4 | n/256 | 256 | n=1<<23; a=rand(n); b=rand(n); c=zeros(n)
__global__ void add4(int n, const float4* a, const float4* b, float4* c) {
    int i = INDEX;
    if (i < n) {
        float4 p = a[i], q = b[i];
        c[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
    }
}

//> one block: strideCopy | 1 | 256 | n=1<<20; in=rand(n); out=zeros(n)
//> few blocks: strideCopy | 32 | 128 | n=1<<23; in=rand(n); out=zeros(n)
//> full: strideCopy | 1056 | 256 | n=1<<25; in=rand(n); out=zeros(n)
__global__ void strideCopy(int n, const float* in, float* out) {
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}

//> cached: fill | n/256 | 256 | n=1<<21; out=zeros(n)
//> large: fill | n/512 | 512 | n=1<<25; out=zeros(n)
__global__ void fill(int n, int* out) {
    int i = INDEX;
    if (i < n)
        out[i] = i * 3;
}

//> two: stridedRead | n/256 | 256 | n=1<<23; step=2; in=rand(n*step); out=zeros(n)
//> eight: stridedRead | n/256 | 256 | n=1<<22; step=8; in=rand(n*step); out=zeros(n)
//> far: stridedRead | n/256 | 256 | n=1<<20; step=32; in=rand(n*step); out=zeros(n)
__global__ void stridedRead(int n, int step, const float* in, float* out) {
    int i = INDEX;
    if (i < n)
        out[i] = in[i * step];
}

//> two: stridedWrite | n/256 | 256 | n=1<<23; step=2; in=rand(n); out=zeros(n*step)
//> cached: stridedWrite | n/256 | 256 | n=1<<18; step=8; in=rand(n); out=zeros(n*step)
//> far: stridedWrite | n/256 | 256 | n=1<<21; step=16; in=rand(n); out=zeros(n*step)
__global__ void stridedWrite(int n, int step, const float* in, float* out) {
    int i = INDEX;
    if (i < n)
        out[i * step] = in[i];
}

//> cached: gather | n/256 | 256 | n=1<<21; where=randint(0, 1<<18, n); in=rand(1<<18); out=zeros(n)
//> large: gather | n/256 | 256 | n=1<<22; where=randint(0, 1<<26, n); in=rand(1<<26); out=zeros(n)
//> tiny table: gather | n/256 | 256 | n=1<<23; where=randint(0, 1024, n); in=rand(1024); out=zeros(n)
__global__ void gather(int n, const int* where, const float* in, float* out) {
    int i = INDEX;
    if (i < n)
        out[i] = in[where[i]];
}

//> cached: scatter | n/256 | 256 | n=1<<20; where=randint(0, n, n); out=zeros(n)
//> large: scatter | n/256 | 256 | n=1<<22; where=randint(0, 1<<25, n); out=zeros(1<<25)
__global__ void scatter(int n, const int* where, float* out) {
    int i = INDEX;
    if (i < n)
        out[where[i]] = 1;
}

struct Particle {
    float x, y, z, vx, vy, vz;
};

//> cached: moveParticles | n/256 | 256 | n=1<<18; all=rand(n)
//> large: moveParticles | n/256 | 256 | n=1<<22; all=rand(n)
__global__ void moveParticles(int n, Particle* all) {
    int i = INDEX;
    if (i < n) {
        all[i].x += 0.1f * all[i].vx;
        all[i].y += 0.1f * all[i].vy;
        all[i].z += 0.1f * all[i].vz;
    }
}

//> full hd: toGrey | w/16, h/8 | 16, 8 | w=1920; h=1080; rgb=randint(0, 255, 3*w*h); grey=zeros(w*h)
//> large: toGrey | w/32, h/8 | 32, 8 | w=8192; h=4096; rgb=randint(0, 255, 3*w*h); grey=zeros(w*h)
__global__ void toGrey(int w, int h, const unsigned char* rgb, unsigned char* grey) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) {
        int at = y * w + x;
        grey[at] = 0.21f * rgb[3 * at] + 0.72f * rgb[3 * at + 1] + 0.07f * rgb[3 * at + 2];
    }
}

//> cached: gelu | n/256 | 256 | n=1<<20; in=randn(n); out=zeros(n)
//> large: gelu | n/256 | 256 | n=1<<24; in=randn(n); out=zeros(n)
__global__ void gelu(int n, const float* in, float* out) {
    int i = INDEX;
    if (i < n) {
        float x = in[i];
        out[i] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
    }
}

//> cached: halfScale | n/256 | 256 | n=1<<20; a=rand(n); b=rand(n)
//> large: halfScale | n/256 | 256 | n=1<<24; a=rand(n); b=rand(n)
__global__ void halfScale(int n, const __half2* a, __half2* b) {
    int i = INDEX;
    if (i < n)
        b[i] = __hfma2(a[i], __float2half2_rn(0.5f), b[i]);
}

//> short: chunkPerThread | n/each/128 | 128 | n=1<<24; each=8; in=rand(n); out=zeros(n)
//> long: chunkPerThread | n/each/128 | 128 | n=1<<23; each=128; in=rand(n); out=zeros(n)
__global__ void chunkPerThread(int n, int each, const float* in, float* out) {
    int first = INDEX * each;
    for (int k = 0; k < each && first + k < n; ++k)
        out[first + k] = in[first + k] + 1;
}

//> cached: plainTranspose | n/32, n/8 | 32, 8 | n=1024; in=rand(n, n); out=zeros(n, n)
//> large: plainTranspose | n/32, n/8 | 32, 8 | n=4096; in=rand(n, n); out=zeros(n, n)
//> square blocks: plainTranspose | n/16, n/16 | 16, 16 | n=4096; in=rand(n, n); out=zeros(n, n)
__global__ void plainTranspose(int n, const float* in, float* out) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

template <int Pad>
__device__ void transposeTile(int n, const float* in, float* out) {
    __shared__ float tile[32][32 + Pad];
    for (int row = threadIdx.y; row < 32; row += blockDim.y)
        tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += blockDim.y)
        out[(blockIdx.x * 32 + row) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

//> cached: tiledTranspose | n/32, n/32 | 32, 8 | n=1024; in=rand(n, n); out=zeros(n, n)
//> large: tiledTranspose | n/32, n/32 | 32, 8 | n=4096; in=rand(n, n); out=zeros(n, n)
__global__ void tiledTranspose(int n, const float* in, float* out) {
    transposeTile<0>(n, in, out);
}

//> cached: paddedTranspose | n/32, n/32 | 32, 8 | n=1024; in=rand(n, n); out=zeros(n, n)
//> large: paddedTranspose | n/32, n/32 | 32, 8 | n=4096; in=rand(n, n); out=zeros(n, n)
//> wide blocks: paddedTranspose | n/32, n/32 | 32, 32 | n=4096; in=rand(n, n); out=zeros(n, n)
__global__ void paddedTranspose(int n, const float* in, float* out) {
    transposeTile<1>(n, in, out);
}

//> wide rows: embed | n | 128 | n=1<<15; width=1024; ids=randint(0, 32768, n); table=rand(32768*width); out=zeros(n*width)
//> narrow rows: embed | n | 64 | n=1<<16; width=64; ids=randint(0, 4096, n); table=rand(4096*width); out=zeros(n*width)
__global__ void embed(int n, int width, const int* ids, const float* table, float* out) {
    const float* row = table + size_t(ids[blockIdx.x]) * width;
    for (int k = threadIdx.x; k < width; k += blockDim.x)
        out[size_t(blockIdx.x) * width + k] = row[k];
}

//> cached: adamStep | n/256 | 256 | n=1<<19; weight=rand(n); grad=randn(n); mean=rand(n); variance=rand(n)
//> large: adamStep | n/512 | 512 | n=1<<24; weight=rand(n); grad=randn(n); mean=rand(n); variance=rand(n)
__global__ void adamStep(int n, float* weight, const float* grad, float* mean, float* variance) {
    int i = INDEX;
    if (i >= n)
        return;
    float g = grad[i], m = 0.9f * mean[i] + 0.1f * g, v = 0.99f * variance[i] + 0.01f * g * g;
    mean[i] = m;
    variance[i] = v;
    weight[i] -= 1e-3f * m / (sqrtf(v) + 1e-8f);
}
