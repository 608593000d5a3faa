// A program that times launches and copies with events, in the ways that programs do. It prints a label and
// microseconds for each, parted by a tab.
#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void nothing() {}

__global__ void iterate(int rounds, float* data) {
    float* own = data + blockIdx.x * blockDim.x + threadIdx.x;
    float value = *own;
    for (int round = 0; round < rounds; ++round)
        value = value * 0.5f + 1;
    *own = value;
}

template <typename Work>
void report(const char* label, Work work) {
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    float times[5];
    for (float& milliseconds : times) {
        cudaEventRecord(start);
        work();
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&milliseconds, start, end);
    }
    std::sort(times, times + 5);
    std::printf("%s\t%.1f\n", label, 1000 * times[2]);
}

int main() {
    constexpr int n = 1 << 21, parts = 4, part = n / parts;
    constexpr size_t bytes = n * sizeof(float);
    float *data, *other, *pinned;
    std::vector<float> pageable(n);
    cudaMalloc(&data, bytes);
    cudaMalloc(&other, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMemset(data, 0, bytes);
    std::fill_n(pinned, n, 0.0f);
    cudaStream_t streams[parts];
    for (cudaStream_t& stream : streams)
        cudaStreamCreate(&stream);

    report("no work", [] {});
    report("an empty kernel", [] { nothing<<<1, 32>>>(); });
    report("100 empty kernels", [] {
        for (int launch = 0; launch < 100; ++launch)
            nothing<<<1, 32>>>();
    });
    report("a kernel", [=] { iterate<<<n / 256, 256>>>(100, data); });
    report("4 kernels", [=] {
        for (int launch = 0; launch < 4; ++launch)
            iterate<<<n / 256, 256>>>(20, data);
    });
    report("a fill", [=] { cudaMemset(other, 0, bytes); });
    report("a copy within the device", [=] { cudaMemcpy(other, data, bytes, cudaMemcpyDeviceToDevice); });
    report("a small copy", [=] { cudaMemcpy(pinned, data, 4, cudaMemcpyDeviceToHost); });
    report("pinned to the device", [=] { cudaMemcpy(data, pinned, bytes, cudaMemcpyHostToDevice); });
    report("pinned from the device", [=] { cudaMemcpy(pinned, data, bytes, cudaMemcpyDeviceToHost); });
    report("pageable to the device", [&] { cudaMemcpy(data, pageable.data(), bytes, cudaMemcpyHostToDevice); });
    report("pageable from the device", [&] { cudaMemcpy(pageable.data(), data, bytes, cudaMemcpyDeviceToHost); });
    for (const int count : {1, parts}) {
        report(count == 1 ? "there and back in one stream" : "there and back in four streams", [&] {
            for (int start = 0; start < n; start += part) {
                cudaStream_t stream = streams[start / part % count];
                cudaMemcpyAsync(data + start, pinned + start, bytes / parts, cudaMemcpyHostToDevice, stream);
                iterate<<<part / 256, 256, 0, stream>>>(20, data + start);
                cudaMemcpyAsync(pinned + start, data + start, bytes / parts, cudaMemcpyDeviceToHost, stream);
            }
        });
    }
}
