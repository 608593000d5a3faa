#pragma once

#include "core/base/file_descriptor.h"

#include <optional>

/// Which system calls a confined program may make without asking. A seccomp filter enforces it.
namespace kp {

std::optional<std::string> whyNoCallFilter();

/// For good, and for the calling thread alone. Any call that is not plainly harmless then waits for an answer through
/// the descriptor that this gives, and fails once that is closed. Throws std::system_error.
FileDescriptor filterCalls(bool usesGpu);

/// The lighter filter, for Kernelpad's own workers and the compilers that they start. It is for good, and for the
/// calling thread alone, which also gives up new privileges. Throws std::system_error.
void refuseSockets();

} // namespace kp
