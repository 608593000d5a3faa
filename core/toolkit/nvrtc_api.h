#pragma once

#include "core/base/error.h"
#include "core/toolkit/shared_library.h"
#include "core/toolkit/toolkit.h"

#include <nvrtc.h>

namespace kp {

/// NVRTC's functions. Constructing it loads the library, or throws Error.
struct NvrtcApi {
    explicit NvrtcApi(const Toolkit& toolkit)
        : version(toolkit.version), builtins(toolkit.nvrtcBuiltins), library(toolkit.nvrtc) {}

    void check(nvrtcResult result, std::string_view call) const {
        if (result != NVRTC_SUCCESS)
            throw systemFailure("{} failed: {}.", call, nvrtcGetErrorString(result));
    }

    CudaVersion version;
    /// NVRTC asks for this by name alone. Loading it first makes sure of the copy that the cache key names.
    SharedLibrary builtins;
    SharedLibrary library;

    KP_IMPORT(nvrtcAddNameExpression);
    KP_IMPORT(nvrtcCompileProgram);
    KP_IMPORT(nvrtcCreateProgram);
    KP_IMPORT(nvrtcDestroyProgram);
    KP_IMPORT(nvrtcGetCUBIN);
    KP_IMPORT(nvrtcGetCUBINSize);
    KP_IMPORT(nvrtcGetErrorString);
    KP_IMPORT(nvrtcGetLoweredName);
    KP_IMPORT(nvrtcGetNumSupportedArchs);
    KP_IMPORT(nvrtcGetPCHCreateStatus);
    KP_IMPORT(nvrtcGetPCHHeapSizeRequired);
    KP_IMPORT(nvrtcGetPTX);
    KP_IMPORT(nvrtcGetPTXSize);
    KP_IMPORT(nvrtcGetProgramLog);
    KP_IMPORT(nvrtcGetProgramLogSize);
    KP_IMPORT(nvrtcGetSupportedArchs);
    KP_IMPORT(nvrtcSetFlowCallback);
    KP_IMPORT(nvrtcSetPCHHeapSize);
};

} // namespace kp
