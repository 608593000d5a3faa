#pragma once

#include "core/data/buffer_file.h"
#include "core/data/buffer_text.h"
#include "core/data/generator.h"
#include "tests/support/sandbox.h"

namespace kp::test {

inline BufferSpec specOf(const ElementType& element, std::string_view text, const fs::path& folder = {}) {
    return parseBufferSpec("x", element, text, {0, [](const std::string&) { return std::nullopt; }, folder});
}

inline Bytes contentsOf(const BufferSpec& spec) {
    Bytes bytes(spec.bytes());
    generateAll(spec, bytes, {});
    return bytes;
}

/// "2x3: 0 1 2 3 4 5".
inline std::string spelledOut(const BufferSpec& spec) {
    const Bytes bytes = contentsOf(spec);
    std::string text = fmt::format("{}:", fmt::join(spec.shape, "x"));
    for (std::size_t start = 0; start < bytes.size(); start += spec.element.size) {
        for (const Lane& lane : spec.element.lanes)
            text += ' ' + formatScalar(lane.scalar, &bytes[start + lane.offset]);
    }
    return text;
}

/// A temporary folder of data files, each with a name of its own.
class DataFolder {
public:
    const fs::path& path() const { return m_sandbox.folder(); }

    std::string write(std::string_view ending, std::string_view bytes) {
        return m_sandbox.write(nextName(ending), bytes);
    }

    std::string save(const BufferSpec& spec, std::string_view ending) {
        const Bytes bytes = contentsOf(spec);
        const fs::path file = path() / nextName(ending);
        const auto read = [&](std::uint64_t first, std::uint64_t count) {
            const ByteView part = ByteView(bytes).subspan(first * spec.element.size, count * spec.element.size);
            return Bytes(part.begin(), part.end());
        };
        saveBuffer(spec, read, file);
        return file;
    }

private:
    std::string nextName(std::string_view ending) { return fmt::format("{}{}", ++m_files, ending); }

    Sandbox m_sandbox;
    int m_files = 0;
};

} // namespace kp::test
