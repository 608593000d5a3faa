#pragma once

#include "core/ptx/module.h"
#include "core/types/scalar.h"

namespace kp {

/// What a kernel's PTX does with one of its parameters. A hint, never a guarantee.
struct ParameterUse {
    bool isAddress = false;
    bool isWrittenThrough = false;
    /// Of the value itself where it is floating, or of what is first read or written at the address.
    std::optional<Scalar> scalar;
};

/// One for each parameter. It follows registers through the entry alone, not into calls or memory.
std::vector<ParameterUse> parameterUsesOf(const ptx::Function& entry);

} // namespace kp
