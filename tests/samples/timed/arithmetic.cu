// Kernels whose time goes to arithmetic, to latency or to divergence.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

template <typename T>
__device__ int escapeTime(int n, int most) {
    T x0 = T(3) * INDEX / n - 2, y0 = T(3) * (blockIdx.y * blockDim.y + threadIdx.y) / n - T(1.5), x = 0, y = 0;
    int count = 0;
    for (; count < most && x * x + y * y < 4; ++count) {
        T next = x * x - y * y + x0;
        y = 2 * x * y + y0;
        x = next;
    }
    return count;
}

//> small: mandelbrot | n/16, n/16 | 16, 16 | n=512; most=256; out=zeros(n, n)
//> large: mandelbrot | n/16, n/16 | 16, 16 | n=4096; most=500; out=zeros(n, n)
__global__ void mandelbrot(int n, int most, int* out) {
    out[(blockIdx.y * blockDim.y + threadIdx.y) * n + INDEX] = escapeTime<float>(n, most);
}

//> medium: doubleMandelbrot | n/32, n/4 | 32, 4 | n=2048; most=300; out=zeros(n, n)
__global__ void doubleMandelbrot(int n, int most, int* out) {
    out[(blockIdx.y * blockDim.y + threadIdx.y) * n + INDEX] = escapeTime<double>(n, most);
}

__device__ void attract(float4 own, float4 other, float3& pull) {
    float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    float inverse = rsqrtf(x * x + y * y + z * z + 1e-3f), strength = other.w * inverse * inverse * inverse;
    pull = make_float3(pull.x + x * strength, pull.y + y * strength, pull.z + z * strength);
}

//> few: bodies | n/128 | 128 | n=2048; all=rand(n); out=zeros(n)
//> many: bodies | n/256 | 256 | n=32768; all=rand(n); out=zeros(n)
__global__ void bodies(int n, const float4* all, float3* out) {
    float3 pull{};
    for (int k = 0; k < n; ++k)
        attract(all[INDEX], all[k], pull);
    out[INDEX] = pull;
}

//> few: tiledBodies | n/256 | 256 | n=4096; all=rand(n); out=zeros(n)
//> many: tiledBodies | n/256 | 256 | n=65536; all=rand(n); out=zeros(n)
__global__ void tiledBodies(int n, const float4* all, float3* out) {
    __shared__ float4 tile[256];
    float4 own = all[INDEX];
    float3 pull{};
    for (int start = 0; start < n; start += 256) {
        tile[threadIdx.x] = all[start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 256; ++k)
            attract(own, tile[k], pull);
        __syncthreads();
    }
    out[INDEX] = pull;
}

//> one warp: horner | 1 | 32 | rounds=20000; x=rand(32)
//> a warp each: horner | 132 | 32 | rounds=5000; x=rand(132*32)
//> full: horner | 8192 | 256 | rounds=500; x=rand(8192*256)
__global__ void horner(int rounds, float* x) {
    float value = x[INDEX], sum = 0;
    for (int k = 0; k < rounds; ++k)
        sum = sum * value + 0.25f;
    x[INDEX] = sum;
}

//> medium: waves | n/256 | 256 | n=1<<20; rounds=16; x=rand(n)
//> few threads: waves | n/64 | 64 | n=4096; rounds=200; x=rand(n)
__global__ void waves(int n, int rounds, float* x) {
    float value = x[INDEX], sum = 0;
    for (int k = 1; k <= rounds; ++k)
        sum += sinf(k * value) * cosf(value + k);
    x[INDEX] = sum;
}

//> medium: fastWaves | n/256 | 256 | n=1<<20; rounds=64; x=rand(n)
//> short: fastWaves | n/256 | 256 | n=1<<22; rounds=4; x=rand(n)
__global__ void fastWaves(int n, int rounds, float* x) {
    float value = x[INDEX], sum = 0;
    for (int k = 1; k <= rounds; ++k)
        sum += __sinf(k * value) * __expf(-value * k);
    x[INDEX] = sum;
}

//> cached: optionPrices | n/128 | 128 | n=1<<19; spot=rand(n); strike=rand(n); out=zeros(n)
//> large: optionPrices | n/256 | 256 | n=1<<23; spot=rand(n); strike=rand(n); out=zeros(n)
__global__ void optionPrices(int n, const float* spot, const float* strike, float* out) {
    float s = spot[INDEX] + 1, k = strike[INDEX] + 1, spread = 0.3f * sqrtf(s), d = (logf(s / k) + 0.065f * s) / spread;
    out[INDEX] = s * normcdff(d) - k * expf(-0.02f * s) * normcdff(d - spread);
}

