#include "show.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

struct Scramble {
    __device__ int operator()(int index) const { return (index * 2654435761U >> 8) % 5000; }
};

struct Greater {
    __device__ bool operator()(int left, int right) const { return left > right; }
};

int* raw(thrust::device_vector<int>& values) {
    return thrust::raw_pointer_cast(values.data());
}

int main() {
    constexpr int count = 30000;
    thrust::device_vector<int> keys(count), places(count), sums(count), bins(5);
    thrust::sequence(places.begin(), places.end());
    thrust::transform(places.begin(), places.end(), keys.begin(), Scramble());
    printf("sum %d\n", thrust::reduce(keys.begin(), keys.end()));
    thrust::inclusive_scan(keys.begin(), keys.end(), sums.begin());
    showValues("scan", raw(sums) + 20000, 4);

    thrust::device_vector<char> scratch(1 << 22);
    void* room = thrust::raw_pointer_cast(scratch.data());
    size_t bytes = scratch.size();
    SHOW(cub::DeviceHistogram::HistogramEven(room, bytes, raw(keys), raw(bins), 6, 0, 5000, count));
    showValues("histogram", raw(bins), 5);
    const int* offsets = onDevice<int>({0, 10, 10, 25000});
    SHOW(cub::DeviceSegmentedReduce::Sum(room, bytes, raw(keys), raw(bins), 3, offsets, offsets + 1));
    showValues("segments", raw(bins), 3);

    thrust::stable_sort_by_key(keys.begin(), keys.end(), places.begin());
    showValues("radix sort", raw(places) + 15000, 8);
    keys.erase(thrust::unique(keys.begin(), keys.end()), keys.end());
    thrust::sort(keys.begin(), keys.end(), Greater());
    printf("%zu different, from %d\n", keys.size(), int(keys[0]));
}
