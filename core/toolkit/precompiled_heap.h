#pragma once

#include "core/toolkit/nvrtc_api.h"

namespace kp {

/// Keeps the heap for precompiled headers in memory from one compile to the next. Call it before precompiling,
/// while NVRTC is idle.
///
/// For each compile NVRTC maps that heap anew, maps the header's file into it in thousands of pieces, and writes to
/// most of the pages. The faults cost a quarter of the time. Here the heap is cleared instead and the file is copied,
/// which leaves the same bytes. A call that fits neither pattern goes to the system.
///
/// That pattern is not documented, so this does nothing, and gives false, for a version that the tests have not run on.
bool keepPrecompiledHeapIn(const NvrtcApi& api);

} // namespace kp
