#pragma once

#include "core/compile/compiler.h"
#include "core/compile/nvrtc_program.h"
#include "core/toolkit/file_gate.h"

#include <memory>

namespace kp {

struct NvrtcJob {
    const CompileRequest& request;
    const std::string& source; ///< In place of the request's.
    std::vector<std::string> options;
    FileGate::Provider provider;
    const FileDescriptor* precompiledFile = nullptr;
};

/// One call of NVRTC, and what it gave.
struct NvrtcRun {
    std::unique_ptr<NvrtcProgram> program;
    nvrtcResult result = NVRTC_SUCCESS;
    std::string log;
    std::vector<std::string> includedFiles;
};

/// Throws Error on a stop, and whatever the provider throws.
NvrtcRun runNvrtc(const NvrtcApi& api, const NvrtcJob& job, const std::stop_token& stop);

} // namespace kp
