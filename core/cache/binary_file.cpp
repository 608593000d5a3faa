#include "core/cache/binary_file.h"

#include "core/base/limits.h"
#include "core/cache/foreign/reader.h"

namespace kp {

std::optional<Bytes> unframeBinary(ByteView file) {
    for (const auto readFraming : {foreign::readCupyFraming, foreign::readDriverFraming}) {
        foreign::ReadContext context;
        ItemContents contents;
        foreign::Reading reading(context, &contents);
        readFraming(file, reading);
        if (reading.item.state == EntryState::Damaged)
            throw badInput("{}", reading.item.problem);
        if (!contents.binaries.empty())
            return std::move(contents.binaries.front());
    }
    return std::nullopt;
}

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
