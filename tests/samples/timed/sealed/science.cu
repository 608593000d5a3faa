// Simulations, linear algebra and graphs.
#define COLUMN (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

//> small: gameOfLife | n/16, n/16 | 16, 16 | n=512; in=randint(0, 2, n, n); out=zeros(n, n)
//> large: gameOfLife | n/32, n/8 | 32, 8 | n=8192; in=randint(0, 2, n, n); out=zeros(n, n)
__global__ void gameOfLife(int n, const unsigned char* in, unsigned char* out) {
    int x = COLUMN, y = ROW, alive = 0;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx)
            if (dx != 0 || dy != 0)
                alive += in[(y + dy + n) % n * n + (x + dx + n) % n];
    out[y * n + x] = alive == 3 || (alive == 2 && in[y * n + x]);
}

//> medium: waveStep | n/32, n/8 | 32, 8 | n=1024; before=rand(n, n); now=rand(n, n); speed=rand(n, n); next=zeros(n, n)
//> large: waveStep | n/64, n/4 | 64, 4 | n=4096; before=rand(n, n); now=rand(n, n); speed=rand(n, n); next=zeros(n, n)
__global__ void waveStep(int n, const float* before, const float* now, const float* speed, float* next) {
    const float weights[] = {-2.8472f, 1.6f, -0.2f, 0.0254f, -0.0018f};
    int x = COLUMN, y = ROW, at = y * n + x;
    if (x < 4 || y < 4 || x >= n - 4 || y >= n - 4)
        return;
    float curve = 2 * weights[0] * now[at];
    for (int k = 1; k <= 4; ++k)
        curve += weights[k] * (now[at - k] + now[at + k] + now[at - k * n] + now[at + k * n]);
    next[at] = 2 * now[at] - before[at] + speed[at] * curve;
}

//> medium: marchThroughPlanes | n/32, n/8 | 32, 8 | n=128; in=rand(n, n, n); out=zeros(n, n, n)
//> large: marchThroughPlanes | n/32, n/4 | 32, 4 | n=384; in=rand(n, n, n); out=zeros(n, n, n)
__global__ void marchThroughPlanes(int n, const double* in, double* out) {
    int x = COLUMN, y = ROW, plane = n * n, at = y * n + x + plane;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return;
    double below = in[at - plane], own = in[at];
    for (int z = 1; z < n - 1; ++z, at += plane) {
        double above = in[at + plane];
        out[at] = (below + above + in[at - 1] + in[at + 1] + in[at - n] + in[at + n] - 6 * own) * 0.1 + own;
        below = own;
        own = above;
    }
}

//> medium: latticeBoltzmann | n/128, n | 128 | n=512; in=rand(9, n, n); out=zeros(9, n, n)
//> large: latticeBoltzmann | n/128, n | 128 | n=2048; in=rand(9, n, n); out=zeros(9, n, n)
__global__ void latticeBoltzmann(int n, const float* in, float* out) {
    int x = COLUMN, y = ROW;
    float f[9], density = 0, u = 0, v = 0;
    for (int k = 0; k < 9; ++k) {
        f[k] = in[(k * n + ((y - k / 3 + 1) & (n - 1))) * n + ((x - k % 3 + 1) & (n - 1))];
        density += f[k];
        u += f[k] * (k % 3 - 1);
        v += f[k] * (k / 3 - 1);
    }
    u /= density;
    v /= density;
    for (int k = 0; k < 9; ++k) {
        float along = 3 * (u * (k % 3 - 1) + v * (k / 3 - 1)), weight = k == 4 ? 4.f / 9 : k % 2 ? 1.f / 9 : 1.f / 36;
        float balance = weight * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        out[(k * n + y) * n + x] = f[k] + 1.2f * (balance - f[k]);
    }
}

__constant__ float4 charges[2000];

//> small: coulombMap | n/16, n/16 | 16, 16 | n=128; count=1000; charges=rand(2000); out=zeros(n, n)
//> large: coulombMap | n/16, n/16 | 16, 16 | n=1024; count=2000; charges=rand(2000); out=zeros(n, n)
__global__ void coulombMap(int n, int count, float* out) {
    float x = COLUMN / float(n), y = ROW / float(n), energy = 0;
    for (int k = 0; k < count; ++k) {
        float dx = x - charges[k].x, dy = y - charges[k].y;
        energy += charges[k].w / sqrtf(dx * dx + dy * dy + charges[k].z * charges[k].z);
    }
    out[ROW * n + COLUMN] = energy;
}

//> few: neighbourForces | n/128 | 128 | n=12288; all=rand(n); near=randint(0, n, 64, n); out=zeros(n)
//> many: neighbourForces | n/256 | 256 | n=1<<18; all=rand(n); near=randint(0, n, 64, n); out=zeros(n)
__global__ void neighbourForces(int n, const float4* all, const int* near, float4* out) {
    int i = COLUMN;
    float4 own = all[i], force{};
    for (int k = 0; k < 64; ++k) {
        float4 other = all[near[k * n + i]];
        float x = own.x - other.x, y = own.y - other.y, z = own.z - other.z, square = x * x + y * y + z * z + 0.01f;
        if (square < 0.5f) {
            float inverse = 1 / square, sixth = inverse * inverse * inverse, push = inverse * sixth * (sixth - 0.5f);
            force = make_float4(force.x + x * push, force.y + y * push, force.z + z * push, 0);
        }
    }
    out[i] = force;
}

