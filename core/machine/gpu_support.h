#pragma once

#include "core/device/device.h"

/// Which versions of CUDA can serve a GPU and its driver. packaging/dev/toolkit.sh chooses what to fetch likewise.
namespace kp {

/// Whether that version's compilers have the target. It is a table, because asking NVRTC would take a worker.
bool compilerHasTarget(CudaVersion compiler, int capability, CudaVersion driver);

/// The version to fetch for a GPU of this capability under this driver, which must be for CUDA 12 or later.
CudaVersion versionThatSuits(int capability, CudaVersion driver);

/// Sets each GPU's `substituteTarget` and `obstacle`.
void fitToCompiler(DeviceList& devices, CudaVersion compiler);

} // namespace kp
