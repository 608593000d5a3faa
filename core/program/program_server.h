#pragma once

#include "core/toolkit/toolkit.h"

namespace kp {

/// The other side of runProgramInWorker(): runs one program, and then ends the process.
[[noreturn]] void serveProgram(const ToolkitSearch& toolkit);

} // namespace kp
