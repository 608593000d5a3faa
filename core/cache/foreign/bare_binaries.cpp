#include "core/base/user_folders.h"
#include "core/binary/binary.h"
#include "core/cache/foreign/reader.h"

/// The readers of entries that are one binary with no framing and no side file.
namespace kp::foreign {
namespace {

class PycudaReader final : public Reader {
public:
    PycudaReader() : Reader({.tool = Tool::PyCuda, .parentName = "pycuda", .isProvable = false}) {}

    std::vector<fs::path> places() const override {
        return placesWith("PYCUDA_CACHE_DIR", userCacheFolder() / "pycuda/compiler-cache-v1");
    }

    Role roleOf(const Folder& /*cache*/, Subpath /*subpath*/, const FolderChild& child) const override {
        if (child.isFolder() && child.name == "compiler-cache-v1")
            return Role::InnerCache;
        NameEnd end(child.name);
        return child.isFile() && end.dropOneOf({".cubin", ".ptx", ".fatbin"}) && isHex(end.rest(), 32)
                   ? Role::Entry
                   : Role::Unrelated;
    }

    void read(const EntryFiles& entry, Reading& reading) const override { reading.addBareBinary(entry.mainFile()); }
};

/// KERNEL_arch9.0_nvrtc12.8_sass_LENGTH_HASH
std::optional<std::string_view> jitKernelOf(std::string_view name) {
    NameEnd end(name);
    const bool fits = end.dropHex(40) && end.drop("_") && end.dropNumberAfter("_") &&
                      end.dropOneOf({"_sass", "_ptx"}) && end.dropNumberAfter(".") && end.dropNumberAfter("_nvrtc") &&
                      end.dropNumberAfter(".") && end.dropNumberAfter("_arch");
    return fits ? std::optional(end.rest()) : std::nullopt;
}

class JiteratorReader final : public Reader {
public:
    JiteratorReader() : Reader({Tool::Jiterator}) {}

    std::vector<fs::path> places() const override {
        return placesWith("PYTORCH_KERNEL_CACHE_PATH", userCacheFolder() / "torch/kernels");
    }

    Role roleOf(const Folder& /*cache*/, Subpath /*subpath*/, const FolderChild& child) const override {
        NameEnd end(child.name);
        const bool isTemporary = end.dropNumberAfter("_tmp_");
        if (!child.isFile() || !jitKernelOf(end.rest()))
            return Role::Unrelated;
        return isTemporary ? Role::Auxiliary : Role::Entry;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        reading.item.sourceName = jitKernelOf(entry.name()).value_or("");
        reading.addBareBinary(entry.mainFile());
    }
};

class CudaCoreReader final : public Reader {
public:
    CudaCoreReader() : Reader({Tool::CudaCore, "cuda-python"}) {}

    std::vector<fs::path> places() const override { return {userCacheFolder() / "cuda-python/program-cache"}; }

    Role roleOf(const Folder& /*cache*/, Subpath subpath, const FolderChild& child) const override {
        if (subpath.size() == 2)
            return child.isFile() && isHex(child.name, 62) ? Role::Entry : Role::Unrelated;
        if (!child.isFolder())
            return Role::Unrelated;
        if (subpath.empty() && child.name == "program-cache")
            return Role::InnerCache;
        if (subpath.empty() && child.name == "tmp")
            return Role::Auxiliary;
        return (subpath.empty() ? child.name == "entries" : isHex(child.name, 2)) ? Role::Subfolder : Role::Unrelated;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        const ByteView file = reading.load(entry.mainFile());
        if (isLtoIr(file) || binaryFormatOf(file))
            reading.evidence = Evidence::For;
        if (isLtoIr(file))
            reading.addFact("format", "LTO-IR");
        else
            reading.addBinary(file);
    }
};

class LooseReader final : public Reader {
public:
    LooseReader() : Reader({Tool::Loose}) {}

    std::vector<fs::path> places() const override { return {}; }

    Role roleOf(const Folder& /*cache*/, Subpath /*subpath*/, const FolderChild& child) const override {
        return child.isFile() ? Role::Entry : Role::Unrelated;
    }

    /// A binary under any name, or anything under a binary's name, which is then damaged.
    void read(const EntryFiles& entry, Reading& reading) const override {
        const bool isNamedSo = NameEnd(entry.name()).dropOneOf({".cubin", ".ptx", ".fatbin"});
        reading.evidence = isNamedSo ? Evidence::For : Evidence::Against;
        reading.item.sourceName = entry.name();
        const ByteView start = reading.loadStart(entry.mainFile());
        if (binaryFormatOf(start))
            reading.addBareBinary(entry.mainFile());
        else
            reading.addBinary(start);
    }
};

} // namespace

const Reader& pycudaReader() {
    static const PycudaReader reader;
    return reader;
}

const Reader& jiteratorReader() {
    static const JiteratorReader reader;
    return reader;
}

const Reader& cudaCoreReader() {
    static const CudaCoreReader reader;
    return reader;
}

const Reader& looseReader() {
    static const LooseReader reader;
    return reader;
}

} // namespace kp::foreign
