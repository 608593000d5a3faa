#pragma once

#include "core/data/buffer_text.h"
#include "core/device/check_plan.h"
#include "core/setup/launch_setup.h"

namespace kp {

/// What `advisory(...)` holds; nothing for any other text.
std::optional<std::string_view> advisoryValuesIn(std::string_view text);

/// The expectations and the tolerance; the reference is the caller's to add. Throws SetupError.
CheckPlan planChecks(const CheckSetup& setup, std::span<const BufferSpec> buffers, const BufferContext& context);

} // namespace kp
