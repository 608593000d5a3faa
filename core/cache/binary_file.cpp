#include "core/cache/binary_file.h"

#include "core/base/limits.h"
#include "core/cache/scan.h"

namespace kp {

std::optional<std::vector<BinaryImage>> readAnyBinary(ByteView contents) {
    if (binaryFormatOf(contents))
        return readBinary(contents);
    const std::optional<Bytes> inner = unframeBinary(contents);
    return inner ? std::optional(readBinary(*inner)) : std::nullopt;
}

Error notABinary(const fs::path& file, bool isEmpty) {
    return badInput("{} is {}.", file.string(), isEmpty ? "empty" : "not a CUBIN, PTX or fatbin");
}

std::vector<BinaryImage> readBinaryFile(const fs::path& file) {
    const std::string contents = readFile(file, limits::binaryBytes);
    try {
        if (auto images = readAnyBinary(asBytes(contents)))
            return std::move(*images);
    } catch (const Error& damage) {
        throw badInput("{}: {}", file.string(), damage.what());
    }
    throw notABinary(file, contents.empty());
}

} // namespace kp
