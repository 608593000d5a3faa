#include "core/base/error.h"
#include "core/data/files/image.h"

#include <algorithm>
#include <csetjmp>
#include <cstdio>
// It needs <cstdio> first.
#include <jpeglib.h>
// And this needs that.
#include <jerror.h>

namespace kp {
namespace {

/// libjpeg reports a failure by a long jump, so the steps that it guards own nothing that needs a destructor.
class JpegSession {
public:
    JpegSession() {
        m_decoder.err = jpeg_std_error(&m_errors);
        m_decoder.client_data = this;
        m_errors.error_exit = fail;
        // The library would go on, and make up grey pixels for what is missing.
        m_errors.emit_message = [](j_common_ptr common, int /*level*/) {
            const int code = common->err->msg_code;
            if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE)
                fail(common);
        };
    }
    JpegSession(const JpegSession&) = delete;
    JpegSession& operator=(const JpegSession&) = delete;
    ~JpegSession() { jpeg_destroy_decompress(&m_decoder); }

    template <typename Steps>
    void guard(const Steps& steps) {
        if (setjmp(m_escape) != 0) // NOLINT(cert-err52-cpp)
            throw badInput("The JPEG cannot be read: {}.", m_problem.data());
        steps(m_decoder);
    }

private:
    [[noreturn]] static void fail(j_common_ptr common) {
        auto& self = *static_cast<JpegSession*>(common->client_data);
        common->err->format_message(common, self.m_problem.data());
        std::longjmp(self.m_escape, 1); // NOLINT(cert-err52-cpp)
    }

    jpeg_decompress_struct m_decoder{};
    jpeg_error_mgr m_errors{};
    std::jmp_buf m_escape{};
    std::array<char, JMSG_LENGTH_MAX> m_problem{};
};

/// Tag 0x112 of the first directory of an Exif block, from 1 to 8; 0 without one.
unsigned orientationIn(ByteView block) {
    constexpr std::string_view magic{"Exif\0\0", 6};
    if (!asText(block).starts_with(magic))
        return 0;
    const ByteView tiff = block.subspan(magic.size());
    const bool isBigEndian = asText(tiff).starts_with("MM");
    const auto number = [&](std::uint64_t offset, unsigned bytes) {
        std::uint32_t value = 0;
        for (unsigned byte = 0; byte < bytes && offset + bytes <= tiff.size(); ++byte)
            value = value << 8U | tiff[offset + (isBigEndian ? byte : bytes - 1 - byte)];
        return value;
    };
    const std::uint64_t directory = number(4, 4);
    for (std::uint64_t entry = 0; entry < number(directory, 2); ++entry) {
        if (const std::uint64_t at = directory + 2 + 12 * entry; number(at, 2) == 0x112)
            return number(at + 8, 2) <= 8 ? number(at + 8, 2) : 0;
    }
    return 0;
}

Image upright(Image image, unsigned orientation) {
    if (orientation <= 1)
        return image;
    const bool isTransposed = orientation >= 5;
    const bool flipsX = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool flipsY = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Image turned{isTransposed ? image.height : image.width, isTransposed ? image.width : image.height, image.channels};
    turned.pixels.resize(image.pixels.size());
    for (std::uint64_t pixel = 0; pixel < image.pixels.size() / image.channels; ++pixel) {
        const std::uint64_t x = isTransposed ? pixel / turned.width : pixel % turned.width;
        const std::uint64_t y = isTransposed ? pixel % turned.width : pixel / turned.width;
        const std::uint64_t source =
            (flipsY ? image.height - 1 - y : y) * image.width + (flipsX ? image.width - 1 - x : x);
        std::copy_n(&image.pixels[source * image.channels], image.channels, &turned.pixels[pixel * image.channels]);
    }
    return turned;
}

/// Files store inks inverted, as Adobe's programs do.
void convertInks(Image& image) {
    const std::size_t pixels = image.pixels.size() / 4;
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        const auto inks = loadRaw<std::array<std::uint8_t, 4>>(&image.pixels[4 * pixel]);
        for (std::size_t channel = 0; channel < 3; ++channel)
            image.pixels[3 * pixel + channel] = static_cast<std::uint8_t>((inks[channel] * inks[3] + 127) / 255);
    }
    image.pixels.resize(3 * pixels);
    image.channels = 3;
}

} // namespace

Image decodeJpeg(ByteView file, Decoding decoding) {
    JpegSession session;
    Image image;
    unsigned orientation = 0;
    session.guard([&](jpeg_decompress_struct& decoder) {
        jpeg_create_decompress(&decoder);
        jpeg_mem_src(&decoder, file.data(), file.size());
        jpeg_save_markers(&decoder, JPEG_APP0 + 1, UINT16_MAX);
        jpeg_read_header(&decoder, TRUE);
        jpeg_calc_output_dimensions(&decoder);
        image.width = decoder.output_width;
        image.height = decoder.output_height;
        image.channels = static_cast<unsigned>(decoder.output_components);
        for (jpeg_saved_marker_ptr marker = decoder.marker_list; marker != nullptr; marker = marker->next)
            orientation = orientation != 0 ? orientation : orientationIn({marker->data, marker->data_length});
    });
    requireFewEnoughPixels(image.width, image.height);
    if (image.channels != 1 && image.channels != 3 && image.channels != 4)
        throw badInput("The JPEG has {} channels, which is neither grey nor colour.", image.channels);
    if (decoding == Decoding::Whole) {
        image.pixels.reserve(image.rowBytes() * image.height);
        session.guard([&](jpeg_decompress_struct& decoder) {
            jpeg_start_decompress(&decoder);
            while (decoder.output_scanline < image.height) {
                image.pixels.resize((decoder.output_scanline + 1) * image.rowBytes());
                JSAMPROW row = &image.pixels[decoder.output_scanline * image.rowBytes()];
                jpeg_read_scanlines(&decoder, &row, 1);
            }
        });
    }
    if (image.channels == 4)
        convertInks(image);
    return upright(std::move(image), orientation);
}

} // namespace kp
