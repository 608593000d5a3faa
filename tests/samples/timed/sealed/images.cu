// Images, text and bits.
#define COLUMN (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

//> full hd: sobel | w/16, h/8 | 16, 8 | w=1920; h=1080; in=randint(0, 255, h, w); out=zeros(h, w)
//> large: sobel | w/32, h/32 | 32, 32 | w=8192; h=4096; in=randint(0, 255, h, w); out=zeros(h, w)
__global__ void sobel(int w, int h, const unsigned char* in, unsigned char* out) {
    int x = COLUMN, y = ROW;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
        return;
    const unsigned char* p = in + y * w + x;
    int across = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1];
    int down = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[1 - w];
    out[y * w + x] = fminf(sqrtf(across * across + down * down), 255);
}

//> medium: medianOfNine | n/16, n/16 | 16, 16 | n=1024; in=rand(n+2, n+2); out=zeros(n, n)
//> large: medianOfNine | n/32, n/8 | 32, 8 | n=4096; in=rand(n+2, n+2); out=zeros(n, n)
__global__ void medianOfNine(int n, const float* in, float* out) {
    float v[9];
    for (int k = 0; k < 9; ++k)
        v[k] = in[(ROW + k / 3) * (n + 2) + COLUMN + k % 3];
    for (int i = 0; i < 5; ++i) {
        for (int j = i + 1; j < 9; ++j) {
            float low = fminf(v[i], v[j]);
            v[j] = fmaxf(v[i], v[j]);
            v[i] = low;
        }
    }
    out[ROW * n + COLUMN] = v[4];
}

//> small: bilateral | n/16, n/16 | 16, 16 | n=256; reach=3; in=rand(n, n); out=zeros(n, n)
//> large: bilateral | n/16, n/16 | 16, 16 | n=2048; reach=5; in=rand(n, n); out=zeros(n, n)
__global__ void bilateral(int n, int reach, const float* in, float* out) {
    int x = COLUMN, y = ROW;
    float own = in[y * n + x], sum = 0, weights = 0;
    for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) {
            float other = in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
            float weight = expf(-(dx * dx + dy * dy) / 18.f - (other - own) * (other - own) * 50);
            sum += weight * other;
            weights += weight;
        }
    }
    out[y * n + x] = sum / weights;
}

//> slightly: turnImage | n/16, n/16 | 16, 16 | n=4096; angle=0.1; in=rand(n, n); out=zeros(n, n)
//> a quarter: turnImage | n/128, n | 128 | n=2048; angle=1.5; in=rand(n, n); out=zeros(n, n)
__global__ void turnImage(int n, float angle, const float* in, float* out) {
    float x = COLUMN - n / 2.f, y = ROW - n / 2.f;
    float u = x * cosf(angle) - y * sinf(angle) + n / 2, v = x * sinf(angle) + y * cosf(angle) + n / 2;
    if (u < 0 || v < 0 || u >= n - 1 || v >= n - 1)
        return;
    const float* p = in + int(v) * n + int(u);
    float right = u - int(u), down = v - int(v);
    out[ROW * n + COLUMN] = (p[0] * (1 - right) + p[1] * right) * (1 - down) + (p[n] * (1 - right) + p[n + 1] * right) * down;
}

//> full hd: pixelsToPlanes | n/256 | 256 | n=1920*1080; in=randint(0, 255, n); out=zeros(3, n)
//> batch: pixelsToPlanes | n/256 | 256 | n=1<<24; in=randint(0, 255, n); out=zeros(3, n)
__global__ void pixelsToPlanes(int n, const uchar4* in, float* out) {
    uchar4 pixel = in[COLUMN];
    out[COLUMN] = (pixel.x / 255.f - 0.485f) / 0.229f;
    out[n + COLUMN] = (pixel.y / 255.f - 0.456f) / 0.224f;
    out[2 * n + COLUMN] = (pixel.z / 255.f - 0.406f) / 0.225f;
}

