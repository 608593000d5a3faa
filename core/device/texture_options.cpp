#include "core/device/texture_options.h"

#include "core/base/error.h"
#include "core/data/buffer_spec.h"

namespace kp {

TextureImage textureImageOf(const BufferSpec& buffer, DeviceAddress address, const TextureOptions& options) {
    std::vector<std::uint64_t> shape = options.isLinearMemory ? std::vector{buffer.elementCount()} : buffer.shape;
    const std::uint64_t layers = options.layout != TextureLayout::Plain && shape.size() > 1 ? shape.front() : 0;
    if (layers > 0)
        shape.erase(shape.begin());
    TextureImage image{.address = address,
                       .scalar = buffer.element.lanes.front().scalar,
                       .channels = static_cast<unsigned>(buffer.element.lanes.size()),
                       .dimensions = static_cast<unsigned>(shape.size()),
                       .layers = layers,
                       .isCubeMap = options.layout == TextureLayout::CubeMap,
                       .options = options};
    if (shape.size() > image.extent.size() || image.channels > 4 || !buffer.element.isUniform() ||
        sizeOf(image.scalar) > 4 || buffer.bytes() == 0)
        throw badInput("{} cannot be a texture or a surface.", buffer.name);
    std::copy(shape.rbegin(), shape.rend(), image.extent.begin());
    image.rowBytes = image.extent[0] * image.texelBytes();
    return image;
}

} // namespace kp
