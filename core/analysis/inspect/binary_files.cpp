#include "core/analysis/inspect/binary_files.h"

#include "core/base/error.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/machine/binary_build.h"

#include <fstream>

namespace kp {
namespace {

std::string fileNamePart(std::string_view text, std::string_view fallback) {
    constexpr std::size_t longest = 48;
    std::string name(text.substr(0, std::min(longest, text.find_first_of("<("))));
    std::replace_if(name.begin(), name.end(), std::not_fn(isIdentifierCharacter), '_');
    return name.empty() ? std::string(fallback) : name;
}

} // namespace

std::vector<BinaryFormat> formatsIn(const BinaryImage& image) {
    std::vector<BinaryFormat> formats;
    if (!image.cubin.empty())
        formats.push_back(BinaryFormat::Cubin);
    if (!image.ptx.empty())
        formats.push_back(BinaryFormat::Ptx);
    return formats;
}

fs::path suggestedFileName(const BinaryImage& image, BinaryFormat format) {
    return fmt::format("{}.{}.{}", fileNamePart(image.kernels.empty() ? "" : image.kernels.front().name, "module"),
                       fileNamePart(image.target, "gpu"), nameOf(format));
}

std::optional<fs::path> launchableOriginal(const Inspection& inspection) {
    constexpr std::streamsize bytesToTellBy = 4096;
    if (inspection.item || inspection.files.size() != 1 || !isBinaryFile(inspection.files.front()))
        return std::nullopt;
    std::string start(bytesToTellBy, '\0');
    start.resize(std::ifstream(inspection.files.front()).read(start.data(), bytesToTellBy).gcount());
    return binaryFormatOf(asBytes(start)) ? std::optional(inspection.files.front()) : std::nullopt;
}

fs::path copyForLaunch(const BinaryImage& image, BinaryFormat format) {
    const std::string_view contents = format == BinaryFormat::Ptx ? image.ptx : asText(image.cubin);
    const fs::path folder = dataFolder() / "binaries" / sha256Hex(contents).substr(0, 12);
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure)
        throw systemFailure("Cannot make the folder {}: {}.", folder.string(), failure.message());
    fs::path file = folder / suggestedFileName(image, format);
    exportImage(image, file);
    return file;
}

} // namespace kp
