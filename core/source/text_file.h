#pragma once

#include "core/base/enum_names.h"
#include "core/base/files.h"

namespace kp {

enum class Encoding { Utf8, Utf8WithMark, Utf16Little, Utf16Big, Windows1252, Latin1 };

constexpr auto enumNames(Encoding /*tag*/) {
    using enum Encoding;
    return EnumNames<Encoding, 6>{{{Utf8, "UTF-8"},
                                   {Utf8WithMark, "UTF-8 with BOM"},
                                   {Utf16Little, "UTF-16 LE"},
                                   {Utf16Big, "UTF-16 BE"},
                                   {Windows1252, "Windows-1252"},
                                   {Latin1, "Latin-1"}}};
}

/// How a file was saved, so that it can be saved the same way.
struct TextFormat {
    Encoding encoding = Encoding::Utf8;
    bool endsLinesWithCr = false; ///< CR alone becomes LF in the text; LF and CRLF stay as they are.

    bool operator==(const TextFormat&) const = default;
};

struct TextFile {
    std::string text; ///< UTF-8, without a byte-order mark.
    TextFormat format;
};

/// Throws Error, naming `path`, when the bytes are not text.
TextFile decodeText(std::string bytes, const fs::path& path);

/// Throws Error when the encoding cannot hold one of the characters.
std::string encodeText(std::string_view text, TextFormat format);

TextFile readTextFile(const fs::path& path, std::uint64_t limitBytes);

/// What the compiler is given of a file: the user's own bytes, whatever they spell, since a string literal holds them.
/// Only a byte-order mark, UTF-16 and lines that end in a lone CR are undone. Throws as decodeText() does.
std::string sourceText(std::string bytes, const fs::path& path);
std::string readSource(const fs::path& path);
/// The same of an editor's text, as it would be saved. Text that the format cannot hold stays UTF-8.
std::string sourceText(const TextFile& edited);

/// A source text in UTF-8, as the editor shows it.
std::string shownText(std::string_view source);

} // namespace kp
