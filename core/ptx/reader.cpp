#include "core/ptx/reader.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp::ptx {

Reader::Nesting::Nesting(Reader& reader) : m_reader(reader) {
    if (reader.m_depth == limits::ptxNesting)
        throw reader.problem(fmt::format("Brackets are nested more than {} deep.", limits::ptxNesting));
    ++reader.m_depth;
}

// Values that are all written out take at most 8 bytes for each character: "0," of a 128-bit type.
Reader::Reader(std::string_view text) : Lexer(text), m_bytesLeft(8 * text.size() + (1U << 24U)) {}

Error Reader::problem(std::string_view description) const {
    return badInput("PTX line {}: {}", line(), description);
}

Error Reader::unexpected(std::string_view wanted) const {
    const std::string_view token = peek();
    std::string found = token.empty() ? "the end of the text" : quote(token);
    const auto* const odd =
        std::find_if(token.begin(), token.end(), [](char sign) { return sign < ' ' || sign > '~'; });
    if (odd != token.end())
        found = fmt::format("the byte 0x{:02X}", static_cast<unsigned char>(*odd));
    return problem(fmt::format("Expected {}, but found {}.", wanted, found));
}

void Reader::expect(std::string_view token) {
    if (!accept(token))
        throw unexpected(quote(token));
}

std::string_view Reader::takeName() {
    if (!isName(peek()))
        throw unexpected("a name");
    return take();
}

std::string Reader::takeString() {
    if (!isString(peek()))
        throw unexpected("a text in quotes");
    return unquoted(take());
}

void Reader::skipThrough(std::string_view token) {
    while (!peek().empty() && peek() != token)
        take();
    expect(token);
}

void Reader::countItem() {
    if (++m_items > limits::ptxItems)
        throw problem(
            fmt::format("The module has more than {} statements and operands.", groupDigits(limits::ptxItems)));
}

void Reader::countBytes(std::uint64_t bytes) {
    if (bytes > m_bytesLeft)
        throw problem("The declaration expands to more bytes than a text of this size may.");
    m_bytesLeft -= bytes;
}

std::uint32_t Reader::elementBytesOf(std::string_view array) const {
    const auto found = m_elementBytes.find(array);
    if (found == m_elementBytes.end())
        throw problem(fmt::format("{} is not an array.", quote(array)));
    return found->second;
}

} // namespace kp::ptx
