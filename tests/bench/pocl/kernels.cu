// Each takes n, two inputs and an output. kernels.cl has the same in OpenCL, statement for statement.

extern "C" __global__ void tiled(int n, const float* a, const float* b, float* out) {
    __shared__ float aTile[16][16];
    __shared__ float bTile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        aTile[y][x] = a[row * n + start + x];
        bTile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += aTile[y][k] * bTile[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

extern "C" __global__ void stencil(int n, const float* a, const float*, float* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        int i = y * n + x;
        out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }
}

extern "C" __global__ void halvingSum(int n, const float* a, const float*, float* out) {
    __shared__ float sums[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? a[i] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step)
            sums[t] += sums[t + step];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

extern "C" __global__ void mandelbrot(int n, const float*, const float*, float* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float cx = fmaf(x, 3.0f / n, -2.0f), cy = fmaf(y, 3.0f / n, -1.5f), zx = 0, zy = 0;
    int rounds = 0;
    while (rounds < 256 && fmaf(zx, zx, zy * zy) < 4) {
        float next = fmaf(zx, zx, fmaf(-zy, zy, cx));
        zy = fmaf(2 * zx, zy, cy);
        zx = next;
        ++rounds;
    }
    out[y * n + x] = rounds;
}

extern "C" __global__ void histogram(int n, const float* a, const float*, unsigned* out) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[(int)a[i]], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

extern "C" __global__ void bodies(int n, const float4* a, const float*, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 own = a[i];
    float energy = 0;
    for (int j = 0; j < n; ++j) {
        float4 other = a[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        energy += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + 1);
    }
    out[i] = energy;
}

extern "C" __global__ void transpose(int n, const float* a, const float*, float* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[x * n + y] = a[y * n + x];
}

// PoCL has no shuffles, so its form passes the values through local memory.
extern "C" __global__ void warpScan(int n, const float* a, const float*, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = a[i];
    for (int step = 1; step < 32; step *= 2) {
        float before = __shfl_up_sync(~0U, sum, step);
        if (threadIdx.x % 32 >= step)
            sum += before;
    }
    out[i] = sum;
}
