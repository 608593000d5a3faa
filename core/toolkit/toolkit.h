#pragma once

#include "core/base/files.h"
#include "core/types/cuda_version.h"

#include <stop_token>

namespace kp {

inline constexpr CudaVersion oldestNvrtc{12, 8};
inline constexpr CudaVersion newestKnownNvrtc{13, 5};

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
    std::vector<fs::path> cutlassFolders; ///< Sought only for a header that no include folder has.

    /// Throws Error, saying how to get one, when there is none.
    const fs::path& requiredNvcc() const;
    bool ownsHeader(std::string_view path) const;
    /// One for each of the runtime, its crt folder and CCCL that it lacks.
    std::vector<std::string> absentHeaders() const;
};

struct ToolkitSearch {
    std::optional<Toolkit> found;
    std::vector<std::string> skipped; ///< A sentence for each place tried before it.
    /// Each nvdisasm that there is: the toolkit's, the PATH's and the private folder's. No one version reads the code
    /// of every target. They need no NVRTC.
    std::vector<fs::path> disassemblers;

    std::optional<fs::path> nsightCompute; ///< ncu, beside which ncu-ui mostly lies.

    bool hasNvcc() const { return found && found->nvcc; }
    /// Throws Error, saying how to get one, when there is none.
    const Toolkit& required() const;
};

/// Where fetchToolkit() and packaging/dev.sh unpack the wheels.
fs::path privateToolkitFolder();

/// A sentence that tells the user how to have Kernelpad compile with this version.
std::string howToFetch(CudaVersion version);

/// What the user agrees to before fetchToolkit().
std::string describeFetch();

/// Unpacks NVIDIA's wheels of NVRTC, its headers, CUPTI and nvdisasm into privateToolkitFolder(), in the version that
/// suits the driver, unless a toolkit that suits is there. Gives what it did. A failure or a stop throws Error, and
/// leaves what was there.
std::string fetchToolkit(const std::stop_token& stop = {});

/// The same for the headers of CUTLASS, into privateCutlassFolder(), unless the machine has some.
std::string fetchCutlass(const std::stop_token& stop = {});

/// KERNELPAD_CUDA alone where it is set. Otherwise the private folder, which has NVRTC only where no installed
/// toolkit suited the machine, then CUDA_HOME, CUDA_PATH, nvcc's toolkit and the usual places.
std::vector<fs::path> toolkitCandidates();

/// The first with a recent NVRTC and all its headers, or else the first with such an NVRTC.
ToolkitSearch findToolkit(std::span<const fs::path> candidates);
ToolkitSearch findToolkit();

/// Names the exact compiler, by the build IDs of its two libraries.
std::string compilerIdentity(const Toolkit& toolkit);
/// The same for nvcc, the programs that it runs, and the host compiler. Throws Error where nvcc does not run.
std::string nvccIdentity(const Toolkit& toolkit);
/// "NVRTC 13.0", from either identity.
std::string_view releaseIn(std::string_view identity);

} // namespace kp
