#pragma once

#include "core/base/bytes.h"
#include "core/types/kernel.h"

#include <map>

namespace kp {

/// Parameter lists by demangled function name. Symbols would not do: those of `static` kernels differ between builds.
using ParameterLists = std::map<std::string, std::vector<Parameter>>;

struct DebugNames {
    ParameterLists lists;
    std::vector<DeviceVariable> variables; ///< Each with its symbol alone for a name.
};

/// Reads the parameters of the functions in `symbols`, and the module's variables, from the DWARF of a CUBIN that was
/// built with -G. What the DWARF does not describe is left out.
DebugNames readDebugNames(Bytes debugCubin, std::span<const std::string> symbols);

} // namespace kp
