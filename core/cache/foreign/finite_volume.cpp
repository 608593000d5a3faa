#include "core/base/text.h"
#include "core/binary/binary.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

constexpr std::string_view cacheName = "cuda_cache";

/// SOURCE_HASH_HASH.cu, which is a CUBIN.
std::optional<std::string_view> sourceOf(std::string_view name) {
    NameEnd end(name);
    const bool fits = end.drop(".cu") && end.dropHex(32) && end.drop("_") && end.dropHex(32) && end.drop("_");
    return fits ? std::optional(end.rest()) : std::nullopt;
}

std::string binaryName(const std::string& name) {
    NameEnd end(name);
    end.drop(".txt");
    return std::string(end.rest());
}

class FiniteVolumeReader final : public Reader {
public:
    FiniteVolumeReader() : Reader({Tool::FiniteVolumeGpu}) {}

    /// The cache is inside the package, wherever that is.
    std::vector<fs::path> places() const override { return {}; }

    Role roleOf(const Folder& cache, Subpath subpath, const FolderChild& child) const override {
        if (child.isFolder()) {
            const bool mirrorsSources = cache.name() == cacheName || (subpath.empty() && child.name == "cuda");
            return mirrorsSources && subpath.size() < 4 ? Role::Subfolder : Role::Unrelated;
        }
        return child.isFile() && sourceOf(binaryName(child.name)) ? Role::Entry : Role::Unrelated;
    }

    /// The side file is an entry of its own only where a failed build has left it without a binary.
    bool gather(EntryFiles& entry) const override {
        const std::string binary = binaryName(entry.name());
        const bool hasBinary = entry.add(binary);
        const bool hasSideFile = entry.add(binary + ".txt");
        return binary == entry.name() ? hasBinary : hasSideFile && !hasBinary;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        const std::string name = binaryName(entry.name());
        reading.item.sourceName = fmt::format("{}.cu", sourceOf(name).value_or(""));
        reading.addSource(entry.find(name + ".txt"));
        if (name != entry.name())
            throw badInput("The build left no binary.");
        const ByteView file = reading.load(entry.mainFile());
        if (binaryFormatOf(file))
            reading.evidence = Evidence::For;
        else if (contains(asText(file), "__global__") || contains(asText(file), "#include"))
            reading.evidence = Evidence::Against;
        reading.addBinary(file);
    }

    /// The real sources next door end in .cu too.
    bool needsNaming(const Folder& cache) const override {
        return !contains(cache.pathOf(""), fmt::format("/{}/", cacheName));
    }
};

} // namespace

const Reader& finiteVolumeReader() {
    static const FiniteVolumeReader reader;
    return reader;
}

} // namespace kp::foreign