//> medium: doubleFunctions | n/256 | 256 | n=1<<21; x=rand(n)
//> small: doubleFunctions | n/128 | 128 | n=1<<14; x=rand(n)
__global__ void doubleFunctions(int n, double* x) {
    double value = x[INDEX] + 0.5;
    x[INDEX] = exp(value) / sqrt(value + 1) + log(value) * pow(value, 1.7);
}

//> medium: doubleLiterals | n/256 | 256 | n=1<<20; rounds=50; x=rand(n)
__global__ void doubleLiterals(int n, int rounds, float* x) {
    float value = x[INDEX];
    for (int k = 0; k < rounds; ++k)
        value = value * 0.3 + 0.7;
    x[INDEX] = value;
}

//> medium: commonDivisors | n/256 | 256 | n=1<<21; a=randint(1, 1<<30, n); b=randint(1, 1<<30, n)
//> small numbers: commonDivisors | n/256 | 256 | n=1<<22; a=randint(1, 50, n); b=randint(1, 50, n)
__global__ void commonDivisors(int n, unsigned* a, const unsigned* b) {
    unsigned one = a[INDEX], other = b[INDEX];
    while (other != 0) {
        unsigned rest = one % other;
        one = other;
        other = rest;
    }
    a[INDEX] = one;
}

//> medium: widePowers | n/256 | 256 | n=1<<19; modulus=4000000007; x=randint(2, 1<<30, n)
//> few threads: widePowers | n/64 | 64 | n=8192; modulus=4000000007; x=randint(2, 1<<30, n)
__global__ void widePowers(int n, unsigned long long modulus, unsigned long long* x) {
    unsigned long long value = x[INDEX];
    for (int k = 0; k < 40; ++k)
        value = (value * value + k) % modulus;
    x[INDEX] = value;
}

//> medium: collatz | n/256 | 256 | n=1<<20; out=zeros(n)
//> small blocks: collatz | n/32 | 32 | n=1<<17; out=zeros(n)
__global__ void collatz(int n, int* out) {
    int steps = 0;
    for (unsigned long long value = INDEX + 1; value != 1; ++steps)
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    out[INDEX] = steps;
}

//> medium: trialDivision | n/256 | 256 | n=1<<20; out=zeros(n)
__global__ void trialDivision(int n, char* out) {
    unsigned value = INDEX + 2, divisor = 2;
    while (divisor * divisor <= value && value % divisor != 0)
        ++divisor;
    out[INDEX] = divisor * divisor > value;
}

//> medium: mixBits | n/256 | 256 | n=1<<20; rounds=100; x=randint(0, 1<<30, n)
//> short: mixBits | n/256 | 256 | n=1<<23; rounds=5; x=randint(0, 1<<30, n)
__global__ void mixBits(int n, int rounds, unsigned* x) {
    unsigned value = x[INDEX];
    for (int k = 0; k < rounds; ++k) {
        value = (value ^ value >> 15) * 0x2c1b3c6dU;
        value = (value << 7 | value >> 25) + __popc(value);
    }
    x[INDEX] = value;
}

//> medium: darts | 2048 | 256 | rounds=500; hits=zeros(1)
//> few threads: darts | 64 | 64 | rounds=5000; hits=zeros(1)
__global__ void darts(int rounds, unsigned* hits) {
    unsigned state = INDEX * 747796405U + 1, inside = 0;
    const auto next = [&] {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        return state * 2.3283064e-10f;
    };
    for (int k = 0; k < rounds; ++k) {
        float x = next(), y = next();
        inside += x * x + y * y < 1;
    }
    atomicAdd(hits, inside);
}

//> mixed: fourWays | n/256 | 256 | n=1<<20; kind=randint(0, 4, n); x=rand(n)
//> alike: fourWays | n/256 | 256 | n=1<<20; kind=zeros(n); x=rand(n)
__global__ void fourWays(int n, const int* kind, float* x) {
    float value = x[INDEX];
    int way = kind[INDEX];
    if (way == 0)
        for (int k = 0; k < 100; ++k)
            value = value * 0.9f + 0.1f;
    else if (way == 1)
        for (int k = 0; k < 100; ++k)
            value = fabsf(value - 0.3f) * 1.1f;
    else if (way == 2)
        for (int k = 0; k < 30; ++k)
            value = sqrtf(value + 1);
    else
        for (int k = 0; k < 30; ++k)
            value = 1 / (value + 1);
    x[INDEX] = value;
}

