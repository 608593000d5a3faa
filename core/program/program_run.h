#pragma once

#include "core/machine/run_flow.h"
#include "core/program/program.h"

namespace kp {

/// Builds a whole program and runs it. On a GPU of this machine it links NVIDIA's runtime; on a simulator, on a remote
/// device and for a recording, the stand-in. A local simulator runs in this process.
///
/// A mistake in the program is a result. Throws Error without nvcc, for a source that cannot be read, and for a stop.
ProgramRun runProgram(RunFlow& flow, const ProgramRequest& request, const ChildStreams& streams,
                      const ProgramEvents& events, const std::stop_token& stop = {});

/// For a message or a table: without template arguments and namespaces, where those make the name long.
std::string shortKernelName(std::string_view name);

} // namespace kp
