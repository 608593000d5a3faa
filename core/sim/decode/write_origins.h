#pragma once

#include "core/sim/decode/register_uses.h"

namespace kp::sim {

/// Follows the address of each write back to the kernel's parameters and its constants. Gives nothing where one may
/// come from anywhere else, such as memory or a call.
std::optional<WriteOrigins> findWriteOrigins(const Program& program, const RegisterUses& uses);

} // namespace kp::sim