__constant__ float taps[33];

//> medium: blurColumns | n/32, n/8 | 32, 8 | n=1024; taps=rand(33); in=rand(n+32, n); out=zeros(n, n)
//> large: blurColumns | n/64, n/16 | 64, 16 | n=4096; taps=rand(33); in=rand(n+32, n); out=zeros(n, n)
__global__ void blurColumns(int n, const float* in, float* out) {
    float sum = 0;
    for (int k = 0; k < 33; ++k)
        sum += taps[k] * in[(ROW + k) * n + COLUMN];
    out[ROW * n + COLUMN] = sum;
}

//> medium: runningRowSums | n/64 | 64 | n=1024; image=rand(n, n)
//> large: runningRowSums | n/32 | 32 | n=4096; image=rand(n, n)
__global__ void runningRowSums(int n, float* image) {
    float sum = 0;
    for (int x = 0; x < n; ++x)
        image[COLUMN * n + x] = sum += image[COLUMN * n + x];
}

//> medium: matchPatch | n/16, n/16 | 16, 16 | n=1024; side=16; in=randint(0, 255, n+side, n+side); patch=randint(0, 255, side, side); out=zeros(n, n)
__global__ void matchPatch(int n, int side, const unsigned char* in, const unsigned char* patch, int* out) {
    int difference = 0;
    for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x)
            difference += abs(in[(ROW + y) * (n + side) + COLUMN + x] - patch[y * side + x]);
    out[ROW * n + COLUMN] = difference;
}

//> small: cosineBlocks | n/8, n/8 | 8, 8 | n=512; basis=rand(64); in=rand(n, n); out=zeros(n, n)
//> large: cosineBlocks | n/8, n/8 | 8, 8 | n=4096; basis=rand(64); in=rand(n, n); out=zeros(n, n)
__global__ void cosineBlocks(int n, const float* basis, const float* in, float* out) {
    __shared__ float block[8][8], turned[8][8];
    int x = threadIdx.x, y = threadIdx.y;
    block[y][x] = in[ROW * n + COLUMN];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; ++k)
        sum += basis[8 * y + k] * block[k][x];
    turned[y][x] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; ++k)
        sum += turned[y][k] * basis[8 * x + k];
    out[ROW * n + COLUMN] = sum;
}

//> few spheres: castRays | n/16, n/16 | 16, 16 | n=1024; count=20; spheres=rand(count); out=zeros(n, n)
//> many spheres: castRays | n/8, n/8 | 8, 8 | n=2048; count=200; spheres=rand(count); out=zeros(n, n)
__global__ void castRays(int n, int count, const float4* spheres, uchar4* out) {
    float x = COLUMN / float(n), y = ROW / float(n), nearest = -1, shade = 0;
    for (int k = 0; k < count; ++k) {
        float dx = x - spheres[k].x, dy = y - spheres[k].y, radius = 0.1f * spheres[k].w;
        if (dx * dx + dy * dy < radius * radius) {
            float depth = sqrtf(radius * radius - dx * dx - dy * dy);
            if (depth + spheres[k].z > nearest) {
                nearest = depth + spheres[k].z;
                shade = depth / radius;
            }
        }
    }
    out[ROW * n + COLUMN] = make_uchar4(255 * shade, 128 * shade, 64 * shade, 255);
}

//> medium: voteForLines | n/16, n/16 | 16, 16 | n=1024; edge=randint(0, 20, n, n); votes=zeros(180, 4*n)
__global__ void voteForLines(int n, const int* edge, int* votes) {
    if (edge[ROW * n + COLUMN] != 0)
        return;
    for (int angle = 0; angle < 180; ++angle)
        atomicAdd(&votes[angle * 4 * n + 2 * n + int(COLUMN * __cosf(angle * 0.01745f) + ROW * __sinf(angle * 0.01745f))], 1);
}

