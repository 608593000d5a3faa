#pragma once

#include "core/base/files.h"

#include <compare>
#include <stop_token>

namespace kp {

struct CudaVersion {
    int major = 0;
    int minor = 0;

    /// From the driver's form, in which 13.0 is 13000.
    static CudaVersion fromEncoded(int encoded) { return {encoded / 1000, encoded % 1000 / 10}; }
    int encoded() const { return 1000 * major + 10 * minor; }
    std::string toString() const { return std::to_string(major) + '.' + std::to_string(minor); }
    auto operator<=>(const CudaVersion&) const = default;
};

inline constexpr CudaVersion oldestNvrtc{12, 8};

/// A CUDA Toolkit, or NVIDIA's wheels unpacked in the shape of one. Finding it loads no library.
struct Toolkit {
    fs::path root;
    CudaVersion version;
    fs::path nvrtc;
    fs::path nvrtcBuiltins;
    std::vector<fs::path> includeFolders;
    std::optional<fs::path> cupti;
    /// Its own, or else the one on the PATH.
    std::optional<fs::path> nvcc;

    /// Throws Error, saying how to get one, when there is none.
    const fs::path& requiredNvcc() const;
    bool ownsHeader(std::string_view path) const;
};

struct ToolkitSearch {
    std::optional<Toolkit> found;
    std::vector<std::string> skipped; ///< A sentence for each place tried before it.
    /// The toolkit's own, or else the one in the private folder or on the PATH. It needs no NVRTC.
    std::optional<fs::path> nvdisasm;

    bool hasNvcc() const { return found && found->nvcc; }
    /// Throws Error, saying how to get one, when there is none.
    const Toolkit& required() const;
};

/// Where fetchToolkit() and packaging/dev.sh unpack the wheels.
fs::path privateToolkitFolder();

/// What the user agrees to before fetchToolkit().
std::string describeFetch();

/// Unpacks NVIDIA's wheels of NVRTC, its headers, CUPTI and nvdisasm into privateToolkitFolder(), in the version that
/// suits the driver, unless a toolkit that suits is there. Gives what it did. A failure or a stop throws Error, and
/// leaves what was there.
std::string fetchToolkit(const std::stop_token& stop = {});

/// KERNELPAD_CUDA alone where it is set. Otherwise the private folder, which has NVRTC only where no installed
/// toolkit suited the machine, then CUDA_HOME, CUDA_PATH, nvcc's toolkit and the usual places.
std::vector<fs::path> toolkitCandidates();

ToolkitSearch findToolkit(std::span<const fs::path> candidates);
ToolkitSearch findToolkit();

/// Names the exact compiler, by the build IDs of its two libraries.
std::string compilerIdentity(const Toolkit& toolkit);
/// The same for nvcc, the programs that it runs, and the host compiler. Throws Error where nvcc does not run.
std::string nvccIdentity(const Toolkit& toolkit);
/// "NVRTC 13.0", from either identity.
std::string_view releaseIn(std::string_view identity);

} // namespace kp
