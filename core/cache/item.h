#pragma once

#include "core/base/enum_names.h"
#include "core/base/files.h"

#include <memory>

namespace kp {

enum class EntryState {
    Ok,
    Stale, ///< Sound, but its source or a header has changed since. Undoing the change makes it a hit again.
    Damaged,
};

constexpr auto enumNames(EntryState /*tag*/) {
    return EnumNames<EntryState, 3>{
        {{EntryState::Ok, "ok"}, {EntryState::Stale, "stale"}, {EntryState::Damaged, "damaged"}}};
}

enum class Tool {
    Kernelpad,
    CuPy,
    PyCuda,
    Warp,
    Triton,
    Inductor,
    Jiterator,
    FiniteVolumeGpu,
    DeepGemm,
    CudaCore,
    Numba,
    Driver,
    Loose, ///< A binary that is in no tool's cache, as far as its place and its contents prove.
};

constexpr auto enumNames(Tool /*tag*/) {
    using enum Tool;
    return EnumNames<Tool, 13>{{{Kernelpad, "kernelpad"},
                                {CuPy, "cupy"},
                                {PyCuda, "pycuda"},
                                {Warp, "warp"},
                                {Triton, "triton"},
                                {Inductor, "inductor"},
                                {Jiterator, "jiterator"},
                                {FiniteVolumeGpu, "finitevolumegpu"},
                                {DeepGemm, "deepgemm"},
                                {CudaCore, "cuda-core"},
                                {Numba, "numba"},
                                {Driver, "computecache"},
                                {Loose, "loose"}}};
}

/// As the tool spells it: "CuPy", "Driver ComputeCache".
inline std::string_view titleOf(Tool tool) {
    using enum Tool;
    static constexpr decltype(enumNames(Tool{})) titles{{{Kernelpad, "Kernelpad"},
                                                         {CuPy, "CuPy"},
                                                         {PyCuda, "PyCUDA"},
                                                         {Warp, "Warp"},
                                                         {Triton, "Triton"},
                                                         {Inductor, "PyTorch Inductor"},
                                                         {Jiterator, "PyTorch jiterator"},
                                                         {FiniteVolumeGpu, "FiniteVolumeGPU"},
                                                         {DeepGemm, "DeepGEMM"},
                                                         {CudaCore, "cuda.core"},
                                                         {Numba, "numba-cuda"},
                                                         {Driver, "Driver ComputeCache"},
                                                         {Loose, "Loose binary"}}};
    return titles.at(static_cast<std::size_t>(tool)).second;
}

/// A folder to look in.
struct CacheRoot {
    fs::path folder;
    /// Set where the folder is that tool's own place, or where the user has said whose it is.
    std::optional<Tool> tool;

    bool operator==(const CacheRoot&) const = default;
};

/// One entry of any tool's cache, as a list shows it. It is small, since there may be hundreds of thousands.
struct CacheItem {
    /// Hexadecimal. Ours is the entry's own; another tool's is made from its path, and is the same in every scan.
    std::string id;
    Tool tool = Tool::Loose;
    std::shared_ptr<const CacheRoot> root;
    std::string relativePath;    ///< Of its main file or its folder, under the root.
    std::uint64_t bytes = 0;     ///< With its side files.
    std::int64_t lastUsedAt = 0; ///< Seconds since the epoch; for most other tools, when it was written.
    EntryState state = EntryState::Ok;
    std::string problem; ///< Why it is stale or damaged.
    std::string target;
    std::vector<std::string> kernels; ///< Demangled.
    std::uint32_t registers = 0;      ///< The most that any kernel has; 0 where that is not recorded.
    std::string sourceName;           ///< The file or module that it was built from, where that is known.
    std::uint64_t codeHash = 0;       ///< Equal for duplicates, whichever tools hold them; 0 where unknown.
    bool isPinned = false;
    /// False where the root is not itself the cache that holds it, as in a home folder. It is then listed, but purged
    /// only if it is a loose binary that the user names.
    bool isPurgeable = false;

    fs::path path() const { return root->folder / relativePath; }
};

struct NamedContents {
    std::string name;
    std::string text;
};

/// What an item holds. Reading it again is left until someone looks.
struct ItemContents {
    std::vector<Bytes> binaries;        ///< CUBIN, PTX or fatbin, without the tool's own framing.
    std::vector<NamedContents> sources; ///< Where the tool kept any: CUDA C++, or Triton's stages.
    std::vector<NamedContents> facts;   ///< The tool's own notes, each on one line: "num_warps", "4".
    std::vector<fs::path> files;        ///< All that belong to it.
};

} // namespace kp
