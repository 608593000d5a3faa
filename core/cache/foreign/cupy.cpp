#include "core/base/checksums.h"
#include "core/base/user_folders.h"
#include "core/binary/binary.h"
#include "core/binary/demangle.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

constexpr std::size_t md5Digits = 32;
constexpr std::size_t sha1Digits = 40;
constexpr std::string_view namesMagic{"\x93"
                                      "CUPYNE\0",
                                      8};

bool isEntryName(std::string_view name) {
    NameEnd end(name);
    return end.dropOneOf({".cubin", ".ltoir", ".hsaco"}) &&
           (isHex(end.rest(), sha1Digits) || (end.drop("_2") && isHex(end.rest(), md5Digits)));
}

bool isElf(ByteView payload) {
    return asText(payload).starts_with("\177ELF");
}

/// From CuPy 14.2, the symbols of the name expressions stand before the binary.
ByteView skipNames(ByteView payload, Reading& reading) {
    if (!asText(payload).starts_with(namesMagic))
        return payload;
    payload = payload.subspan(namesMagic.size());
    const auto take = [&](std::size_t count) {
        if (count > payload.size())
            throw badInput("The list of names is longer than the file.");
        return std::exchange(payload, payload.subspan(count)).first(count);
    };
    const auto takeNumber = [&] { return loadRaw<std::uint32_t>(take(sizeof(std::uint32_t)).data()); };
    for (std::uint32_t left = takeNumber(); left > 0; --left) {
        const std::string_view symbol = asText(take(takeNumber()));
        if (reading.wantsContents() && !symbol.empty())
            reading.addFact("name expression", demangle(std::string(symbol)));
    }
    return payload;
}

/// Some versions of CuPy take a CUBIN's last byte for the NUL that ends a text, and drop it. A whole CUBIN ends in a
/// table of 8-byte fields, and that byte is 0.
void addRestored(ByteView binary, Reading& reading) {
    if (!isElf(binary) || binary.size() % 8 != 7)
        return reading.addBinary(binary);
    Bytes whole;
    whole.reserve(binary.size() + 1);
    whole.assign(binary.begin(), binary.end());
    whole.push_back(0);
    reading.addBinary(whole);
}

class CupyReader final : public Reader {
public:
    CupyReader() : Reader({Tool::CuPy, ".cupy"}) {}

    std::vector<fs::path> places() const override {
        return placesWith("CUPY_CACHE_DIR", homeFolder() / ".cupy/kernel_cache");
    }

    Role roleOf(const Folder& /*cache*/, Subpath /*subpath*/, const FolderChild& child) const override {
        if (child.isFolder() && child.name == "kernel_cache")
            return Role::InnerCache;
        if (child.isFolder())
            return isAmong(child.name, {"jitify_cache", "callback_cache"}) ? Role::Auxiliary : Role::Unrelated;
        if (child.isFile() && isEntryName(child.name))
            return Role::Entry;
        NameEnd end(child.name);
        const bool isTemporary = child.name.starts_with("tmp") && child.name.find('.') == std::string::npos;
        const bool isNeighbour = child.name.starts_with("jitify_") || child.name.starts_with("cupy_callback_");
        return isTemporary || isNeighbour || (end.drop(".cu") && isEntryName(end.rest())) ? Role::Auxiliary
                                                                                          : Role::Unrelated;
    }

    bool gather(EntryFiles& entry) const override {
        if (!entry.add(entry.name()))
            return false;
        entry.add(entry.name() + ".cu");
        return true;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        if (entry.files().size() > 1)
            reading.addSource(&entry.files().back());
        const ByteView file = reading.load(entry.mainFile());
        readCupyFraming(file, reading);
        if (reading.evidence == Evidence::For)
            return;
        if (binaryFormatOf(file))
            reading.evidence = Evidence::Against;
        reading.markDamaged(file.empty() ? "The file is empty." : "The file is not a checksum followed by a binary.");
    }
};

} // namespace

void readCupyFraming(ByteView file, Reading& reading) {
    // No payload starts with a hexadecimal digit, so the checksum's length tells its kind.
    const bool isSha1 = isHex(asText(file).substr(0, sha1Digits), sha1Digits);
    if (!isSha1 && !isHex(asText(file).substr(0, md5Digits), md5Digits))
        return;
    const std::string_view checksum = asText(file).substr(0, isSha1 ? sha1Digits : md5Digits);
    const ByteView payload = file.subspan(checksum.size());
    const bool isVerified = !reading.isPartial() && checksum == (isSha1 ? sha1Hex(payload) : md5Hex(payload));
    if (!isVerified && !isElf(payload) && !asText(payload).starts_with(namesMagic) && !binaryFormatOf(payload))
        return;
    reading.evidence = Evidence::For;
    if (!isVerified && !reading.isPartial())
        reading.markDamaged("The file does not match its checksum.");
    reading.addFact(isSha1 ? "SHA-1" : "MD5", checksum);
    const ByteView binary = skipNames(payload, reading);
    if (isLtoIr(binary))
        reading.addFact("format", "LTO-IR");
    else if (isElf(binary) && !binaryFormatOf(binary))
        reading.addFact("format", "Code for another maker's GPU");
    else
        addRestored(binary, reading);
}

const Reader& cupyReader() {
    static const CupyReader reader;
    return reader;
}

} // namespace kp::foreign
