#pragma once

#include "core/compile/build.h"
#include "core/predict/sass/machine_code.h"
#include "core/worker/environment.h"

namespace kp {

/// A CUBIN with its SASS. It refers to the bytes and the kernels that it was made from.
struct MachineModule {
    ByteView cubin;
    int capability = 0;
    std::span<const Kernel> kernels;
    std::vector<std::string> userFiles; ///< The source first. Code from any other file counts towards its caller.
    std::shared_ptr<const Listing> listing;

    /// Throws Error for a build without machine code, and as disassembleWithLines() does.
    static MachineModule of(const Environment& environment, const Build& build, const std::stop_token& stop);

    /// These two throw Error for a kernel that the module lacks.
    sass::MachineCode codeOf(const std::string& symbol) const;
    const KernelResources& resourcesOf(const std::string& symbol) const;
};

} // namespace kp
