#pragma once

#include "core/data/files/array_archive.h"
#include "core/data/files/conversion.h"
#include "core/data/files/csv_reader.h"

namespace kp {

/// A file that a buffer is read from, and how.
struct DataFile {
    fs::path path;
    CsvOptions table;
    unsigned channels = 0;            ///< Of a picture; 0 for as many as the element has lanes, or else the file has.
    std::optional<Scalar> rawScalar;  ///< What raw bytes hold, where that is not the element itself.
    std::vector<std::uint64_t> shape; ///< In place of the file's own.
    ConversionOptions conversion;
    ArrayChoice array;
};

/// Reads `@FILE`, or `load(FILE, option=value, ...)`. Nothing for any other text. Throws Error.
std::optional<DataFile> parseDataFile(std::string_view text, const fs::path& folder, const NameLookup& lookup);

/// The file that a buffer's text reads, also under a cast or in a texture.
std::optional<fs::path> dataPathIn(std::string_view text, const fs::path& folder);

/// The same text with its file's name rewritten. Any other text comes back as it is.
std::string withDataPath(std::string_view text, const std::function<std::string(const std::string&)>& rewrite);

/// Whether the name ends as a file of a known format does.
bool hasDataEnding(std::string_view name);

/// Whether its bytes are the buffer's, with any bit-fields and padding.
bool isTakenWhole(const DataFile& file);

/// Opens the file by what it holds, and by its ending where that does not tell. The last few stay in memory, so that
/// a form can ask on each keystroke. Throws Error, naming the file.
StoredArray openDataFile(const DataFile& file, const ElementType& element);

/// Gives `spec`, which has its name and element, the file's shape and a link to its contents. Throws Error.
void linkDataFile(BufferSpec& spec, DataFile file);

} // namespace kp
