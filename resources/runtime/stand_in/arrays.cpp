// Arrays, which are device memory with packed rows, and the texture and surface objects that show memory to kernels.

#include "resources/runtime/stand_in/memory.h"

#include <algorithm>

namespace kp::runtime {
namespace {

constexpr std::size_t textureAlignment = 512;
constexpr std::size_t texturePitchAlignment = 32;

struct Array {
    char* texels;
    cudaChannelFormatDesc format;
    cudaExtent extent; ///< As it was given, with 0 for a dimension that it lacks.
    unsigned flags;
    std::size_t texelBytes;

    std::size_t rowBytes() const { return extent.width * texelBytes; }
    std::size_t height() const { return std::max<std::size_t>(extent.height, 1); }
    std::size_t depth() const { return std::max<std::size_t>(extent.depth, 1); }
};

struct Arrays {
    Handles<cudaArray_t, Array> handles;
    std::map<std::uint64_t, std::pair<cudaResourceDesc, cudaTextureDesc>> objects;
};

const Array& arrayOf(cudaArray_const_t handle) {
    return *only<Arrays>().handles.at(handle);
}

unsigned channelsOf(const cudaChannelFormatDesc& format) {
    if (format.f > cudaChannelFormatKindNone)
        refuse("block-compressed, planar and normalised channel formats");
    const bool hasWidth = format.x == 16 || format.x == 32 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
    const unsigned channels = format.y == 0 ? 1 : format.z == 0 ? 2 : 4;
    require(format.f != cudaChannelFormatKindNone && hasWidth && format.y == (channels > 1 ? format.x : 0) &&
                format.z == (channels > 2 ? format.x : 0) && format.w == format.z,
            cudaErrorInvalidChannelDescriptor, "A texel has 1, 2 or 4 channels, all of 8, 16 or 32 bits.");
    return channels;
}

std::size_t texelBytesOf(const cudaChannelFormatDesc& format) {
    return channelsOf(format) * static_cast<std::size_t>(format.x) / 8;
}

cudaArray_t makeArray(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags) {
    forbidDuringCapture();
    Array array{nullptr, format, extent, flags, texelBytesOf(format)};
    const bool isLayered = (flags & cudaArrayLayered) != 0;
    const bool isCubeMap = (flags & cudaArrayCubemap) != 0;
    const bool isVolume = extent.depth > 0 && !isLayered && !isCubeMap;
    const std::size_t widest = isVolume ? 16'384 : isLayered || isCubeMap ? 32'768 : 131'072;
    require(extent.width > 0 && extent.width <= widest && extent.height <= std::min<std::size_t>(widest, 65'536) &&
            extent.depth <= 16'384 && (extent.depth > 0 || !isLayered) && (extent.height > 0 || !isVolume));
    require(!isCubeMap || (extent.width == extent.height && (isLayered ? extent.depth % 6 == 0 : extent.depth == 6)));
    array.texels = static_cast<char*>(allocate(MemoryKind::Device, array.rowBytes() * array.height() * array.depth()));
    return only<Arrays>().handles.add(std::make_shared<Array>(array));
}

/// The x of the corner and the width are in bytes.
CopyEnd endIn(cudaArray_const_t handle, cudaPos corner, cudaExtent extent) {
    const Array& array = arrayOf(handle);
    require(corner.x + extent.width <= array.rowBytes() && corner.y + extent.height <= array.height() &&
                corner.z + extent.depth <= array.depth(),
            cudaErrorInvalidValue, "The copy goes past the edge of the array.");
    const std::size_t sliceBytes = array.rowBytes() * array.height();
    return {array.texels + corner.z * sliceBytes + corner.y * array.rowBytes() + corner.x, array.rowBytes(),
            sliceBytes};
}

/// For the older copies, which go on from one row to the next.
char* runIn(cudaArray_const_t handle, std::size_t x, std::size_t y, std::size_t bytes) {
    const Array& array = arrayOf(handle);
    const std::size_t offset = y * array.rowBytes() + x;
    require(offset + bytes <= array.rowBytes() * array.height(), cudaErrorInvalidValue,
            "The copy goes past the end of the array.");
    return array.texels + offset;
}

Copy toArray(cudaArray_t target, cudaPos corner, CopyEnd source, cudaExtent extent, cudaMemcpyKind kind) {
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
    return {endIn(target, corner, extent), source, extent, kind};
}

Copy fromArray(CopyEnd target, cudaArray_const_t source, cudaPos corner, cudaExtent extent, cudaMemcpyKind kind) {
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
    return {target, endIn(source, corner, extent), extent, kind};
}

void describeFormat(const cudaChannelFormatDesc& format, CreateTexture& texture) {
    texture.channels = channelsOf(format);
    texture.formatKind = format.f;
    texture.bits = static_cast<std::uint32_t>(format.x);
}

CreateTexture describeArray(const Array& array) {
    CreateTexture texture{{addressOf(array.texels), array.rowBytes()}};
    describeFormat(array.format, texture);
    const bool hasLayers = (array.flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    texture.extent = {array.extent.width, array.height(), hasLayers ? 1 : array.depth()};
    texture.layers = hasLayers ? array.depth() : 0;
    texture.dimensions = array.extent.height == 0 ? 1 : array.extent.depth == 0 || hasLayers ? 2 : 3;
    texture.isCubeMap = array.flags & cudaArrayCubemap;
    return texture;
}

CreateTexture describeResource(const cudaResourceDesc& resource) {
    if (resource.resType == cudaResourceTypeArray)
        return describeArray(arrayOf(resource.res.array.array));
    CreateTexture texture{};
    if (resource.resType == cudaResourceTypeLinear) {
        const auto& linear = resource.res.linear;
        const std::size_t texels = linear.sizeInBytes / texelBytesOf(linear.desc);
        texture = {{addressOf(linear.devPtr), texels * texelBytesOf(linear.desc)}, {texels, 1, 1}};
        describeFormat(linear.desc, texture);
        texture.dimensions = texture.isLinearMemory = 1;
    } else {
        require(resource.resType == cudaResourceTypePitch2D);
        const auto& pitched = resource.res.pitch2D;
        require(pitched.pitchInBytes % texturePitchAlignment == 0, cudaErrorInvalidValue,
                "A texture's pitch must be a multiple of 32 bytes.");
        texture = {{addressOf(pitched.devPtr), pitched.pitchInBytes}, {pitched.width, pitched.height, 1}};
        describeFormat(pitched.desc, texture);
        texture.dimensions = 2;
    }
    require(texture.texels.address % textureAlignment == 0, cudaErrorInvalidValue,
            "A texture's address must be a multiple of 512 bytes.");
    return texture;
}

void describeSampling(const cudaTextureDesc& sampling, CreateTexture& texture) {
    const bool isFloat = texture.formatKind == cudaChannelFormatKindFloat;
    const bool scales = sampling.readMode == cudaReadModeNormalizedFloat;
    require(!scales || (!isFloat && texture.bits < 32), cudaErrorInvalidNormSetting);
    texture.readsFloats = scales ? 1 : 0;
    if (sampling.sRGB != 0 || sampling.seamlessCubemap != 0)
        refuse("sRGB textures and seamless cube maps");
    if (texture.isLinearMemory != 0)
        return;
    texture.isFiltered = sampling.filterMode == cudaFilterModeLinear ? 1 : 0;
    require(texture.isFiltered == 0 || isFloat || scales, cudaErrorInvalidFilterSetting);
    texture.isNormalized = sampling.normalizedCoords != 0 ? 1 : 0;
    for (std::size_t axis = 0; axis < texture.addressModes.size(); ++axis) {
        const cudaTextureAddressMode mode = sampling.addressMode[axis];
        const bool isBorder = mode == cudaAddressModeBorder;
        texture.addressModes[axis] = isBorder || texture.isNormalized != 0 ? mode : cudaAddressModeClamp;
        if (isBorder && std::count(std::begin(sampling.borderColor), std::end(sampling.borderColor), 0.0F) < 4)
            refuse("a texture's border colour other than 0");
    }
}

void destroyObject(std::uint64_t handle) {
    if (only<Arrays>().objects.erase(handle) > 0)
        ask(DestroyTexture{handle});
}

const std::pair<cudaResourceDesc, cudaTextureDesc>& objectOf(std::uint64_t handle) {
    require(only<Arrays>().objects.count(handle) > 0);
    return only<Arrays>().objects.at(handle);
}

} // namespace

Copy copyOf(const cudaMemcpy3DParms& parameters) {
    // Where an array takes part, the width counts its texels.
    const cudaArray_const_t anyArray = parameters.srcArray != nullptr ? parameters.srcArray : parameters.dstArray;
    const std::size_t unit = anyArray != nullptr ? arrayOf(anyArray).texelBytes : 1;
    const cudaExtent extent{parameters.extent.width * unit, parameters.extent.height, parameters.extent.depth};
    const auto endOf = [&](cudaArray_const_t array, cudaPos corner, const cudaPitchedPtr& rows) {
        require((array == nullptr) != (rows.ptr == nullptr), cudaErrorInvalidValue,
                "Each end of the copy must be either an array or a pointer.");
        if (array != nullptr)
            return endIn(array, {corner.x * unit, corner.y, corner.z}, extent);
        const std::size_t sliceBytes = rows.pitch * rows.ysize;
        const bool isOneRow = extent.height <= 1 && extent.depth <= 1;
        return CopyEnd{static_cast<char*>(rows.ptr) + corner.z * sliceBytes + corner.y * rows.pitch + corner.x,
                       isOneRow ? extent.width : rows.pitch, sliceBytes};
    };
    return {endOf(parameters.dstArray, parameters.dstPos, parameters.dstPtr),
            endOf(parameters.srcArray, parameters.srcPos, parameters.srcPtr), extent, parameters.kind};
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, std::size_t width,
                            std::size_t height, unsigned flags) {
    return apiCall(__func__, [&] { given(array) = makeArray(given(format), {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return apiCall(__func__, [&] { given(array) = makeArray(given(format), extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return apiCall(__func__, [&] {
        if (array == nullptr)
            return;
        waitForDevice();
        release(MemoryKind::Device, arrayOf(array).texels);
        only<Arrays>().handles.remove(array);
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return apiCall(__func__, [&] { given(format) = arrayOf(array).format; });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
    return apiCall(__func__, [&] {
        const Array& known = arrayOf(array);
        if (format != nullptr)
            *format = known.format;
        if (extent != nullptr)
            *extent = known.extent;
        if (flags != nullptr)
            *flags = known.flags;
    });
}

cudaError_t cudaMemcpyToArray(cudaArray_t target, std::size_t x, std::size_t y, const void* source, std::size_t bytes,
                              cudaMemcpyKind kind) {
    return apiCall(__func__, [&] { copyAndWait(linearCopy(runIn(target, x, y, bytes), source, bytes, kind)); });
}

cudaError_t cudaMemcpyFromArray(void* target, cudaArray_const_t source, std::size_t x, std::size_t y, std::size_t bytes,
                                cudaMemcpyKind kind) {
    return apiCall(__func__, [&] { copyAndWait(linearCopy(target, runIn(source, x, y, bytes), bytes, kind)); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t target, std::size_t x, std::size_t y, const void* source, std::size_t pitch,
                                std::size_t width, std::size_t height, cudaMemcpyKind kind) {
    return apiCall(__func__, [&] {
        copyAndWait(toArray(target, {x, y, 0}, {source, pitch}, {width, height, 1}, kind));
    });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t target, std::size_t x, std::size_t y, const void* source,
                                     std::size_t pitch, std::size_t width, std::size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    return apiCall(__func__, [&] {
        copyOn(stream, toArray(target, {x, y, 0}, {source, pitch}, {width, height, 1}, kind));
    });
}

cudaError_t cudaMemcpy2DFromArray(void* target, std::size_t pitch, cudaArray_const_t source, std::size_t x,
                                  std::size_t y, std::size_t width, std::size_t height, cudaMemcpyKind kind) {
    return apiCall(__func__, [&] {
        copyAndWait(fromArray({target, pitch}, source, {x, y, 0}, {width, height, 1}, kind));
    });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* target, std::size_t pitch, cudaArray_const_t source, std::size_t x,
                                       std::size_t y, std::size_t width, std::size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
    return apiCall(__func__, [&] {
        copyOn(stream, fromArray({target, pitch}, source, {x, y, 0}, {width, height, 1}, kind));
    });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t target, std::size_t targetX, std::size_t targetY,
                                     cudaArray_const_t source, std::size_t sourceX, std::size_t sourceY,
                                     std::size_t width, std::size_t height, cudaMemcpyKind kind) {
    return apiCall(__func__, [&] {
        const cudaExtent extent{width, height, 1};
        copyAndWait(toArray(target, {targetX, targetY, 0}, endIn(source, {sourceX, sourceY, 0}, extent), extent, kind));
    });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
    return apiCall(__func__, [&] {
        if (view != nullptr)
            refuse("a texture with a cudaResourceViewDesc");
        CreateTexture texture = describeResource(given(resource));
        describeSampling(given(sampling), texture);
        given(object) = ask(texture).value;
        only<Arrays>().objects[*object] = {*resource, *sampling};
    });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
    return apiCall(__func__, [&] {
        require(given(resource).resType == cudaResourceTypeArray);
        CreateTexture texture = describeResource(*resource);
        texture.isSurface = 1;
        given(object) = ask(texture).value;
        only<Arrays>().objects[*object] = {*resource, {}};
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return apiCall(__func__, [&] { destroyObject(object); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
    return apiCall(__func__, [&] { destroyObject(object); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
    return apiCall(__func__, [&] { given(resource) = objectOf(object).first; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t object) {
    return apiCall(__func__, [&] { given(sampling) = objectOf(object).second; });
}

} // extern "C"

} // namespace kp::runtime
