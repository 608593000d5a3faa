#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/data/files/image.h"

#include <png.h>

#include <csetjmp>

namespace kp {
namespace {

/// libpng reports a failure by a long jump, so the steps that it guards own nothing that needs a destructor.
class PngSession {
public:
    enum class Role { Read, Write };

    explicit PngSession(Role role)
        : m_role(role), m_png((role == Role::Read ? png_create_read_struct : png_create_write_struct)(
                            PNG_LIBPNG_VER_STRING, &m_problem, fail, [](png_structp, png_const_charp) {})),
          m_info(png_create_info_struct(m_png)) {
        if (m_info == nullptr)
            throw std::bad_alloc();
    }
    PngSession(const PngSession&) = delete;
    PngSession& operator=(const PngSession&) = delete;
    ~PngSession() {
        if (m_role == Role::Read)
            png_destroy_read_struct(&m_png, &m_info, nullptr);
        else
            png_destroy_write_struct(&m_png, &m_info);
    }

    template <typename Steps>
    void guard(const Steps& steps) {
        if (setjmp(png_jmpbuf(m_png)) != 0) // NOLINT(cert-err52-cpp)
            throw badInput("The PNG cannot be {}: {}.", m_role == Role::Read ? "read" : "written", m_problem);
        steps(m_png, m_info);
    }

private:
    [[noreturn]] static void fail(png_structp png, png_const_charp message) {
        *static_cast<std::string*>(png_get_error_ptr(png)) = message;
        png_longjmp(png, 1);
    }

    Role m_role;
    std::string m_problem;
    png_structp m_png;
    png_infop m_info;
};

void takeBytes(png_structp png, png_bytep target, std::size_t count) {
    ByteView& rest = *static_cast<ByteView*>(png_get_io_ptr(png));
    if (count > rest.size())
        png_error(png, "it is cut short");
    std::memcpy(target, rest.data(), count);
    rest = rest.subspan(count);
}

void appendBytes(png_structp png, png_bytep source, std::size_t count) { // NOLINT(readability-non-const-parameter)
    Bytes& file = *static_cast<Bytes*>(png_get_io_ptr(png));
    file.insert(file.end(), source, source + count);
}

} // namespace

void requireFewEnoughPixels(std::uint64_t width, std::uint64_t height) {
    if (width * height > limits::imagePixels) {
        throw badInput("A picture of {} by {} has more than the limit of {}.", width, height,
                       counted(limits::imagePixels, "pixel"));
    }
}

Image decodePng(ByteView file, Decoding decoding) {
    PngSession session(PngSession::Role::Read);
    Image image;
    int passes = 1;
    session.guard([&](png_structp png, png_infop info) {
        png_set_read_fn(png, &file, takeBytes);
        png_read_info(png, info);
        png_set_expand(png);
        png_set_swap(png);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
        image.width = png_get_image_width(png, info);
        image.height = png_get_image_height(png, info);
        image.channels = png_get_channels(png, info);
        image.channelBytes = png_get_bit_depth(png, info) / 8;
    });
    requireFewEnoughPixels(image.width, image.height);
    if (decoding == Decoding::HeaderOnly)
        return image;
    // Deflate cannot do better than this, so a header that claims more is refused before its memory is taken.
    constexpr std::uint64_t mostPixelsPerByte = std::uint64_t{1032} * 8;
    if (std::uint64_t{image.width} * image.height / mostPixelsPerByte > file.size())
        throw badInput("The PNG cannot be read: it is cut short.");
    image.pixels.resize(image.rowBytes() * image.height);
    session.guard([&](png_structp png, png_infop /*info*/) {
        for (std::uint64_t row = 0; row < std::uint64_t{image.height} * passes; ++row)
            png_read_row(png, &image.pixels[row % image.height * image.rowBytes()], nullptr);
    });
    return image;
}

Bytes encodePng(const Image& image) {
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    Bytes file;
    PngSession(PngSession::Role::Write).guard([&](png_structp png, png_infop info) {
        png_set_write_fn(png, &file, appendBytes, [](png_structp) {});
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_set_IHDR(png, info, image.width, image.height, static_cast<int>(8 * image.channelBytes),
                     types.at(image.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png, info);
        png_set_swap(png);
        for (std::uint64_t row = 0; row < image.height; ++row)
            png_write_row(png, &image.pixels[row * image.rowBytes()]);
        png_write_end(png, nullptr);
    });
    return file;
}

} // namespace kp
