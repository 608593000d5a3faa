#include "core/base/user_folders.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

constexpr std::string_view kernelPrefix = "kernel.";

/// kernel.NAME.HASH
std::optional<std::string_view> kernelOf(std::string_view name) {
    if (!name.starts_with(kernelPrefix))
        return std::nullopt;
    NameEnd end(name.substr(kernelPrefix.size()));
    return (end.dropHex(32) || end.dropHex(12)) && end.drop(".") ? std::optional(end.rest()) : std::nullopt;
}

class DeepGemmReader final : public Reader {
public:
    DeepGemmReader() : Reader({Tool::DeepGemm, ".deep_gemm", Removal::AfterRenaming}) {}

    std::vector<fs::path> places() const override {
        std::vector<fs::path> places = placesWith("DG_JIT_CACHE_DIR", homeFolder() / ".deep_gemm");
        if (const auto first = environmentVariable("DG_CACHE_DIR"))
            places.push_back(absolutePath(*first));
        return places;
    }

    Role roleOf(const Folder& /*cache*/, Subpath /*subpath*/, const FolderChild& child) const override {
        if (!child.isFolder())
            return Role::Unrelated;
        if (child.name == "cache")
            return Role::InnerCache;
        if (child.name == "tmp")
            return Role::Auxiliary;
        return kernelOf(child.name) ? Role::Entry : Role::Unrelated;
    }

    bool gather(EntryFiles& entry) const override {
        for (const char* name : {"kernel.cubin", "kernel.so", "kernel.args", "kernel.ptx", "kernel.sass", "kernel.cu"})
            entry.add(name);
        return !entry.files().empty() || entry.children().empty();
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        reading.item.sourceName = kernelOf(entry.name()).value_or("");
        for (const char* name : {"kernel.cu", "kernel.ptx", "kernel.sass"})
            reading.addSource(entry.find(name));
        if (const EntryFile* cubin = entry.find("kernel.cubin")) {
            reading.addBareBinary(*cubin);
        } else if (const EntryFile* library = entry.find("kernel.so"); library != nullptr) {
            if (!asText(reading.loadStart(*library)).starts_with("\177ELF"))
                throw badInput("kernel.so is not a library.");
            reading.evidence = Evidence::For;
            reading.item.kernels = {reading.item.sourceName};
            reading.addFact("format", "A library for the host, with the kernel inside");
        } else {
            throw badInput("kernel.cubin is missing.");
        }
        if (entry.find("kernel.cu") == nullptr)
            throw badInput("kernel.cu is missing.");
    }
};

} // namespace

const Reader& deepGemmReader() {
    static const DeepGemmReader reader;
    return reader;
}

} // namespace kp::foreign
