#pragma once

#include "core/base/bytes.h"

#include <functional>

namespace kp {

bool startsAsFatbin(ByteView start);

/// Gives each CUBIN and PTX module, unpacked, and skips other members such as LTO-IR. The bytes last only for
/// the call. Throws Error for damage, and beyond the limits on unpacked sizes.
void forEachFatbinMember(ByteView file, const std::function<void(ByteView)>& visit);

} // namespace kp
