#pragma once

#include "core/base/error.h"
#include "core/ptx/lexer.h"

#include <unordered_map>

namespace kp::ptx {

/// The tokens as the parts of the parser take them: strictly, and within the limits.
class Reader : public Lexer {
public:
    /// Counts one level of braces or parentheses while it lives.
    class Nesting {
    public:
        explicit Nesting(Reader& reader);
        ~Nesting() { --m_reader.m_depth; }
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;

    private:
        Reader& m_reader;
    };

    explicit Reader(std::string_view text);

    Error problem(std::string_view description) const;
    /// "Expected `wanted`, but found" the next token.
    Error unexpected(std::string_view wanted) const;

    void expect(std::string_view token);
    std::string_view takeName();
    std::string takeString();
    void skipThrough(std::string_view token);

    /// Called for each statement, variable and operand, which take far more memory than their text.
    void countItem();
    /// Called where a little text asks for many bytes, as do the gaps between initial values.
    void countBytes(std::uint64_t bytes);

    /// `table[3]` as an operand counts in elements, which only the declaration tells.
    void noteArray(std::string_view name, std::uint32_t elementBytes) { m_elementBytes[name] = elementBytes; }
    std::uint32_t elementBytesOf(std::string_view array) const;

private:
    int m_depth = 0;
    std::size_t m_items = 0;
    std::uint64_t m_bytesLeft;
    std::unordered_map<std::string_view, std::uint32_t> m_elementBytes;
};

} // namespace kp::ptx
