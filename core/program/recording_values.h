#pragma once

#include "core/setup/argument_slots.h"

namespace kp {

/// The text that gives a number, or an array of them, exactly these bits. `value` is where the slot starts.
std::string exactTextOf(const ArgumentSlot& slot, const std::uint8_t* value);

/// For LaunchSetup::padding: the parameters that have a bit set outside their slots.
std::vector<NamedText> paddingOf(const Kernel& kernel, std::vector<Bytes> parameters);

} // namespace kp
