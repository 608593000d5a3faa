#include "core/base/user_folders.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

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

    Role roleOf(const Folder& /*cache*/, Shelves /*shelves*/, const FolderChild& child) const override {
        NameEnd end(child.name);
        const bool isTemporary = end.dropNumberAfter("_tmp_");
        if (!child.isFile() || !jitKernelOf(end.rest()))
            return Role::Stranger;
        return isTemporary ? Role::Furniture : Role::Entry;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        reading.item.sourceName = jitKernelOf(entry.name()).value_or("");
        reading.addBareBinary(entry.mainFile());
    }
};

} // namespace

const Reader& jiteratorReader() {
    static const JiteratorReader reader;
    return reader;
}

} // namespace kp::foreign