struct Body {
    double mass, place[3], speed[3];
    int kind;
};

//> cached: kineticEnergy | n/256 | 256 | n=1<<17; all=zeros(n); out=zeros(n)
//> large: kineticEnergy | n/256 | 256 | n=1<<22; all=zeros(n); out=zeros(n)
__global__ void kineticEnergy(int n, const Body* all, double* out) {
    const Body& body = all[COLUMN];
    out[COLUMN] = 1 + body.mass * (body.speed[0] * body.speed[0] + body.speed[1] * body.speed[1] + body.speed[2] * body.speed[2]);
}

//> few: lorenzPaths | n/64 | 64 | n=4096; steps=2000; state=rand(3, n)
//> many: lorenzPaths | n/256 | 256 | n=1<<19; steps=200; state=rand(3, n)
__global__ void lorenzPaths(int n, int steps, double* state) {
    double x = state[COLUMN], y = state[n + COLUMN], z = state[2 * n + COLUMN];
    for (int step = 0; step < steps; ++step) {
        double mx = x + 0.005 * (y - x), my = y + 0.0005 * (x * (28 - z) - y), mz = z + 0.0005 * (x * y - 2.667 * z);
        x += 0.01 * (my - mx);
        y += 0.001 * (mx * (28 - mz) - my);
        z += 0.001 * (mx * my - 2.667 * mz);
    }
    state[COLUMN] = x + y + z;
}

//> medium: eliminateRows | n/16, n/16 | 16, 16 | n=1024; pivot=100; a=rand(n, n)
//> tall blocks: eliminateRows | n/4, n/64 | 4, 64 | n=4096; pivot=500; a=rand(n, n)
__global__ void eliminateRows(int n, int pivot, float* a) {
    int x = COLUMN, y = ROW;
    if (x > pivot && y > pivot)
        a[y * n + x] -= a[y * n + pivot] / a[pivot * n + pivot] * a[pivot * n + x];
}

//> medium: shortestPaths | n/32, n/32 | 32, 32 | n=1024; via=7; distance=randint(1, 1000, n, n)
//> large: shortestPaths | n/256, n | 256 | n=8192; via=7; distance=randint(1, 1000, n, n)
__global__ void shortestPaths(int n, int via, int* distance) {
    int through = distance[ROW * n + via] + distance[via * n + COLUMN];
    if (through < distance[ROW * n + COLUMN])
        distance[ROW * n + COLUMN] = through;
}

//> medium: covariance | m/32, m/8 | 32, 8 | n=1024; m=512; data=rand(n, m); out=zeros(m, m)
__global__ void covariance(int n, int m, const float* data, float* out) {
    int first = ROW, second = COLUMN;
    out[first * m + second] = 0;
    for (int k = 0; k < n; ++k)
        out[first * m + second] += data[k * m + first] * data[k * m + second];
}

//> few: tridiagonal | n/64 | 64 | n=2048; length=512; diagonal=rand(length, n); right=rand(length, n)
//> many: tridiagonal | n/128 | 128 | n=1<<17; length=128; diagonal=rand(length, n); right=rand(length, n)
__global__ void tridiagonal(int n, int length, float* diagonal, float* right) {
    int i = COLUMN;
    float factor = 0, value = 0;
    for (int k = 0; k < length; ++k) {
        factor = 1 / (3 + diagonal[k * n + i] - factor);
        value = (right[k * n + i] - value) * factor;
        diagonal[k * n + i] = factor;
        right[k * n + i] = value;
    }
    for (int k = length - 2; k >= 0; --k)
        right[k * n + i] = value = right[k * n + i] - diagonal[k * n + i] * value;
}

//> many: smallProducts | n/128 | 128 | n=1<<18; a=rand(n, 16); b=rand(n, 16); c=zeros(n, 16)
//> few: smallProducts | n/128 | 128 | n=1<<14; a=rand(n, 16); b=rand(n, 16); c=zeros(n, 16)
__global__ void smallProducts(int n, const float* __restrict__ a, const float* __restrict__ b, float* c) {
    int start = 16 * COLUMN;
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            float sum = 0;
            for (int k = 0; k < 4; ++k)
                sum += a[start + 4 * row + k] * b[start + 4 * k + column];
            c[start + 4 * row + column] = sum;
        }
    }
}

