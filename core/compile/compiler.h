#pragma once

#include "core/base/members.h"
#include "core/compile/build_options.h"
#include "core/compile/diagnostics.h"
#include "core/compile/source_report.h"
#include "core/source/source_files.h"
#include "core/types/target.h"

#include <stop_token>

namespace kp {

struct CompileRequest {
    fs::path sourcePath; ///< Absolute. It need not exist; quoted includes are sought beside it.
    std::string source;
    Target target;
    BuildOptions options;
    fs::path workingFolder; ///< What a relative path in a free option starts from.
    std::vector<UnsavedFile> unsavedHeaders;
    /// More edits are likely to follow in this process, so that precompiling the toolkit's headers will pay.
    bool expectsEdits = false;
    /// Instantiate nothing, whatever the options say: NVRTC can crash on an instance of a kernel that has errors.
    bool skipsInstances = false;
    /// One of a sweep, where no core is idle: the compile that names parameters then leaves the kernels' bodies out.
    bool isOneOfMany = false;
};
KP_MEMBERS(CompileRequest, sourcePath, source, target, options, workingFolder, unsavedHeaders, expectsEdits,
           skipsInstances, isOneOfMany)

struct CompileOutput {
    bool succeeded = false;
    std::string log;
    std::vector<Diagnostic> diagnostics;
    Bytes cubin; ///< Empty for a PTX target.
    std::string ptx;
    std::vector<Kernel> kernels;
    /// Only a debug build knows names and types. Otherwise the parameters are right in size alone.
    bool hasNamedParameters = false;
    std::vector<Dependency> dependencies;
    /// Those whose text the compiler took in. Of the others, it only asked whether they exist.
    std::vector<std::string> includedFiles;
    /// Where nvcc found the headers that are not the user's, in order.
    std::vector<std::string> libraryFolders;
    /// Why the dependencies do not determine the binary, where they do not.
    std::optional<std::string> uncacheableBecause;
    SourceReport report;
    bool usedPrecompiledHeaders = false;
    /// What it was built for, where the source needs more than the request's target has: sm_90a for sm_90.
    std::optional<Target> neededTarget;
};
KP_MEMBERS(CompileOutput, succeeded, log, diagnostics, cubin, ptx, kernels, hasNamedParameters, dependencies,
           includedFiles, libraryFolders, uncacheableBecause, report, usedPrecompiledHeaders, neededTarget)

/// A reason not to cache that another compile is likely to cure.
inline constexpr std::string_view headerWasSaved = "a header changed while it was being compiled";

class Compiler {
public:
    virtual ~Compiler() = default;

    /// A mistake in the source is a result. Bad options, a limit, a stop and a broken compiler throw Error.
    virtual CompileOutput compile(const CompileRequest& request, const std::stop_token& stop) = 0;

    /// The compute capabilities that it can build for, ascending.
    virtual std::vector<int> supportedCapabilities() = 0;
};

} // namespace kp
