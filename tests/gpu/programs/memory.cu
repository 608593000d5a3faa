#include "show.cuh"

#include <stdlib.h>

__global__ void twice(int* x) {
    x[threadIdx.x] *= 2;
}

__global__ void number(char* rows, size_t pitch) {
    reinterpret_cast<int*>(rows + threadIdx.y * pitch)[threadIdx.x] = 10 * threadIdx.y + threadIdx.x;
}

void describe(const char* label, const void* pointer) {
    cudaPointerAttributes attributes;
    const cudaError_t error = cudaPointerGetAttributes(&attributes, pointer);
    printf("%s: %s, type %d, device %d, %d %d\n", label, cudaGetErrorName(error), attributes.type, attributes.device,
           attributes.devicePointer == pointer, attributes.hostPointer == pointer);
}

void everyDirection(int* device, int* pinned) {
    int pageable[4] = {};
    const char* names[] = {"pageable", "pinned", "device"};
    int* ends[] = {pageable, pinned, device};
    for (int to = 0; to < 3; ++to) {
        for (int from = 0; from < 3; ++from) {
            printf("%s from %s:", names[to], names[from]);
            for (int kind = 0; kind < 5; ++kind)
                printf(" %d", cudaMemcpy(ends[to], ends[from] + 2, 8, cudaMemcpyKind(kind)));
            printf("\n");
        }
    }
    cudaGetLastError();
}

void hostMemory(int* device) {
    int *pinned, *mapped;
    unsigned flags = 0;
    SHOW(cudaMallocHost(&pinned, 16));
    for (int index = 0; index < 4; ++index)
        pinned[index] = index + 1;
    SHOW(cudaHostGetDevicePointer(&mapped, pinned, 0));
    twice<<<1, 4>>>(mapped);
    SHOW(cudaDeviceSynchronize());
    printf("%d %d, same %d\n", pinned[0], pinned[3], mapped == pinned);
    SHOW(cudaHostGetFlags(&flags, pinned));
    printf("flags %u\n", flags);
    everyDirection(device, pinned);
    SHOW(cudaMemset(pinned, 1, 4));
    printf("%d\n", pinned[0]);
    SHOW(cudaMemcpy(device, pinned, 20, cudaMemcpyHostToDevice));

    int* own = static_cast<int*>(aligned_alloc(4096, 4096));
    own[0] = 21;
    describe("pageable", own);
    SHOW(cudaHostGetDevicePointer(&mapped, own, 0));
    SHOW(cudaHostRegister(own, 4096, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(own, 4096, 0));
    SHOW(cudaHostGetDevicePointer(&mapped, own, 0));
    twice<<<1, 1>>>(mapped);
    SHOW(cudaDeviceSynchronize());
    printf("%d\n", own[0]);
    describe("registered", own);
    describe("pinned", pinned + 1);
    describe("device", device + 1);
    SHOW(cudaHostUnregister(own));
    SHOW(cudaHostUnregister(own));
    SHOW(cudaFreeHost(own));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFreeHost(nullptr));
}

void pitchedMemory() {
    char* rows;
    size_t pitch;
    int flat[12] = {};
    SHOW(cudaMallocPitch(&rows, &pitch, 12, 4));
    printf("pitch %zu, aligned %d\n", pitch, reinterpret_cast<size_t>(rows) % 512 == 0);
    number<<<1, dim3(3, 4)>>>(rows, pitch);
    SHOW(cudaMemset2D(rows + pitch + 4, pitch, 0, 4, 2));
    SHOW(cudaMemcpy2D(flat, 12, rows, pitch, 12, 4, cudaMemcpyDeviceToHost));
    showValues("rows", flat, 12);
    SHOW(cudaMemcpy2D(flat, 8, rows, pitch, 12, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2D(flat, 4, rows, pitch, 4, 5, cudaMemcpyDeviceToHost));

    cudaPitchedPtr volume;
    const cudaExtent extent = make_cudaExtent(8, 2, 3);
    SHOW(cudaMalloc3D(&volume, extent));
    printf("%zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
    SHOW(cudaMemset3D(volume, 0, extent));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(flat, 8, 2, 2);
    copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(4, 0, 1);
    copy.extent = make_cudaExtent(4, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    copy = {};
    copy.srcPtr = volume;
    copy.dstPtr = make_cudaPitchedPtr(flat, 8, 2, 2);
    copy.extent = extent;
    copy.kind = cudaMemcpyDeviceToHost;
    SHOW(cudaMemcpy3D(&copy));
    showValues("volume", flat, 12);
}

void streamOrderedMemory() {
    cudaStream_t stream;
    cudaMemPool_t pool;
    int* x;
    unsigned long long threshold = 1 << 20;
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    threshold = 0;
    SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    SHOW(cudaMallocAsync(&x, 16, stream));
    SHOW(cudaMemsetAsync(x, 1, 16, stream));
    twice<<<1, 2, 0, stream>>>(x);
    SHOW(cudaStreamSynchronize(stream));
    showValues("pooled", x, 4);
    SHOW(cudaFreeAsync(x, stream));
    SHOW(cudaMallocFromPoolAsync(&x, 16, pool, stream));
    SHOW(cudaFree(x));
    SHOW(cudaMemPoolTrimTo(pool, 0));
    printf("threshold %llu\n", threshold);
}

__device__ float table[4] = {1, 2, 3, 4};

int main() {
    hostMemory(onDevice<int>({1, 2, 3, 4}));
    pitchedMemory();
    streamOrderedMemory();
    float* address;
    size_t bytes, free, total;
    SHOW(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), table));
    SHOW(cudaGetSymbolSize(&bytes, table));
    showValues("table", address, bytes / sizeof(float));
    SHOW(cudaGetSymbolSize(&bytes, "table"));
    SHOW(cudaFree(address));
    SHOW(cudaMemGetInfo(&free, &total));
    printf("%d\n", free > 0 && free <= total);
}
