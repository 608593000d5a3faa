#include "core/source/text_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/unicode.h"

#include <iconv.h>

#include <algorithm>
#include <bit>
#include <memory>

namespace kp {
namespace {

constexpr std::string_view byteOrderMark = "\uFEFF";

/// Removes from `bytes` what it has converted, which is all up to the first character that cannot be.
std::string recode(std::string_view& bytes, Encoding from, Encoding to) {
    // The portable archive carries the converters of these names.
    constexpr std::array names{"UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE", "CP1252", "ISO-8859-1"};
    iconv_t converter = iconv_open(names.at(static_cast<std::size_t>(to)), names.at(static_cast<std::size_t>(from)));
    if (std::bit_cast<std::intptr_t>(converter) == -1)
        throw missing("The C library cannot convert {} to {}.", nameOf(from), nameOf(to));
    const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
    std::string result(3 * bytes.size(), '\0');
    char* input = const_cast<char*>(bytes.data());
    char* output = result.data();
    std::size_t inputLeft = bytes.size();
    std::size_t outputLeft = result.size();
    iconv(converter, &input, &inputLeft, &output, &outputLeft);
    bytes = {input, inputLeft};
    result.resize(result.size() - outputLeft);
    return result;
}

std::optional<Encoding> wideEncodingOf(std::string_view bytes) {
    const auto isAsciiPair = [&](std::size_t zeroAt) {
        return bytes.size() >= 4 && bytes[zeroAt] == 0 && bytes[zeroAt + 2] == 0 && bytes[1 - zeroAt] != 0;
    };
    if (bytes.starts_with("\xFF\xFE") || isAsciiPair(1))
        return Encoding::Utf16Little;
    if (bytes.starts_with("\xFE\xFF") || isAsciiPair(0))
        return Encoding::Utf16Big;
    return std::nullopt;
}

Encoding narrowEncodingOf(std::string_view bytes) {
    if (isUtf8(bytes))
        return bytes.starts_with(byteOrderMark) ? Encoding::Utf8WithMark : Encoding::Utf8;
    // Windows-1252 gives no meaning to these five.
    return bytes.find_first_of("\x81\x8D\x8F\x90\x9D") == npos ? Encoding::Windows1252 : Encoding::Latin1;
}

TextFile decodeAs(Encoding encoding, std::string bytes, const fs::path& path) {
    std::string_view rest;
    if (encoding != Encoding::Utf8)
        rest = std::string_view(bytes).substr(bytes.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    std::string text = encoding == Encoding::Utf8 ? std::move(bytes) : recode(rest, encoding, Encoding::Utf8);
    if (text.starts_with(byteOrderMark))
        text.erase(0, byteOrderMark.size());
    if (!rest.empty() || text.find('\0') != std::string::npos)
        throw badInput("{} is not a text file.", path.string());

    const bool endsLinesWithCr = text.find('\n') == std::string::npos && text.find('\r') != std::string::npos;
    if (endsLinesWithCr)
        std::replace(text.begin(), text.end(), '\r', '\n');
    return {std::move(text), {encoding, endsLinesWithCr}};
}

} // namespace

TextFile decodeText(std::string bytes, const fs::path& path) {
    const std::optional<Encoding> wide = wideEncodingOf(bytes);
    const Encoding encoding = wide ? *wide : narrowEncodingOf(bytes);
    return decodeAs(encoding, std::move(bytes), path);
}

std::string encodeText(std::string_view text, TextFormat format) {
    if (format.endsLinesWithCr)
        return encodeText(replaceAll(replaceAll(text, "\r\n", "\r"), "\n", "\r"), {format.encoding, false});
    if (format.encoding == Encoding::Utf8)
        return std::string(text);
    const std::string marked = std::string(format.encoding < Encoding::Windows1252 ? byteOrderMark : "").append(text);
    std::string_view rest = marked;
    std::string bytes = recode(rest, Encoding::Utf8, format.encoding);
    if (!isUtf8(rest))
        throw badInput("The text is not valid UTF-8.");
    if (!rest.empty()) {
        std::size_t length = 1;
        while (firstBytes(rest, length).empty())
            ++length;
        throw badInput("{} has no character '{}'.", nameOf(format.encoding), rest.substr(0, length));
    }
    return bytes;
}

TextFile readTextFile(const fs::path& path, std::uint64_t limitBytes) {
    return decodeText(readFile(path, limitBytes), path);
}

std::string sourceText(std::string bytes, const fs::path& path) {
    const Encoding encoding = wideEncodingOf(bytes).value_or(Encoding::Utf8); // UTF-8 is passed on unread.
    return decodeAs(encoding, std::move(bytes), path).text;
}

std::string readSource(const fs::path& path) {
    return sourceText(readFile(path, limits::sourceBytes), path);
}

std::string sourceText(const TextFile& edited) {
    if (edited.format.encoding < Encoding::Windows1252)
        return edited.text;
    std::string_view rest = edited.text;
    const std::string bytes = recode(rest, Encoding::Utf8, edited.format.encoding);
    return rest.empty() ? bytes : edited.text;
}

std::string shownText(std::string_view source) {
    const Encoding encoding = narrowEncodingOf(source);
    return encoding < Encoding::Windows1252 ? std::string(source) : recode(source, encoding, Encoding::Utf8);
}

} // namespace kp
