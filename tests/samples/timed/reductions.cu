// Sums, scans, histograms and sorts.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float warpSum(float value) {
    for (int reach = 16; reach > 0; reach /= 2)
        value += __shfl_xor_sync(~0U, value, reach);
    return value;
}

__device__ float blockSum(float value) {
    __shared__ float parts[32];
    value = warpSum(value);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = value;
    __syncthreads();
    return warpSum(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
}

//> cached: divergentSum | n/256 | 256 | n=1<<20; in=rand(n); out=zeros(n/256)
//> large: divergentSum | n/256 | 256 | n=1<<24; in=rand(n); out=zeros(n/256)
__global__ void divergentSum(int n, const float* in, float* out) {
    __shared__ float part[256];
    part[threadIdx.x] = in[INDEX];
    __syncthreads();
    for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
        if (threadIdx.x % (2 * reach) == 0)
            part[threadIdx.x] += part[threadIdx.x + reach];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}

//> medium: conflictingSum | n/256 | 256 | n=1<<22; in=rand(n); out=zeros(n/256)
//> wide blocks: conflictingSum | n/1024 | 1024 | n=1<<24; in=rand(n); out=zeros(n/1024)
__global__ void conflictingSum(int n, const float* in, float* out) {
    __shared__ float part[1024];
    part[threadIdx.x] = in[INDEX];
    __syncthreads();
    for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
        unsigned at = 2 * reach * threadIdx.x;
        if (at < blockDim.x)
            part[at] += part[at + reach];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}

//> cached: halvingSum | n/256 | 256 | n=1<<20; in=rand(n); out=zeros(n/256)
//> large: halvingSum | n/256 | 256 | n=1<<24; in=rand(n); out=zeros(n/256)
//> wide blocks: halvingSum | n/1024 | 1024 | n=1<<24; in=rand(n); out=zeros(n/1024)
__global__ void halvingSum(int n, const float* in, float* out) {
    __shared__ float part[1024];
    part[threadIdx.x] = in[INDEX];
    __syncthreads();
    for (unsigned reach = blockDim.x / 2; reach > 0; reach /= 2) {
        if (threadIdx.x < reach)
            part[threadIdx.x] += part[threadIdx.x + reach];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}

//> cached: shuffleSum | 264 | 256 | n=1<<21; in=rand(n); out=zeros(1)
//> large: shuffleSum | 1056 | 256 | n=1<<26; in=rand(n); out=zeros(1)
//> one each: shuffleSum | n/128 | 128 | n=1<<23; in=rand(n); out=zeros(1)
__global__ void shuffleSum(int n, const float* in, float* out) {
    float sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    sum = blockSum(sum);
    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}

//> small: atomicSum | n/256 | 256 | n=1<<14; in=rand(n); out=zeros(1)
//> medium: atomicSum | n/256 | 256 | n=1<<19; in=rand(n); out=zeros(1)
__global__ void atomicSum(int n, const float* in, float* out) {
    atomicAdd(out, in[INDEX]);
}

//> large: doubleDot | 528 | 512 | n=1<<24; a=rand(n); b=rand(n); out=zeros(528*512)
//> cached: doubleDot | 132 | 128 | n=1<<19; a=rand(n); b=rand(n); out=zeros(132*128)
__global__ void doubleDot(int n, const double* a, const double* b, double* out) {
    double sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    out[INDEX] = sum;
}

//> few bins: globalHistogram | n/256 | 256 | n=1<<20; in=randint(0, 16, n); bins=zeros(16)
//> bytes: globalHistogram | n/256 | 256 | n=1<<22; in=randint(0, 256, n); bins=zeros(256)
//> many bins: globalHistogram | n/256 | 256 | n=1<<22; in=randint(0, 65536, n); bins=zeros(65536)
__global__ void globalHistogram(int n, const int* in, unsigned* bins) {
    atomicAdd(&bins[in[INDEX]], 1);
}

//> even: sharedHistogram | 528 | 256 | n=1<<25; in=randint(0, 256, n); bins=zeros(256)
//> skewed: sharedHistogram | 528 | 256 | n=1<<24; in=randint(0, 3, n); bins=zeros(256)
//> many blocks: sharedHistogram | 16384 | 256 | n=1<<22; in=randint(0, 256, n); bins=zeros(256)
__global__ void sharedHistogram(int n, const unsigned char* in, unsigned* bins) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

//> half: compact | n/256 | 256 | n=1<<22; limit=0.5; in=rand(n); count=zeros(1); out=zeros(n)
//> rare: compact | n/256 | 256 | n=1<<24; limit=0.001; in=rand(n); count=zeros(1); out=zeros(n)
__global__ void compact(int n, float limit, const float* in, int* count, float* out) {
    float value = in[INDEX];
    if (value < limit)
        out[atomicAdd(count, 1)] = value;
}

//> medium: doublingScan | n/256 | 256 | n=1<<22; in=rand(n); out=zeros(n)
//> wide blocks: doublingScan | n/1024 | 1024 | n=1<<24; in=rand(n); out=zeros(n)
__global__ void doublingScan(int n, const float* in, float* out) {
    __shared__ float part[1024];
    part[threadIdx.x] = in[INDEX];
    for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
        __syncthreads();
        float earlier = threadIdx.x >= reach ? part[threadIdx.x - reach] : 0;
        __syncthreads();
        part[threadIdx.x] += earlier;
    }
    out[INDEX] = part[threadIdx.x];
}

//> medium: warpScan | n/256 | 256 | n=1<<21; in=randint(0, 9, n); out=zeros(n)
//> large: warpScan | n/128 | 128 | n=1<<24; in=randint(0, 9, n); out=zeros(n)
__global__ void warpScan(int n, const int* in, int* out) {
    int value = in[INDEX];
    for (int reach = 1; reach < 32; reach *= 2) {
        int earlier = __shfl_up_sync(~0U, value, reach);
        value += threadIdx.x % 32 >= reach ? earlier : 0;
    }
    out[INDEX] = value;
}

//> one block: bitonicSort | 1 | 512 | keys=randint(0, 99999, 512)
//> many: bitonicSort | 4096 | 512 | keys=randint(0, 99999, 4096*512)
__global__ void bitonicSort(int* keys) {
    __shared__ int own[512];
    unsigned t = threadIdx.x;
    own[t] = keys[INDEX];
    for (unsigned size = 2; size <= 512; size *= 2) {
        for (unsigned reach = size / 2; reach > 0; reach /= 2) {
            __syncthreads();
            unsigned other = t ^ reach;
            if (other > t && (own[t] > own[other]) == ((t & size) == 0)) {
                int kept = own[t];
                own[t] = own[other];
                own[other] = kept;
            }
        }
    }
    __syncthreads();
    keys[INDEX] = own[t];
}

//> short rows: threadSoftmax | rows/128 | 128 | rows=16384; columns=128; in=randn(rows*columns); out=zeros(rows*columns)
//> long rows: threadSoftmax | rows/64 | 64 | rows=2048; columns=1024; in=randn(rows*columns); out=zeros(rows*columns)
__global__ void threadSoftmax(int rows, int columns, const float* in, float* out) {
    const float* row = in + INDEX * columns;
    float largest = -1e30f, sum = 0;
    for (int k = 0; k < columns; ++k)
        largest = fmaxf(largest, row[k]);
    for (int k = 0; k < columns; ++k)
        sum += expf(row[k] - largest);
    for (int k = 0; k < columns; ++k)
        out[INDEX * columns + k] = expf(row[k] - largest) / sum;
}

//> short rows: blockSoftmax | rows | 128 | rows=16384; columns=128; in=randn(rows*columns); out=zeros(rows*columns)
//> long rows: blockSoftmax | rows | 256 | rows=4096; columns=4096; in=randn(rows*columns); out=zeros(rows*columns)
__global__ void blockSoftmax(int rows, int columns, const float* in, float* out) {
    const float* row = in + blockIdx.x * columns;
    float sum = 0;
    for (int k = threadIdx.x; k < columns; k += blockDim.x)
        sum += __expf(row[k]);
    sum = blockSum(sum);
    for (int k = threadIdx.x; k < columns; k += blockDim.x)
        out[blockIdx.x * columns + k] = __expf(row[k]) / sum;
}

//> few rows: layerNorm | rows/4 | 128 | rows=512; columns=768; in=randn(rows*columns); gain=rand(columns); out=zeros(rows*columns)
//> many rows: layerNorm | rows/8 | 256 | rows=32768; columns=768; in=randn(rows*columns); gain=rand(columns); out=zeros(rows*columns)
__global__ void layerNorm(int rows, int columns, const float* in, const float* gain, float* out) {
    int first = INDEX / 32 * columns, lane = threadIdx.x % 32;
    float sum = 0, squares = 0;
    for (int k = lane; k < columns; k += 32) {
        sum += in[first + k];
        squares += in[first + k] * in[first + k];
    }
    float mean = warpSum(sum) / columns, scale = rsqrtf(warpSum(squares) / columns - mean * mean + 1e-5f);
    for (int k = lane; k < columns; k += 32)
        out[first + k] = (in[first + k] - mean) * scale * gain[k];
}

//> square: columnSums | columns/128 | 128 | rows=4096; columns=4096; in=rand(rows*columns); out=zeros(columns)
//> flat: columnSums | columns/256 | 256 | rows=64; columns=1<<18; in=rand(rows*columns); out=zeros(columns)
__global__ void columnSums(int rows, int columns, const float* in, float* out) {
    float sum = 0;
    for (int row = 0; row < rows; ++row)
        sum += in[row * columns + INDEX];
    out[INDEX] = sum;
}
