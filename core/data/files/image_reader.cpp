#include "core/data/files/image_reader.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <cmath>

namespace kp {
namespace {

Bytes withChannels(Image image, unsigned channels, bool isLossy) {
    if (channels == image.channels)
        return std::move(image.pixels);
    const unsigned size = image.channelBytes;
    const unsigned fullAlpha = size == 1 ? UINT8_MAX : UINT16_MAX;
    const std::uint64_t count = std::uint64_t{image.width} * image.height;
    Bytes converted(count * channels * size);
    for (std::uint64_t pixel = 0; pixel < count; ++pixel) {
        std::array<unsigned, 4> from{};
        for (unsigned channel = 0; channel < image.channels; ++channel)
            std::memcpy(&from[channel], &image.pixels[(pixel * image.channels + channel) * size], size);
        const unsigned alpha = image.channels % 2 == 0 ? from[image.channels - 1] : fullAlpha;
        if (alpha != fullAlpha && channels % 2 != 0 && !isLossy) {
            throw badInput("The pixel in row {}, column {} is transparent, which would be lost. Use four channels, or "
                           "load(FILE, lossy=true).",
                           pixel / image.width, pixel % image.width);
        }
        if (image.channels < 3)
            from[1] = from[2] = from[0];
        const auto grey = static_cast<unsigned>(std::lround(0.299 * from[0] + 0.587 * from[1] + 0.114 * from[2]));
        const auto to = channels < 3 ? std::array{grey, alpha, 0U, 0U} : std::array{from[0], from[1], from[2], alpha};
        for (unsigned channel = 0; channel < channels; ++channel)
            std::memcpy(&converted[(pixel * channels + channel) * size], &to[channel], size);
    }
    return converted;
}

} // namespace

StoredArray openImage(const std::shared_ptr<const OpenFile>& file, ImageDecoder decode, unsigned channels,
                      bool isLossy) {
    const Image header = decode(file->readAll(limits::imageFileBytes), Decoding::HeaderOnly);
    channels = channels != 0 ? channels : header.channels;
    const std::array<std::vector<std::string>, 4> names{{{""}, {"grey", "a"}, {"r", "g", "b"}, {"r", "g", "b", "a"}}};
    StoredArray stored{
        {header.height, header.width},
        ElementType::packed(header.channelBytes == 1 ? Scalar::U8 : Scalar::U16, names.at(channels - 1))};
    stored.read = lazyRecords(stored.record.size, [=] {
        return withChannels(decode(file->readAll(limits::imageFileBytes), Decoding::Whole), channels, isLossy);
    });
    return stored;
}

} // namespace kp
