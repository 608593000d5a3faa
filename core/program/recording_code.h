#pragma once

#include "core/ptx/module.h"

namespace kp {

/// Which of a launch's results can change from run to run, each value taking in those before it.
enum class Variation {
    None,
    Rounding, ///< Floats, since they are added atomically.
    Derived,  ///< Whatever is made of such sums, which the kernel may read back.
    Any,
};

/// A kernel with all that it may call.
struct ReachedCode {
    std::vector<const ptx::Variable*> variables; ///< In global and constant memory.
    Variation variation = Variation::None;       ///< From its atomics and clocks. Races do not show in the code.
    bool writesMemory = false;                   ///< Any that outlasts the launch.
    bool launchesKernels = false;
};

ReachedCode surveyKernel(const ptx::Module& module, const std::string& symbol);

} // namespace kp