//> cached: followLinks | 132 | 32 | steps=500; next=randint(0, 1<<20, 1<<20); out=zeros(132*32)
//> large: followLinks | 16 | 32 | steps=300; next=randint(0, 1<<26, 1<<26); out=zeros(16*32)
//> many: followLinks | 2048 | 128 | steps=20; next=randint(0, 1<<25, 1<<25); out=zeros(2048*128)
__global__ void followLinks(int steps, const int* next, int* out) {
    int at = INDEX;
    for (int k = 0; k < steps; ++k)
        at = next[at];
    out[INDEX] = at;
}

//> small table: binarySearch | n/256 | 256 | n=1<<21; size=4096; sorted=arange(size); keys=randint(0, size, n)
//> large table: binarySearch | n/256 | 256 | n=1<<21; size=1<<22; sorted=arange(size); keys=randint(0, size, n)
__global__ void binarySearch(int n, int size, const int* sorted, int* keys) {
    int key = keys[INDEX], low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    keys[INDEX] = low;
}

//> medium: insertionSort | n/128 | 128 | n=1<<17; length=24; values=rand(n*length)
//> short: insertionSort | n/256 | 256 | n=1<<19; length=8; values=rand(n*length)
__global__ void insertionSort(int n, int length, float* values) {
    float own[32];
    for (int k = 0; k < length; ++k) {
        float value = values[k * n + INDEX];
        int at = k;
        for (; at > 0 && own[at - 1] > value; --at)
            own[at] = own[at - 1];
        own[at] = value;
    }
    for (int k = 0; k < length; ++k)
        values[k * n + INDEX] = own[k];
}

//> medium: localCounts | n/256 | 256 | n=1<<18; rounds=64; in=randint(0, 16, n*rounds); out=zeros(n)
__global__ void localCounts(int n, int rounds, const unsigned char* in, int* out) {
    int counts[16] = {};
    for (int k = 0; k < rounds; ++k)
        ++counts[in[k * n + INDEX] % 16];
    int most = 0;
    for (int count : counts)
        most = max(most, count);
    out[INDEX] = most;
}

//> few centres: nearestCentre | n/256 | 256 | n=1<<20; count=16; points=rand(n); centres=rand(count); out=zeros(n)
//> many centres: nearestCentre | n/256 | 256 | n=1<<18; count=1024; points=rand(n); centres=rand(count); out=zeros(n)
__global__ void nearestCentre(int n, int count, const float2* points, const float2* centres, int* out) {
    float2 own = points[INDEX];
    float least = 1e30f;
    int best = 0;
    for (int k = 0; k < count; ++k) {
        float x = own.x - centres[k].x, y = own.y - centres[k].y;
        if (x * x + y * y < least)
            least = x * x + y * y, best = k;
    }
    out[INDEX] = best;
}

//> none: bankWalk | 1056 | 256 | step=1; rounds=1000; out=zeros(1056*256)
//> four ways: bankWalk | 1056 | 256 | step=4; rounds=500; out=zeros(1056*256)
//> all: bankWalk | 1056 | 256 | step=32; rounds=100; out=zeros(1056*256)
__global__ void bankWalk(int step, int rounds, float* out) {
    __shared__ float table[2048];
    for (int at = threadIdx.x; at < 2048; at += blockDim.x)
        table[at] = at;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < rounds; ++k)
        sum += table[(threadIdx.x * step + k) % 2048];
    out[INDEX] = sum;
}

//> one block: relax | 1 | 1024 | rounds=500; x=rand(1024)
//> many: relax | 2048 | 128 | rounds=100; x=rand(2048*128)
__global__ void relax(int rounds, float* x) {
    __shared__ float line[1026];
    line[threadIdx.x + 1] = x[INDEX];
    line[0] = line[blockDim.x + 1] = 0;
    for (int k = 0; k < rounds; ++k) {
        __syncthreads();
        float mean = (line[threadIdx.x] + line[threadIdx.x + 2]) / 2;
        __syncthreads();
        line[threadIdx.x + 1] = mean;
    }
    x[INDEX] = line[threadIdx.x + 1];
}
