#include "show.cuh"

struct Shape {
    __device__ virtual ~Shape() {}
    __device__ virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    __device__ explicit Square(int length) : side(length) {}
    __device__ int area() const override { return side * side; }
};

struct Line : Shape {
    __device__ int area() const override { return -1; }
};

__global__ void make(Shape** shapes) {
    shapes[threadIdx.x] = threadIdx.x % 2 ? static_cast<Shape*>(new Square(threadIdx.x)) : new Line;
}

__global__ void measure(Shape** shapes, int* areas) {
    areas[threadIdx.x] = shapes[threadIdx.x]->area();
    delete shapes[threadIdx.x];
}

__global__ void exhaust(int* out) {
    void* large = malloc(64 << 20);
    int* small = static_cast<int*>(malloc(16));
    memset(small, 1, 16);
    out[0] = large == nullptr;
    out[1] = small[3];
    free(small);
}

__global__ void finish(int* x) {
    printf("the tail launch sees %d\n", x[0]);
}

__global__ void descend(int* x, int depth) {
    atomicAdd(&x[0], 1);
    if (threadIdx.x == 0 && depth < 3)
        descend<<<2, 2>>>(x, depth + 1);
    if (threadIdx.x == 0 && depth == 0)
        finish<<<1, 1, 0, cudaStreamTailLaunch>>>(x);
}

__global__ void launchBadly(int* x) {
    cudaStream_t stream;
    x[0] = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    finish<<<1, 2048, 0, stream>>>(x);
    x[1] = cudaGetLastError();
    x[2] = cudaGetLastError();
    x[3] = cudaStreamDestroy(stream);
}

int main() {
    Shape** shapes = onDevice(std::vector<Shape*>(6));
    int* x = onDevice(std::vector<int>(6));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    make<<<1, 6>>>(shapes);
    measure<<<1, 6>>>(shapes, x);
    showValues("areas", x, 6);
    exhaust<<<1, 1>>>(x);
    showValues("heap", x, 2);
    SHOW(cudaMemset(x, 0, 24));
    descend<<<1, 2>>>(x, 0);
    SHOW(cudaDeviceSynchronize());
    launchBadly<<<1, 1>>>(x);
    showValues("errors", x, 4);
}
