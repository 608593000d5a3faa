#pragma once

#include "core/data/buffer_text.h"
#include "core/setup/launch_setup.h"
#include "core/types/kernel.h"

namespace kp {

/// Those that are not const. The compiler has put the values of the others into the code.
std::vector<DeviceVariable> settableVariables(const Kernel& kernel);

/// Adds a buffer for each of the module's variables, filled as `given` says or else as the source does.
/// A text is one value for all, a list of all the values, a generator or a file. Throws SetupError.
void addVariableBuffers(const Kernel& kernel, const std::vector<NamedText>& given, const BufferContext& context,
                        std::vector<BufferSpec>& buffers);

} // namespace kp
