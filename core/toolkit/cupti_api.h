#pragma once

#include "core/base/error.h"
#include "core/toolkit/shared_library.h"

#include <cupti_activity.h>

namespace kp {

struct CuptiLibrary {
    void check(CUptiResult result, std::string_view call) const {
        if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
            result == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES)
            throw missing(
                "The driver lets only administrators read this GPU's counters. To unlock them, put 'options "
                "nvidia NVreg_RestrictProfilingToAdminUsers=0' into a .conf file in /etc/modprobe.d and restart. "
                "Under WSL2, allow them in the NVIDIA Control Panel, under Developer.");
        const char* text = "unknown error";
        if (result != CUPTI_SUCCESS) {
            cuptiGetResultString(result, &text);
            throw systemFailure("{} failed: {}.", call, text);
        }
    }

    SharedLibrary library;

    KP_IMPORT(cuptiGetResultString);
};

/// CUPTI's activity tracing, which unlike its counters needs no administrator's permission.
struct CuptiApi : CuptiLibrary {
    KP_IMPORT(cuptiActivityDisable);
    KP_IMPORT(cuptiActivityEnable);
    KP_IMPORT(cuptiActivityFlushAll);
    KP_IMPORT(cuptiActivityGetNextRecord);
    KP_IMPORT(cuptiActivityRegisterCallbacks);
};

} // namespace kp

/// Calls a function of CUPTI's that takes one struct of parameters, and throws Error unless it succeeds.
#define KP_CUPTI(api, function, parameters) (api).check((api).function(&(parameters)), #function)
