#pragma once

#include "core/run/run.h"

namespace kp {

/// Calls the function on the run's arguments, with the user's rights, in the Python that KERNELPAD_PYTHON names or else
/// python3. It is called each time, since what it imports is not known. Throws Error, also without consent.
Reference callPythonReference(const FileMember& function, const RunRequest& run, const std::stop_token& stop);

} // namespace kp
