#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/binary/binary.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

// The format is not published. An entry, as driver 580 writes it:
//     u32 version, u64 key length, u64 value length, 8 unknown bytes, key, value
// and the index:
//     u32 version, u32 count, u64 total, then for each entry u64 id, u64 key and value length
constexpr std::uint32_t knownVersion = 65;
constexpr std::size_t headerBytes = 28;
constexpr std::size_t recordBytes = 16;
constexpr std::string_view hostMark = "HOST64";

/// The rest of a key: the target, then PTX from the driver's JIT or LLVM bitcode from NVRTC.
void readInput(std::string_view input, Reading& reading) {
    const bool isBitcode = contains(input.substr(0, 32), "BC\xC0\xDE");
    reading.item.sourceName = isBitcode ? "NVRTC" : "JIT";
    if (isBitcode || !input.starts_with("sm_"))
        return;
    input.remove_prefix(std::min(input.size(), input.find_first_not_of("0123456789af", 3)));
    if (reading.wantsContents() && contains(input, ".version"))
        reading.addSource("input.ptx", input);
}

std::optional<std::uint32_t> versionOf(ByteView file) {
    return file.size() < recordBytes ? std::nullopt : std::optional(loadRaw<std::uint32_t>(file.data()));
}

std::optional<std::uint32_t> versionOf(const Folder& folder, const std::string& file) {
    Bytes buffer;
    const bool isFile = folder.statusOf(file).value_or(NodeStatus{}).kind == NodeKind::File;
    return isFile ? versionOf(folder.read(file, recordBytes, buffer)) : std::nullopt;
}

/// That of the first entry that is found.
std::optional<std::uint32_t> versionOfEntries(const Folder& folder, int depth = 0) {
    for (const FolderChild& child : folder.reopen().list(1)) {
        const auto subfolder = depth < 2 && isHex(child.name, 1) ? folder.openChild(child.name) : std::nullopt;
        if (const auto version = subfolder ? versionOfEntries(*subfolder, depth + 1) : std::nullopt)
            return version;
        if (depth == 2 && isHex(child.name, 14))
            return versionOf(folder, child.name);
    }
    return std::nullopt;
}

/// It shows whose the cache is even where every entry is spoilt.
bool hasWholeIndex(const Folder& cache) {
    const NodeStatus status = cache.statusOf(driverIndexName).value_or(NodeStatus{});
    Bytes buffer;
    const ByteView start =
        status.kind == NodeKind::File ? cache.read(driverIndexName, recordBytes, buffer) : ByteView();
    return versionOf(start) == knownVersion &&
           status.bytes == recordBytes * (std::uint64_t{loadRaw<std::uint32_t>(&start[4])} + 1);
}

/// A sound index is no item. It goes with the entries.
void checkIndex(ByteView index, const Folder& cache, Reading& reading) {
    const auto version = versionOf(index);
    if (!version)
        throw badInput("The index is cut short.");
    if (*version == knownVersion && !reading.isPartial()) {
        if (index.size() != recordBytes * (std::uint64_t{loadRaw<std::uint32_t>(&index[4])} + 1))
            throw badInput("The index is not as long as it says.");
        std::uint64_t total = 0;
        for (std::size_t at = recordBytes; at < index.size(); at += recordBytes)
            total += loadRaw<std::uint64_t>(&index[at + 8]);
        if (total != loadRaw<std::uint64_t>(&index[8]))
            throw badInput("The sizes in the index do not add up to its total.");
    } else if (versionOfEntries(cache).value_or(*version) != *version) {
        throw badInput("The index is of another version than the entries.");
    }
    reading.evidence = Evidence::Against;
}

class DriverReader final : public Reader {
public:
    DriverReader() : Reader({Tool::Driver, ".nv", Removal::WholeCache}) {}

    std::vector<fs::path> places() const override {
        return placesWith("CUDA_CACHE_PATH", homeFolder() / ".nv/ComputeCache");
    }

    Role roleOf(const Folder& /*cache*/, Subpath subpath, const FolderChild& child) const override {
        if (subpath.size() == 2) { // An id may have lost its leading zeros.
            const std::size_t digits = std::clamp<std::size_t>(child.name.size(), 8, 14);
            return child.isFile() && isHex(child.name, digits) ? Role::Entry : Role::Unrelated;
        }
        if (child.isFolder() && isHex(child.name, 1))
            return Role::Subfolder;
        if (subpath.empty() && child.isFolder() && child.name == "ComputeCache")
            return Role::InnerCache;
        return subpath.empty() && child.isFile() && child.name == driverIndexName ? Role::Entry : Role::Unrelated;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        const ByteView file = reading.load(entry.mainFile());
        if (entry.name() == driverIndexName) {
            reading.item.sourceName = driverIndexName;
            checkIndex(file, entry.parent().cache(), reading);
            return;
        }
        readDriverFraming(file, reading);
        if (reading.evidence == Evidence::For)
            return;
        if (hasWholeIndex(entry.parent().cache()))
            reading.evidence = Evidence::For;
        const auto version = versionOf(file);
        if (!version || version == knownVersion || version != versionOf(entry.parent().cache(), driverIndexName))
            throw badInput("The file {}.", file.empty() ? "is empty" : "does not start as the driver's entries do");
        reading.addFact("format", fmt::format("Version {}, which is not known", *version));
    }
};

} // namespace

void readDriverFraming(ByteView file, Reading& reading) {
    if (file.size() < headerBytes)
        return;
    const auto keyBytes = loadRaw<std::uint64_t>(&file[4]);
    const auto valueBytes = loadRaw<std::uint64_t>(&file[12]);
    const ByteView body = file.subspan(headerBytes);
    const std::string_view key = asText(body).substr(0, keyBytes);
    const auto host = key.substr(0, 64).find(hostMark);
    if (host == std::string_view::npos)
        return;
    reading.evidence = Evidence::For;
    reading.addFact("compiler built", key.substr(0, host));
    readInput(key.substr(host + hostMark.size()), reading);
    if (reading.isPartial())
        return;
    if (keyBytes > body.size() || valueBytes != body.size() - keyBytes)
        throw badInput("The file is not as long as it says.");
    if (binaryFormatOf(body.subspan(keyBytes)))
        reading.addBinary(body.subspan(keyBytes));
    else
        reading.addFact("format", "Not known");
}

const Reader& driverReader() {
    static const DriverReader reader;
    return reader;
}

} // namespace kp::foreign
