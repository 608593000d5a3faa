#include "core/gpu/texel_mirror.h"

namespace kp {
namespace {

CUarray_format formatOf(Scalar scalar) {
    constexpr auto formats =
        std::to_array<std::pair<Scalar, CUarray_format>>({{Scalar::I8, CU_AD_FORMAT_SIGNED_INT8},
                                                          {Scalar::U8, CU_AD_FORMAT_UNSIGNED_INT8},
                                                          {Scalar::I16, CU_AD_FORMAT_SIGNED_INT16},
                                                          {Scalar::U16, CU_AD_FORMAT_UNSIGNED_INT16},
                                                          {Scalar::I32, CU_AD_FORMAT_SIGNED_INT32},
                                                          {Scalar::U32, CU_AD_FORMAT_UNSIGNED_INT32},
                                                          {Scalar::F16, CU_AD_FORMAT_HALF},
                                                          {Scalar::F32, CU_AD_FORMAT_FLOAT}});
    for (const auto& [candidate, format] : formats) {
        if (candidate == scalar)
            return format;
    }
    throw badInput("A texel cannot hold {}.", nameOf(scalar));
}

CUDA_TEXTURE_DESC describe(TextureOptions options, Scalar scalar, std::size_t dimensions) {
    // The GPU filters a line as a plane of one row, so a border around that row would halve every value.
    for (std::size_t axis = dimensions; axis < options.addressModes.size(); ++axis)
        options.addressModes[axis] = {};
    constexpr std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_WRAP,
                               CU_TR_ADDRESS_MODE_MIRROR};
    CUDA_TEXTURE_DESC texture{};
    for (std::size_t axis = 0; axis < options.addressModes.size(); ++axis)
        texture.addressMode[axis] = modes.at(static_cast<std::size_t>(options.addressModes[axis]));
    texture.filterMode = options.filter == TextureFilter::Linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    texture.flags = (options.isNormalized ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                    (options.readsFloats || isFloating(scalar) ? 0 : CU_TRSF_READ_AS_INTEGER);
    return texture;
}

} // namespace

TexelMirror::TexelMirror(const TextureImage& image, std::string_view name, bool isGathered)
    : m_isSurface(image.options.isSurface), m_texelBytes(image.texelBytes()), m_rowBytes(image.rowBytes) {
    m_shape.Format = formatOf(image.scalar);
    m_shape.NumChannels = image.channels;
    m_shape.Width = image.extent[0];
    CUDA_RESOURCE_DESC resource{};
    if (image.options.isLinearMemory) {
        m_linear = DeviceMemory(image.bytes());
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {m_linear.address(), m_shape.Format, m_shape.NumChannels, image.bytes()};
    } else {
        constexpr std::uint64_t faces = 6;
        const bool isLayered = image.layers > (image.isCubeMap ? faces : 0);
        m_shape.Height = image.dimensions > 1 ? image.extent[1] : 0;
        m_shape.Depth = image.dimensions > 2 ? image.extent[2] : image.layers;
        m_shape.Flags = (m_isSurface ? CUDA_ARRAY3D_SURFACE_LDST : 0) | (isLayered ? CUDA_ARRAY3D_LAYERED : 0) |
                        (image.isCubeMap ? CUDA_ARRAY3D_CUBEMAP : 0) |
                        (!m_isSurface && isGathered && image.dimensions == 2 ? CUDA_ARRAY3D_TEXTURE_GATHER : 0);
        CUarray array = nullptr;
        const DriverApi& driver = DriverApi::instance();
        const CUresult result = driver.cuArray3DCreate(&array, &m_shape);
        if (result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_OUT_OF_MEMORY)
            throw badInput("The GPU cannot make an array for {}, which is {}: {}.", name,
                           fmt::join(std::span(image.extent).first(image.dimensions), " by "), driver.describe(result));
        driver.check(result, "cuArray3DCreate");
        m_array.reset(array);
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = array;
    }
    const CUDA_TEXTURE_DESC texture = describe(image.options, image.scalar, image.dimensions);
    CUtexObject handle = 0;
    if (m_isSurface)
        KP_CUDA(cuSurfObjectCreate, &handle, &resource);
    else
        KP_CUDA(cuTexObjectCreate, &handle, &resource, &texture, nullptr);
    m_handle = handle;
}

TexelMirror::~TexelMirror() {
    const DriverApi& driver = DriverApi::instance();
    (m_isSurface ? driver.cuSurfObjectDestroy : driver.cuTexObjectDestroy)(m_handle);
}

CUDA_MEMCPY3D TexelMirror::wholeCopy() const {
    CUDA_MEMCPY3D copy{};
    copy.srcPitch = copy.dstPitch = m_rowBytes;
    copy.WidthInBytes = m_shape.Width * m_texelBytes;
    copy.srcHeight = copy.dstHeight = copy.Height = std::max<std::size_t>(m_shape.Height, 1);
    copy.Depth = std::max<std::size_t>(m_shape.Depth, 1);
    return copy;
}

void TexelMirror::copyFrom(CUdeviceptr buffer) const {
    CUDA_MEMCPY3D copy = wholeCopy();
    if (!m_array)
        return KP_CUDA(cuMemcpyDtoDAsync, m_linear.address(), buffer, copy.WidthInBytes, nullptr);
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = buffer;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = m_array.get();
    KP_CUDA(cuMemcpy3DAsync, &copy, nullptr);
}

void TexelMirror::copyTo(CUdeviceptr buffer) const {
    if (!m_isSurface)
        return;
    CUDA_MEMCPY3D copy = wholeCopy();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = m_array.get();
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = buffer;
    KP_CUDA(cuMemcpy3DAsync, &copy, nullptr);
}

} // namespace kp
