#pragma once

#include "core/setup/launch_scope.h"

namespace kp {

/// Before a variable's name where a pointer is to point to it, and where a buffer has that name too.
inline constexpr std::string_view variablePrefix = "device.";

/// Those that are not const. The compiler has put the values of the others into the code.
std::vector<DeviceVariable> settableVariables(const Kernel& kernel);

/// For `device.NAME`, a buffer that addVariableBuffers() will complete. Nothing for any other text.
std::optional<BufferSpec> bufferOfVariableNamed(std::string_view text, std::span<const DeviceVariable> variables);

/// Adds a buffer for each of the module's variables, filled as the set-up says or else as the source does.
/// A text is one value for all, a list of all the values, a generator or a file. Throws SetupError.
void addVariableBuffers(const Kernel& kernel, const LaunchSetup& setup, LaunchScope& scope,
                        std::vector<BufferSpec>& buffers);

} // namespace kp
