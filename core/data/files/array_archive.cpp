#include "core/data/files/array_archive.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/data/files/npy_reader.h"

#include <minizip/unzip.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace kp {
namespace {

std::string chooseArray(std::vector<std::string> names, const ArrayChoice& choice) {
    constexpr std::size_t mostListed = 12;
    const std::string& wanted = choice.key.empty() ? choice.buffer : choice.key;
    if (std::ranges::count(names, wanted) > 0)
        return wanted;
    if (names.empty())
        throw badInput("It holds no array.");
    if (names.size() == 1 && choice.key.empty())
        return names.front();
    if (const std::size_t count = names.size(); count > mostListed) {
        names.resize(mostListed);
        names.push_back(fmt::format("{} more", count - mostListed));
    }
    throw badInput("It has no array {}, but {}. Choose one with load(FILE, key=NAME).", quote(wanted), listed(names));
}

Error damagedArchive() {
    return badInput("It is an archive or a workbook that is damaged, or has a password.");
}

Scalar safetensorsType(std::string_view name) {
    using enum Scalar;
    static const std::map<std::string_view, Scalar> types{
        {"BOOL", Bool}, {"I8", I8},        {"U8", U8},        {"I16", I16},     {"U16", U16},   {"I32", I32},
        {"U32", U32},   {"I64", I64},      {"U64", U64},      {"F16", F16},     {"BF16", BF16}, {"F32", F32},
        {"F64", F64},   {"F8_E4M3", E4M3}, {"F8_E5M2", E5M2}, {"F8_E8M0", E8M0}};
    const auto type = types.find(name);
    if (type == types.end())
        throw badInput("The array has the type {}, which Kernelpad does not read.", quote(name));
    return type->second;
}

Error damagedSafetensors() {
    return badInput("Its safetensors header is damaged, or the file is cut short.");
}

std::vector<std::uint64_t> numbersIn(const nlohmann::json& entry, const char* name) {
    const auto list = entry.find(name);
    if (list == entry.end() || !list->is_array() ||
        !std::all_of(list->begin(), list->end(), std::mem_fn(&nlohmann::json::is_number_unsigned)))
        throw damagedSafetensors();
    return list->get<std::vector<std::uint64_t>>();
}

} // namespace

StoredArray openNpz(const OpenFile& file, const ArrayChoice& choice) {
    constexpr std::string_view ending = ".npy";
    const std::unique_ptr<void, decltype(&unzClose)> archive(unzOpen64(file.path().c_str()), unzClose);
    if (!archive)
        throw damagedArchive();
    std::vector<std::string> names;
    for (int status = unzGoToFirstFile(archive.get()); status == UNZ_OK; status = unzGoToNextFile(archive.get())) {
        std::array<char, 256> name{};
        if (unzGetCurrentFileInfo64(archive.get(), nullptr, name.data(), name.size() - 1, nullptr, 0, nullptr, 0) !=
            UNZ_OK)
            throw damagedArchive();
        if (const std::string_view whole = name.data(); whole.ends_with(ending))
            names.emplace_back(whole.substr(0, whole.size() - ending.size()));
    }
    if (names.empty())
        throw badInput("It is an archive or a workbook with no NumPy array in it. Save a table as .csv.");
    unz_file_info64 member{};
    if (unzLocateFile(archive.get(), (chooseArray(names, choice) += ending).c_str(), 1) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive.get(), &member, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
        unzOpenCurrentFile(archive.get()) != UNZ_OK)
        throw damagedArchive();
    if (member.uncompressed_size > limits::unpackedArrayBytes)
        throw badInput("The array is larger than the limit of {} for one in an archive. Save it as .npy.",
                       formatBytes(limits::unpackedArrayBytes));
    const FileDescriptor unpacked = FileDescriptor::anonymousFile();
    Bytes part(1U << 20U);
    int count = 0;
    while ((count = unzReadCurrentFile(archive.get(), part.data(), static_cast<unsigned>(part.size()))) > 0)
        unpacked.writeAll(ByteView(part).first(static_cast<std::size_t>(count)));
    if (count < 0 || unzCloseCurrentFile(archive.get()) != UNZ_OK)
        throw damagedArchive();
    return openNpy(std::make_shared<const OpenFile>(fmt::format("/proc/self/fd/{}", unpacked.get())));
}

StoredArray openSafetensors(const std::shared_ptr<const OpenFile>& file, const ArrayChoice& choice) {
    constexpr std::uint64_t longestHeader = 100'000'000; // The format's own limit.
    std::array<std::uint8_t, sizeof(std::uint64_t)> start{};
    if (file->bytes() < start.size())
        throw damagedSafetensors();
    file->read(0, start);
    const auto length = loadRaw<std::uint64_t>(start.data());
    if (length > std::min(longestHeader, file->bytes() - start.size()))
        throw damagedSafetensors();
    Bytes text(length);
    file->read(start.size(), text);
    const auto header = nlohmann::json::parse(text, nullptr, false);
    if (!header.is_object())
        throw damagedSafetensors();
    std::vector<std::string> names;
    for (const auto& member : header.items()) {
        if (member.key() != "__metadata__")
            names.push_back(member.key());
    }
    const nlohmann::json& entry = header.at(chooseArray(names, choice));
    if (!entry.contains("dtype") || !entry.at("dtype").is_string())
        throw damagedSafetensors();
    StoredArray array{numbersIn(entry, "shape"),
                      ElementType::packed(safetensorsType(entry.at("dtype").get<std::string>()))};
    if (array.shape.empty())
        array.shape = {1};
    UInt128 bytes = array.record.size;
    for (const std::uint64_t extent : array.shape)
        bytes = std::min<UInt128>(bytes * extent, UINT64_MAX);
    const std::vector<std::uint64_t> range = numbersIn(entry, "data_offsets");
    const std::uint64_t data = start.size() + length;
    if (range.size() != 2 || range[0] + bytes != range[1] || range[1] > file->bytes() - data)
        throw damagedSafetensors();
    array.read = [file, at = data + range[0], size = array.record.size](
                     std::uint64_t first, std::span<std::uint8_t> target) { file->read(at + first * size, target); };
    return array;
}

} // namespace kp
