#include "show.cuh"

#include <numeric>

constexpr int probes = 8;

enum class Read { Fetch, Flat, Volume, Layers, Cube };

__global__ void sample(cudaTextureObject_t texture, Read read, float step, float* out) {
    const int index = threadIdx.x;
    const float x = step * (index - 2), y = step * 0.5F * index;
    if (read == Read::Fetch)
        out[index] = tex1Dfetch<float>(texture, 3 * index - 3);
    else if (read == Read::Flat)
        out[index] = tex2D<float>(texture, x, y);
    else if (read == Read::Volume)
        out[index] = tex3D<float>(texture, x, y, step * index);
    else if (read == Read::Layers)
        out[index] = tex2DLayered<float>(texture, x, y, index % 3);
    else
        out[index] = texCubemap<float>(texture, index - 3.25F, 2.0F - index % 5, 1.5F * (index % 3) - 1.75F);
}

__global__ void mirror(cudaSurfaceObject_t surface) {
    const float value = surf2Dread<float>(surface, 4 * threadIdx.x, threadIdx.y);
    __syncthreads();
    surf2Dwrite(value, surface, 4 * (3 - threadIdx.x), threadIdx.y);
}

std::vector<float> ramp(int count) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 1.0F);
    return values;
}

void showSamples(const char* label, const cudaResourceDesc& resource, const cudaTextureDesc& sampling, Read read) {
    cudaTextureObject_t texture = 0;
    const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    if (error != cudaSuccess)
        return show(label, error);
    float* out = onDevice(ramp(probes));
    sample<<<1, probes>>>(texture, read, sampling.normalizedCoords ? 0.375F : 0.875F, out);
    showValues(label, out, probes);
    cudaDestroyTextureObject(texture);
}

cudaResourceDesc arrayOf(cudaExtent extent, unsigned flags) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    SHOW(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
    std::vector<float> values = ramp(extent.width * extent.height * extent.depth);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(values.data(), 4 * extent.width, extent.width, extent.height);
    copy.dstArray = resource.res.array.array;
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    return resource;
}

int main() {
    std::vector<float> values = ramp(16);
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc linear = {cudaResourceTypeLinear};
    linear.res.linear = {onDevice(values), format, 64};
    showSamples("linear", linear, {}, Read::Fetch);

    cudaResourceDesc flat = {cudaResourceTypeArray};
    cudaArray_t& array = flat.res.array.array;
    SHOW(cudaMallocArray(&array, &format, 4, 4, cudaArraySurfaceLoadStore));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, values.data(), 16, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 4, 0, values.data(), 16, 16, 4, cudaMemcpyHostToDevice));
    cudaTextureDesc sampling = {};
    for (int mode = 0; mode < 16; ++mode) {
        sampling.addressMode[0] = sampling.addressMode[1] = cudaTextureAddressMode(mode % 4);
        sampling.normalizedCoords = mode / 4 % 2;
        sampling.filterMode = cudaTextureFilterMode(mode / 8);
        showSamples("array", flat, sampling, Read::Flat);
    }

    cudaResourceDesc pitched = {cudaResourceTypePitch2D};
    pitched.res.pitch2D = {onDevice(ramp(32)), format, 3, 4, 32};
    showSamples("pitched", pitched, {}, Read::Flat);
    pitched.res.pitch2D.pitchInBytes = 12;
    showSamples("odd pitch", pitched, {}, Read::Flat);
    pitched.res.pitch2D = {onDevice(std::vector<unsigned char>(128, 51)), cudaCreateChannelDesc<unsigned char>(), 4, 4, 32};
    showSamples("filtered bytes", pitched, sampling, Read::Flat);
    sampling.readMode = cudaReadModeNormalizedFloat;
    sampling.filterMode = cudaFilterModePoint;
    showSamples("scaled bytes", pitched, sampling, Read::Flat);
    sampling.filterMode = cudaFilterModeLinear;
    showSamples("scaled floats", flat, sampling, Read::Flat);
    sampling.readMode = cudaReadModeElementType;
    showSamples("volume", arrayOf({4, 2, 3}, 0), sampling, Read::Volume);
    showSamples("layers", arrayOf({4, 2, 3}, cudaArrayLayered), sampling, Read::Layers);
    sampling.filterMode = cudaFilterModePoint;
    showSamples("cube", arrayOf({4, 4, 6}, cudaArrayCubemap), sampling, Read::Cube);

    cudaSurfaceObject_t surface;
    SHOW(cudaCreateSurfaceObject(&surface, &flat));
    mirror<<<1, dim3(4, 4)>>>(surface);
    SHOW(cudaMemcpy2DFromArray(values.data(), 16, array, 0, 0, 16, 4, cudaMemcpyDeviceToHost));
    showValues("surface", values.data(), 16);
    cudaChannelFormatDesc found;
    cudaExtent extent;
    unsigned flags;
    SHOW(cudaArrayGetInfo(&found, &extent, &flags, array));
    printf("%d bits, %zu %zu %zu, flags %u\n", found.x, extent.width, extent.height, extent.depth, flags);
    SHOW(cudaDestroySurfaceObject(surface));
    SHOW(cudaFreeArray(array));
}