//> few: fourierInShared | n | 256 | n=128; data=rand(n, 512)
//> many: fourierInShared | n | 256 | n=16384; data=rand(n, 512)
__global__ void fourierInShared(int n, float2* data) {
    __shared__ float2 row[512];
    float2* own = data + blockIdx.x * 512;
    for (int i = threadIdx.x; i < 512; i += 256)
        row[__brev(i) >> 23] = own[i];
    for (int half = 1; half < 512; half *= 2) {
        __syncthreads();
        int k = threadIdx.x % half, low = threadIdx.x / half * 2 * half + k;
        float sine, cosine;
        __sincosf(-3.14159265f * k / half, &sine, &cosine);
        float2 a = row[low], b = row[low + half], turned{b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
        row[low] = make_float2(a.x + turned.x, a.y + turned.y);
        row[low + half] = make_float2(a.x - turned.x, a.y - turned.y);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 512; i += 256)
        own[i] = row[i];
}

//> sparse front: expandFront | n/256 | 256 | n=1<<20; level=randint(0, 50, n); edges=randint(0, n, n, 8); seen=zeros(n)
//> dense front: expandFront | n/512 | 512 | n=1<<20; level=randint(0, 2, n); edges=randint(0, n, n, 8); seen=zeros(n)
__global__ void expandFront(int n, const int* level, const int* edges, int* seen) {
    if (level[COLUMN] != 0)
        return;
    for (int k = 0; k < 8; ++k) {
        int next = edges[8 * COLUMN + k];
        if (level[next] != 0)
            seen[next] = 1;
    }
}

//> small: pushRanks | n/256 | 256 | n=1<<18; m=1<<14; from=randint(0, m, n); to=randint(0, m, n); rank=rand(m); next=zeros(m)
//> large: pushRanks | n/256 | 256 | n=1<<23; m=1<<20; from=randint(0, m, n); to=randint(0, m, n); rank=rand(m); next=zeros(m)
__global__ void pushRanks(int n, const int* from, const int* to, const float* rank, float* next) {
    atomicAdd(&next[to[COLUMN]], 0.85f * rank[from[COLUMN]]);
}

//> medium: bandedTimesVector | n/256 | 256 | n=1<<18; width=9; values=rand(width, n); x=rand(n); y=zeros(n)
//> large: bandedTimesVector | n/128 | 128 | n=1<<21; width=27; values=rand(width, n); x=rand(n); y=zeros(n)
__global__ void bandedTimesVector(int n, int width, const double* values, const double* x, double* y) {
    int row = COLUMN;
    double sum = 0;
    for (int k = 0; k < width; ++k) {
        int column = row + (k % 3 - 1) + (k / 3 - width / 6) * 128;
        if (column >= 0 && column < n)
            sum += values[k * n + row] * x[column];
    }
    y[row] = sum;
}

//> medium: cheapestRoute | n/256 | 256 | n=1<<17; rows=20; cost=randint(0, 10, rows, n); out=zeros(n)
//> large: cheapestRoute | n/256 | 256 | n=1<<20; rows=40; cost=randint(0, 10, rows, n); out=zeros(n)
__global__ void cheapestRoute(int n, int rows, const int* cost, int* out) {
    __shared__ int best[256];
    int t = threadIdx.x, own = cost[COLUMN];
    for (int row = 1; row < rows; ++row) {
        best[t] = own;
        __syncthreads();
        own = min(own, min(best[max(t - 1, 0)], best[min(t + 1, 255)])) + cost[row * n + COLUMN];
        __syncthreads();
    }
    out[COLUMN] = own;
}

//> medium: editDistances | n/128 | 128 | n=1<<15; words=randint(0, 4, n, 32); pattern=randint(0, 4, 32); out=zeros(n)
__global__ void editDistances(int n, const char* words, const char* pattern, int* out) {
    int row[33];
    for (int j = 0; j <= 32; ++j)
        row[j] = j;
#pragma unroll 1
    for (int i = 1; i <= 32; ++i) {
        int diagonal = row[0];
        row[0] = i;
#pragma unroll 1
        for (int j = 1; j <= 32; ++j) {
            int next = min(min(row[j], row[j - 1]) + 1, diagonal + (words[32 * COLUMN + i - 1] != pattern[j - 1]));
            diagonal = row[j];
            row[j] = next;
        }
    }
    out[COLUMN] = row[32];
}

//> medium: isingSweep | n/64, n/4 | 32, 4 | n=2048; spins=randint(0, 2, n, n); chance=rand(n, n/2)
__global__ void isingSweep(int n, signed char* spins, const float* chance) {
    int y = ROW, x = 2 * COLUMN + y % 2, last = n - 1;
    int around = spins[y * n + ((x + 1) & last)] + spins[y * n + ((x - 1) & last)] + spins[((y + 1) & last) * n + x] +
                 spins[((y - 1) & last) * n + x];
    if (chance[y * n / 2 + COLUMN] < expf(-0.8f * (2 * around - 4) * (2 * spins[y * n + x] - 1)))
        spins[y * n + x] ^= 1;
}

//> one block: trapezoids | 1 | 256 | n=1<<20; total=zeros(1)
//> grid: trapezoids | 1024 | 256 | n=1<<26; total=zeros(1)
__global__ void trapezoids(int n, double* total) {
    __shared__ double parts[256];
    double sum = 0;
    for (int i = COLUMN; i < n; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) / n;
        sum += 4 / (1 + x * x);
    }
    parts[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int k = 1; k < 256; ++k)
            sum += parts[k];
        atomicAdd(total, sum);
    }
}
