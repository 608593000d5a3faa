#include "core/program/device_code.h"

#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/binary/binary.h"
#include "core/binary/elf_file.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/compile/nvcc/work_folder.h"

namespace kp {
namespace {

/// Without NVIDIA's runtime for launches from kernels, which the simulator has a version of itself.
bool isProgramsPtx(const BinaryImage& image) {
    return image.format == BinaryFormat::Ptx && (contains(image.ptx, ".file") || !contains(image.ptx, "cudaCDP2"));
}

void addPtx(BinaryImage image, const Build& build, const std::vector<fs::path>& sources, DeviceCode& code) {
    const std::string ptx = withRealPaths(std::move(image.ptx), build.host.value().aliases, true);
    // The first source that its line table names.
    const auto place = [&](const fs::path& file) { return ptx.find('"' + escapedPath(file.native()) + '"'); };
    const fs::path& source = *std::ranges::min_element(sources, {}, place);
    for (Kernel& kernel : image.kernels) {
        code.sources.emplace(kernel.symbol, source);
        code.kernels.push_back(std::move(kernel));
    }
    code.image.ptx += ptx + '\n';
}

} // namespace

DeviceCode readDeviceCode(ByteView fatbins, const Build& build, const std::vector<fs::path>& sources) {
    DeviceCode code{{.id = toHex(sha256(fatbins)), .target = build.target}};
    std::vector<Kernel> assembled;
    for (BinaryImage& image : readBinary(fatbins)) {
        // Of modules that were linked, the first CUBIN is the result.
        if (image.format == BinaryFormat::Cubin && code.image.cubin.empty()) {
            code.image.cubin = std::move(image.cubin);
            assembled = std::move(image.kernels);
        } else if (isProgramsPtx(image)) {
            addPtx(std::move(image), build, sources, code);
        }
    }
    for (Kernel& kernel : code.kernels) {
        if (const auto same = std::ranges::find(assembled, kernel.symbol, &Kernel::symbol); same != assembled.end())
            kernel.resources = same->resources;
    }
    return code;
}

std::vector<DeviceCode> deviceCodeIn(const Build& build, const std::vector<fs::path>& sources) {
    const HostCode& host = build.host.value();
    ElfFile executable(host.file);
    const ElfSection* section = executable.find(host.isLinkedSeparately ? "__nv_relfatbin" : ".nv_fatbin");
    std::vector<DeviceCode> modules;
    for (BinaryImage& image :
         section != nullptr ? readBinary(executable.contents(*section)) : std::vector<BinaryImage>()) {
        if (!isProgramsPtx(image))
            continue;
        if (modules.empty() || !host.isLinkedSeparately)
            modules.emplace_back();
        addPtx(std::move(image), build, sources, modules.back());
    }
    return modules;
}

} // namespace kp
