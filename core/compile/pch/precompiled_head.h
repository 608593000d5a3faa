#pragma once

#include "core/compile/include_recorder.h"
#include "core/compile/nvrtc_run.h"
#include "core/compile/pch/source_cuts.h"

namespace kp {

/// What came of precompiling the head of a cut.
struct PrecompiledHead {
    std::string fingerprint;
    /// Has no name, so it goes with this process, however that ends. Closed where the head cannot be precompiled.
    FileDescriptor file;
    std::uint64_t heapBytesWanted = 0; ///< Set where that is for want of NVRTC's heap.
    std::string log;                   ///< The warnings, which NVRTC does not repeat.
    /// All that NVRTC looked for. It checks none of this itself, and would build from what a header held then.
    std::vector<Dependency> dependencies;
    /// For each file of the cut, how many of the dependencies came before it.
    std::vector<std::size_t> openedAfter;
    std::vector<std::string> includedFiles;
};

/// Holds copies of all that it needs, so that it can outlive the request.
struct HeadJob {
    HeadJob(CompileRequest original, std::vector<std::string> words, const SourceCut& cut);

    CompileRequest request;
    std::vector<std::string> options;
    std::string fingerprint;
    SplitSource split;
    std::vector<fs::path> filesReadOnce;
};

/// Throws Error on a stop, and past the limits on includes.
PrecompiledHead precompileHead(const NvrtcApi& api, const HeadJob& job, const std::stop_token& stop);

struct TailRun {
    NvrtcRun run;
    std::uint64_t includedBytes = 0; ///< Of headers that the head did not hold.
};

/// Compiles the rest, and leaves in `includes` what a compile of the whole would. The head must be up to date.
/// Gives nothing where NVRTC does not accept it.
std::optional<TailRun> compileTail(const NvrtcApi& api, const CompileRequest& request, std::vector<std::string> options,
                                   const SourceCut& cut, const PrecompiledHead& head, IncludeRecorder& includes,
                                   const std::stop_token& stop);

} // namespace kp