//> short: findWord | n/256 | 256 | n=1<<20; text=randint(97, 101, n+8); word=randint(97, 101, 8); count=zeros(1)
//> long: findWord | n/256 | 256 | n=1<<26; text=randint(97, 123, n+8); word=randint(97, 101, 8); count=zeros(1)
__global__ void findWord(int n, const char* text, const char* word, int* count) {
    int k = 0;
    while (k < 8 && text[COLUMN + k] == word[k])
        ++k;
    if (k == 8)
        atomicAdd(count, 1);
}

__constant__ unsigned crcTable[256];

//> medium: checksums | n/128 | 128 | n=1<<16; crcTable=randint(0, 1<<30, 256); data=randint(0, 255, 256, n); out=zeros(n)
__global__ void checksums(int n, const unsigned char* data, unsigned* out) {
    unsigned crc = ~0U;
    for (int k = 0; k < 256; ++k)
        crc = crcTable[(crc ^ data[k * n + COLUMN]) & 255] ^ crc >> 8;
    out[COLUMN] = ~crc;
}

//> few: encipher | n/256 | 256 | n=1<<14; data=randint(0, 1<<30, n)
//> many: encipher | n/256 | 256 | n=1<<23; data=randint(0, 1<<30, n)
__global__ void encipher(int n, uint2* data) {
    uint2 v = data[COLUMN];
    for (unsigned round = 0, sum = 0; round < 32; ++round) {
        sum += 0x9e3779b9;
        v.x += ((v.y << 4) + n) ^ (v.y + sum) ^ ((v.y >> 5) + 77);
        v.y += ((v.x << 4) + 13) ^ (v.x + sum) ^ ((v.x >> 5) + n);
    }
    data[COLUMN] = v;
}

//> medium: nearestCode | n/128 | 128 | n=1<<15; m=2048; queries=randint(0, 1<<30, n); codes=randint(0, 1<<30, m); out=zeros(n)
__global__ void nearestCode(int n, int m, const uint4* queries, const uint4* codes, int* out) {
    uint4 own = queries[COLUMN];
    int best = 1 << 30;
    for (int k = 0; k < m; ++k) {
        uint4 code = codes[k];
        best = min(best, (__popc(own.x ^ code.x) + __popc(own.y ^ code.y) + __popc(own.z ^ code.z) + __popc(own.w ^ code.w)) << 16 | k);
    }
    out[COLUMN] = best;
}

//> cached: lookUpKeys | n/256 | 256 | n=1<<20; slots=1<<20; keys=randint(0, 1<<30, n); table=randint(0, 3, slots); out=zeros(n)
//> large: lookUpKeys | n/256 | 256 | n=1<<22; slots=1<<26; keys=randint(0, 1<<30, n); table=randint(0, 3, slots); out=zeros(n)
__global__ void lookUpKeys(int n, unsigned slots, const unsigned* keys, const unsigned* table, unsigned* out) {
    unsigned slot = keys[COLUMN] * 2654435761U % slots;
    while (table[slot] != 0 && table[slot] != keys[COLUMN])
        slot = (slot + 1) % slots;
    out[COLUMN] = slot;
}

//> small: rankSort | n/256 | 256 | n=4096; in=rand(n); out=zeros(n)
//> large: rankSort | n/256 | 256 | n=65536; in=rand(n); out=zeros(n)
__global__ void rankSort(int n, const float* in, float* out) {
    int i = COLUMN, rank = 0;
    for (int k = 0; k < n; ++k)
        rank += in[k] < in[i] || (in[k] == in[i] && k < i);
    out[rank] = in[i];
}

//> cached: reverseInPlace | n/512 | 256 | n=1<<20; data=arange(n)
//> large: reverseInPlace | n/2048 | 1024 | n=1<<26; data=arange(n)
__global__ void reverseInPlace(int n, int* data) {
    int own = data[COLUMN];
    data[COLUMN] = data[n - 1 - COLUMN];
    data[n - 1 - COLUMN] = own;
}
