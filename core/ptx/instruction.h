#pragma once

#include "core/ptx/module.h"
#include "core/ptx/reader.h"

namespace kp::ptx {

/// From the guard or opcode through the semicolon. The location is left to the caller.
Instruction takeInstruction(Reader& reader);

} // namespace kp::ptx
